#!/usr/bin/env bash
# Times a LetsFlow project's features, launch to exit, on runthrough and on LetsFlow's own runner.
set -euo pipefail
export LC_ALL=C

if [[ $# -lt 1 ]]; then
  echo "usage: $0 NODE_MODULES [PROJECT]" >&2
  echo "NODE_MODULES is the folder that 'npm install @letsflow/testing' makes." >&2
  exit 2
fi
root=$(realpath "$(dirname "$0")/..")
modules=$(realpath "$1")
runthrough=$(realpath "${RUNTHROUGH:-$root/target/release/runthrough}")
rounds=${ROUNDS:-5}
cd "${2:-$root/examples/letsflow}"

ours() { "$runthrough" test features; }
theirs() { "$modules/.bin/cucumber-js" --require "$modules/@letsflow/testing/lib/*.js" --format summary; }

# Prints the wall and CPU milliseconds of one launch, as the mean of so many. A failed scenario ends the script.
measure() {
  local launches=$1 command=$2 TIMEFORMAT='%R %U %S' times
  times=$({ time for ((i = 0; i < launches; i++)); do "$command" >/dev/null 2>&1 || exit; done; } 2>&1) || exit
  awk -v n="$launches" '{ print $1 * 1000 / n, ($2 + $3) * 1000 / n }' <<<"$times"
}

median() { cut -d' ' -f"$1" <<<"${results%$'\n'}" | sort -g | sed -n "$(((rounds + 1) / 2))p"; }

ours | tail -n 1
theirs | grep scenario

# The two take turns, so that both meet the same load.
results=
for ((round = 0; round < rounds; round++)); do
  mine=$(measure 20 ours)
  peer=$(measure 1 theirs)
  results+="$mine $peer"$'\n'
done
awk -v a="$(median 1)" -v b="$(median 2)" -v c="$(median 3)" -v d="$(median 4)" 'BEGIN {
  printf "%-12s %10s %10s\n", "", "wall ms", "CPU ms"
  printf "%-12s %10.1f %10.1f\n", "runthrough", a, b
  printf "%-12s %10.1f %10.1f\n", "LetsFlow", c, d
  printf "%-12s %10.0f %10.0f\n", "times faster", c / a, d / b
}'
