#!/bin/sh
# Written by `homeplate init pre-push`. Delete this file to stop checking.
homeplate=$(command -v homeplate || echo @ITSELF@)
"$homeplate" @CHECK@ </dev/null
status=$?
git diff --quiet HEAD || echo @UNCOMMITTED@ >&2
# Only a failed rule stops a push; a problem of the grader does not.
[ "$status" = 1 ] || exit 0
echo @STOPPED@ >&2
exit 1
