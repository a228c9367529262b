#!/usr/bin/env bash
# Gradescope runs this for each submission, from /autograder.
set -u
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$root/results"
cp -RP "$root/submission" "$work/submission"
# It says when the work was handed in, and who has an extension.
times=()
if [ -f "$root/submission_metadata.json" ]; then
  cp "$root/submission_metadata.json" "$work/"
  times=(--submission-metadata "$work/submission_metadata.json")
fi

# Without file isolation, running as nobody at least keeps the program from changing the grader.
as_user=()
if [ "$(id -u)" = 0 ] && PATH='' "$root/source/bin/homeplate" doctor --lang en | grep -q 'file isolation  *no'; then
  chmod go-rwx "$root/results"
  chown -hR nobody "$work"
  as_user=(setpriv --reuid nobody --regid nogroup --clear-groups env "HOME=$work")
fi

# This stands if the grader fails or runs out of time. The hidden test hides the total.
cat >"$root/results/results.json" <<'END'
{"score": 0, "output_format": "text", "output": "@NOT_A_GRADE@",
 "tests": [{"name": "needs a person", "status": "failed", "visibility": "after_published"}]}
END
results=$(cd "$work/submission" && "${as_user[@]}" sh "$root/source/homeplate.sh" check --format gradescope "${times[@]}")
[ -z "$results" ] || printf '%s\n' "$results" >"$root/results/results.json"
