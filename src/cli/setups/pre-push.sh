#!/bin/sh
# Written by `homeplate init pre-push`. Delete this file to stop checking.
homeplate=$(command -v homeplate || echo @ITSELF@)
"$homeplate" @CHECK@ </dev/null
# Only a failed rule stops a push; a problem of the grader does not.
[ $? = 1 ] || exit 0
echo @STOPPED@ >&2
exit 1
