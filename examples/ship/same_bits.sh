#!/usr/bin/env bash
# same_bits.sh REFERENCE COMMAND...
#
# Checks that COMMAND, a build of the example that has a bundle, gives the bits that the program
# REFERENCE does on the interpreter, with native code alone, at several sizes and temperatures.
set -euo pipefail
export SINTER_CACHE_DIR=off

status=0
for arguments in "" "64 100 2.5" "1 100" "2 3 0.1" "7 8" "1000 33" "3 70001" "20000 129 1"; do
  read -ra words <<<"$arguments"
  wanted=$(SINTER_BACKEND=interpreter "$1" "${words[@]}" | grep '^bits:')
  got=$(SINTER_BACKEND=precompiled "${@:2}" "${words[@]}")
  if [[ $got != "$wanted"*" 0 interpreted; 0 compiled" ]]; then
    printf 'with the arguments "%s", wanted\n%s\nand no interpreter, but got\n%s\n' \
      "$arguments" "$wanted" "$got" >&2
    status=1
  fi
done
exit $status
