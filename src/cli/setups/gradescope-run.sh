#!/usr/bin/env bash
# Gradescope runs this for each submission, from /autograder.
set -u
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$root/results"
cp -RP "$root/submission" "$work/submission"

# Without file isolation, running as nobody at least keeps the program from changing the grader.
as_user=()
if [ "$(id -u)" = 0 ] && "$root/source/bin/homeplate" doctor --lang en | grep -q 'file isolation  *no'; then
  chmod go-rwx "$root/results"
  chown -hR nobody "$work"
  as_user=(setpriv --reuid nobody --regid nogroup --clear-groups env "HOME=$work")
fi

results=$(cd "$work/submission" && "${as_user[@]}" sh "$root/source/homeplate.sh" check --format gradescope)
status=$?
# No result means that the grader failed. Gradescope then reports that, and not a zero.
[ -n "$results" ] || exit "$status"
printf '%s\n' "$results" >"$root/results/results.json"
