#!/usr/bin/env bash
# Compiles the given .cu files to the PTX beside them. Needs nvcc 13.0.
# The target is sm_80, unless the first comment of the source names another.
set -euo pipefail
for source in "$@"; do
  (
    cd "$(dirname "$source")"
    name=$(basename "$source" .cu)
    target=$(sed '/^$/q' "$name.cu" | grep -oE 'sm_[0-9]+a?' | tail -1 || echo sm_80)
    nvcc -ptx -arch="$target" -lineinfo "$name.cu" -o "$name.ptx"
    # The paths of this machine become the names that any machine has.
    sed -i -E "s|\"$PWD/|\"|; /\.file/s|\"/[^\"]*/include/|\"/usr/local/cuda/bin/../include/|" "$name.ptx"
  )
done
