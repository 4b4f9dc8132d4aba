#!/usr/bin/env bash
# check_shipping.sh [no-jit] [aarch64]
#
# Records examples/ship with ./build, bundles it for every CPU, and checks that the bundle gives the
# interpreter's bits with no interpreter launch: on each x86-64 level that this machine has, and in
# the builds named, which have no JIT. aarch64 needs g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
sinter=build/bin/sinter
reference=build/bin/example_ship

# build FOLDER TARGET OPTION...
build() {
  local launcher
  launcher=$(command -v ccache || true)
  cmake -S . -B "$1" -G Ninja -DSINTER_BUILD_EXAMPLES=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" \
    "${@:3}" >/dev/null
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$2" \
    >"$work/log" 2>&1 || { tail -n 40 "$work/log" && exit 1; }
}

# check LABEL COMMAND...
check() {
  examples/ship/same_bits.sh $reference env SINTER_BUNDLE="$work/ship.bundle" "${@:2}"
  echo "$1: the same bits, and no interpreter launch"
}

check_no_jit() {
  build build-no-jit example_ship -DSINTER_WITH_JIT=OFF
  check "without the JIT" build-no-jit/bin/example_ship
  strip -o "$work/stripped" build-no-jit/lib/libsinter.so
  echo "without the JIT: libsinter.so is $(stat -c %s "$work/stripped") bytes stripped"
}

check_aarch64() {
  local run=(qemu-aarch64 -L /usr/aarch64-linux-gnu build-aarch64/bin/example_ship)
  build build-aarch64 example_ship -DSINTER_WITH_JIT=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O1 \
    --toolchain "$root/cmake/aarch64-linux-gnu.cmake"
  check aarch64 "${run[@]}"
  cmp <(SINTER_BACKEND=interpreter $reference) <(SINTER_BACKEND=interpreter "${run[@]}")
  echo "aarch64: the same bits from its interpreter"
}

build build example_ship
build build sinter_cli
SINTER_RECORD=$work/ship.kernels $reference >/dev/null
$sinter bundle "$work/ship.kernels" --cpu x86-64-v2,x86-64-v3,x86-64-v4,aarch64 \
  -o "$work/ship.bundle" | tail -n 1

for cpu in x86-64-v2 x86-64-v3 x86-64-v4; do
  if [[ $(SINTER_CPU=$cpu $sinter info) =~ CPU\ +$cpu ]]; then
    check $cpu SINTER_CPU=$cpu $reference
  else
    echo "$cpu: this machine cannot run it"
  fi
done

for name in "$@"; do
  case $name in
    no-jit) check_no_jit ;;
    aarch64) check_aarch64 ;;
    *) echo "usage: $0 [no-jit] [aarch64]" >&2 && exit 2 ;;
  esac
done
