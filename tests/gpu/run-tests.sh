#!/usr/bin/env bash
# Runs the GPU tests of a folder made by `cargo xtask pack`.
#   ./run-tests.sh              all of them
#   ./run-tests.sh TOOL...      under each compute-sanitizer tool: memcheck, racecheck, synccheck
set -euo pipefail
cd "$(dirname "$0")"
export WARPWISE_BIN="$PWD/warpwise"

if [ $# -eq 0 ]; then
  for tests in tests/*; do "$tests" --ignored --quiet; done
fi

for tool in "$@"; do
  # The binary's tests launch no kernel that the others do not, and each pays for a new process.
  skipped=(--skip binary::)
  # racecheck would take hours over billions of items.
  [ "$tool" != racecheck ] || skipped+=(--skip huge::)
  for tests in tests/*; do
    # Some tests make driver calls fail on purpose.
    compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
      "$tests" --ignored --quiet "${skipped[@]}"
  done
done
