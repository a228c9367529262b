#!/bin/sh
# Written by `homeplate init pre-push`. Delete this file to stop checking.
pushes=$(cat)
if [ -x "$0.own" ]; then
  { [ -z "$pushes" ] || printf '%s\n' "$pushes"; } | "$0.own" "$@" || exit
fi
homeplate=$(command -v homeplate || echo @ITSELF@)
printf '%s\n' "$pushes" | "$homeplate" pre-push --lang @LANG@ -- "$1"
# Only a failed rule stops a push; a problem of the grader does not.
[ $? != 1 ]
