#!/usr/bin/env bash
# Compiles the given .cu files of this folder to the PTX beside them. Needs nvcc 13.0.
set -euo pipefail
cd "$(dirname "$0")"
for source in "$@"; do
  # The paths of this machine become the names that any machine has.
  nvcc -ptx -arch=sm_80 -lineinfo "$source" -o /dev/stdout |
    sed -E "s|\"$PWD/|\"|; /\.file/s|\"/[^\"]*/include/|\"/usr/local/cuda/bin/../include/|" >"${source%.cu}.ptx"
done
