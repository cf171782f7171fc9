#!/usr/bin/env bash
# Runs the GPU tests of a folder made by `cargo xtask pack`.
#   ./run-tests.sh              all of them
#   ./run-tests.sh TOOL...      under each compute-sanitizer tool: memcheck, racecheck, synccheck
set -euo pipefail
cd "$(dirname "$0")"
export WARPWISE_BIN="$PWD/warpwise"

# sanitize TOOL EXECUTABLE ARGUMENT...
sanitize() {
  # Some tests make driver calls fail on purpose.
  compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no "$2" --ignored "${@:3}"
}

# racecheck_one EXECUTABLE TEST
racecheck_one() {
  local report
  if report=$(sanitize racecheck "$1" --exact "$2" 2>&1); then
    echo "$2 (${SECONDS} s): ${report##*= }"
  else
    printf '%s FAILED\n%s\n' "$2" "$report"
    return 1
  fi
}
export -f sanitize racecheck_one

if [ $# -eq 0 ]; then
  for tests in tests/*; do "$tests" --ignored --quiet; done
  for example in examples/*; do "$example"; done
fi

# These launch no shipped kernel that the others do not.
skipped=(--skip binary:: --skip cases:: --skip instructions:: --skip stress::)
for tool in "$@"; do
  for tests in tests/*; do
    if [ "$tool" != racecheck ]; then
      sanitize "$tool" "$tests" --quiet "${skipped[@]}"
      continue
    fi
    # racecheck loses track of launches when many tests share a process, and is too slow for
    # billions of items. The lock's and the queue's tests, whose threads spin, do not end under it.
    "$tests" --ignored --list --format terse "${skipped[@]}" --skip huge:: \
      --skip take_a_lock_in_turn --skip a_queue_keeps_its_order |
      sed 's/: test$//' |
      xargs -n 1 -P "$(nproc)" bash -c 'racecheck_one "$0" "$1"' "$tests"
  done
done
