#!/usr/bin/env bash
# run.sh BUILD [WAY...] builds and runs app/ outside the checkout, in each way to get sinter.
# The first five ways reuse the finished build in BUILD; the others build the library again.
set -euo pipefail

all_ways=(find-package pkg-config moved deb released subdirectory fetch static clang)
released_commit=4b00c9f # 0.1
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
# shellcheck source=tools/prerequisites.sh
source "$root/tools/prerequisites.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$root/tests/packages/app" "$scratch/app"
export SINTER_CACHE_DIR=off CMAKE_GENERATOR=Ninja
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

run_with_cmake() {
  cmake -S ../app -B app "$@"
  cmake --build app --target app
  app/app
}

run_with_pkg_config() {
  local flags
  read -ra flags <<<"$(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name sinter.pc)") \
    pkg-config --cflags --libs sinter)"
  "${CXX:-c++}" -std=c++20 ../app/main.cpp "${flags[@]}" -o plain
  ./plain
}

run_from_prefix() {
  run_with_cmake -DCMAKE_PREFIX_PATH="$PWD/$1"
  run_with_pkg_config "$PWD/$1"
  "$1/bin/sinter" info | grep -F "$PWD/$1/"
}

build_and_install() {
  cmake -S "$root" -B sinter "$@"
  cmake --build sinter
  cmake --install sinter --prefix prefix
  rm -r sinter
}

install_until_exit() {
  if apt_has sinter; then fail "a package named sinter is installed, and this would replace it"; fi
  trap 'as_root dpkg --purge sinter' EXIT
  as_root apt-get install -y --no-install-recommends "$1"
}

exports_only_its_own_names() {
  local library
  library=$(find "$1" -name libsinter.so)
  readelf --dynamic "$library" | grep 'SONAME.*libsinter\.so\.[0-9]'
  ! nm --dynamic --defined-only --demangle "$library" | grep -Ev '^\S+ . ([a-z ]+ for |void )?sinter::'
}

try() {
  case $1 in
    find-package)
      cmake --install "$build" --prefix prefix
      exports_only_its_own_names prefix
      run_with_cmake -DCMAKE_PREFIX_PATH="$PWD/prefix"
      ;;
    pkg-config)
      cmake --install "$build" --prefix prefix
      run_with_pkg_config "$PWD/prefix"
      ;;
    moved)
      cmake --install "$build" --prefix first
      mv first second
      run_from_prefix second
      ;;
    deb)
      cpack --config "$build/CPackConfig.cmake" -B "$PWD"
      dpkg-deb --field sinter_*.deb Depends | grep libc6
      install_until_exit ./sinter_*.deb
      run_with_cmake
      PKG_CONFIG_PATH='' run_with_pkg_config /usr/lib
      /usr/bin/sinter info | grep -E '^JIT +LLVM .* in /usr/lib/'
      ;;
    released)
      cmake --install "$build" --prefix prefix
      git -C "$root" archive "$released_commit" examples | tar -x
      cmake -S "$root/tests/packages/released" -B built -DEXAMPLES="$PWD/examples" \
        -DCMAKE_PREFIX_PATH="$PWD/prefix"
      cmake --build built
      ctest --test-dir built --output-on-failure --no-tests=error
      ;;
    subdirectory) run_with_cmake -DFROM_FOLDER="$root" ;;
    fetch) run_with_cmake -DFROM_GIT="file://$root" -DGIT_COMMIT="$(git -C "$root" rev-parse HEAD)" ;;
    static)
      build_and_install -DSINTER_SHARED=OFF
      mv prefix moved
      run_from_prefix moved
      ;;
    clang)
      export CXX=${CLANG:-clang++}
      export CC=${CXX/++/}
      build_and_install -DSINTER_WERROR=ON
      run_from_prefix prefix
      ;;
    *) echo "the ways are: ${all_ways[*]}" && return 1 ;;
  esac
}

ways=("${@:2}")
[[ ${#ways[@]} -gt 0 ]] || ways=("${all_ways[@]}")
for way in "${ways[@]}"; do
  folder=$(mktemp -d -p "$scratch")
  # As a background job, because `set -e` does nothing inside a command whose status is tested.
  (cd "$folder" && try "$way") &>"$folder/log" &
  if ! wait $!; then
    tail -n 60 "$folder/log"
    echo "$way: FAILED"
    exit 1
  fi
  echo "$way: ok"
done
