#!/bin/sh
# Runs `homeplate check` or `homeplate grade` with this course's assignment and languages.
set -eu
bundle=$(cd "$(dirname "$0")" && pwd)
subcommand=$1
shift
exec "$bundle/bin/homeplate" "$subcommand" \
  --assignment @ASSIGNMENT@ --languages @LANGUAGES@ --lang @LANG@ "$@"
