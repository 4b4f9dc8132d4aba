# shellcheck shell=bash
# What ./dev needs, and where that comes from: the active conda environment if it has a compiler,
# or else Debian's or Ubuntu's packages. On any other system it only names what is missing.

# The columns: what needs it, Debian's package, conda-forge's, and how to tell on other systems that
# it is there (by a header or a command). A dash means "do without". @ stands for
# the version of LLVM.
prerequisites() {
  cat <<'END'
build    g++                  -             c++
build    cmake                cmake         cmake
build    ninja-build          ninja         ninja
build    ccache               -             -
build    libzstd-dev          zstd          <zstd.h>
build    zlib1g-dev           zlib          <zlib.h>
build    libtbb-dev           tbb-devel     <oneapi/tbb.h>
build    libopenblas0-pthread libopenblas   -
build    libzip-dev           libzip        <zip.h>
build    nlohmann-json3-dev   nlohmann_json <nlohmann/json.hpp>
build    libcli11-dev         cli11         <CLI/CLI.hpp>
build    libxxhash-dev        xxhash        <xxhash.h>
build    libgtest-dev         gtest         <gtest/gtest.h>
build    libgmock-dev         gmock         <gmock/gmock.h>
build    libmpfr-dev          mpfr          <mpfr.h>
build    libeigen3-dev        eigen         <eigen3/Eigen/Core>
build    libfmt-dev           fmt           <fmt/format.h>
build    python3              python        python3
build    llvm-@-dev           llvmdev<23    -
test     libdlpack-dev        dlpack        -
test     libopenblas0-openmp  -             -
test     libopenblas0-serial  -             -
test     libopenmpi-dev       -             -
test     pkgconf              pkg-config    pkg-config
bench    libbenchmark-dev     benchmark     <benchmark/benchmark.h>
clang    clang-@              clangxx       clang++
clang    libclang-rt-@-dev    compiler-rt   -
lint     git                  -             git
lint     clang-format-19      -             clang-format-19
lint     clang-tidy-19        -             clang-tidy-19
lint     mypy                 -             mypy
lint     python3-mpmath       -             -
lint     shellcheck           -             shellcheck
packages git                  git           git
packages dpkg-dev             -             -
packages file                 -             -
END
}

# The versions of LLVM that sinter builds with, in the order in which we take them.
llvm_versions=(19 22 21 20 18)
oldest_gcc=12

fail() {
  echo "dev: $*" >&2
  exit 1
}

if [[ -n ${CONDA_PREFIX:-} && $(command -v "${CXX:-c++}") == "$CONDA_PREFIX"/* ]]; then
  provider=conda
elif command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
  provider=apt
else
  provider=none
fi

apt_has() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

apt_offers() {
  LC_ALL=C apt-cache policy "$1" 2>/dev/null | grep 'Candidate: [0-9]' >/dev/null
}

as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  else
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: $*"
    sudo "$@"
  fi
}

apt_update() {
  [[ -n ${apt_is_updated:-} ]] || as_root apt-get update -qq >&2
  apt_is_updated=1
}

# first_llvm TEST prints the first version whose package passes TEST.
first_llvm() {
  local version
  for version in "${llvm_versions[@]}"; do
    if "$1" "llvm-$version-dev"; then echo "$version" && return; fi
  done
  return 1
}

# Sets `llvm` to the version that is installed, or else on offer, or else to nothing.
choose_llvm() {
  if [[ -v llvm ]] || llvm=$(first_llvm apt_has) || llvm=$(first_llvm apt_offers); then return; fi
  if [[ $(apt-cache pkgnames llvm- | wc -l) == 0 ]]; then apt_update; fi
  llvm=$(first_llvm apt_offers) ||
    echo "dev: this system offers none of LLVM ${llvm_versions[*]}, so there will be no JIT" >&2
}

conda_has() {
  compgen -G "$CONDA_PREFIX/conda-meta/${1%%<*}-[0-9]*" >/dev/null
}

is_found() {
  if [[ $1 == '<'* ]]; then
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null
  else
    command -v "$1" >/dev/null
  fi
}

# missing GROUP... prints the packages that have to be installed.
missing() {
  local group debians condas probe
  while read -r group debians condas probe; do
    [[ " $* " == *" $group "* ]] || continue
    [[ $debians != *@* || -n ${llvm-any} ]] || continue
    debians=${debians/@/${llvm:-${llvm_versions[0]}}}
    case $provider in
      apt) apt_has "$debians" || echo "$debians" ;;
      conda) [[ $condas == - ]] || conda_has "$condas" || echo "$condas" ;;
      none) [[ $probe == - ]] || is_found "$probe" || echo "$debians" ;;
    esac
  done < <(prerequisites)
}

install_packages() {
  local conda
  [[ $provider != none ]] || fail "install what Debian calls: $*
     Or work in a conda environment that has the package gxx, where ./dev installs the rest."
  echo "dev: installing $*" >&2
  if [[ $provider == apt ]]; then
    [[ $EUID == 0 ]] || command -v sudo >/dev/null || fail "as root, run: apt-get install $*"
    apt_update
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "$@" >&2
    return
  fi
  for conda in "${MAMBA_EXE:-}" "${CONDA_EXE:-}" micromamba mamba conda; do
    command -v "$conda" >/dev/null || continue
    "$conda" install --quiet --yes --prefix "$CONDA_PREFIX" --override-channels \
      --channel conda-forge "$@" >&2
    return
  done
  fail "there is no conda, mamba or micromamba to install them with"
}

# need GROUP...
need() {
  local packages
  if [[ $provider == apt ]]; then choose_llvm; fi
  mapfile -t packages < <(missing "$@")
  if [[ ${#packages[@]} -gt 0 ]]; then install_packages "${packages[@]}"; fi
  # Ubuntu 22.04 has a GCC that is new enough, but not as its default.
  if [[ $provider == apt && -z ${CXX:-} && $(g++ -dumpversion) -lt $oldest_gcc ]]; then
    apt_has "g++-$oldest_gcc" || install_packages "g++-$oldest_gcc"
    export CC=gcc-$oldest_gcc CXX=g++-$oldest_gcc
  fi
}

# Prints the arguments with which CMake finds what `need` has installed, one on each line.
cmake_arguments() {
  case $provider in
    conda) echo "-DCMAKE_PREFIX_PATH=$CONDA_PREFIX" ;;
    apt)
      if [[ -n $llvm ]]; then
        echo "-DLLVM_DIR=/usr/lib/llvm-$llvm/lib/cmake/llvm"
      else
        echo -DSINTER_WITH_JIT=OFF
      fi
      # The libraries of an environment with no compiler may need a newer runtime than the system's.
      if [[ -n ${CONDA_PREFIX:-} ]]; then echo "-DCMAKE_IGNORE_PREFIX_PATH=$CONDA_PREFIX"; fi
      ;;
  esac
}

clang_command() {
  if [[ $provider == apt && -n $llvm ]]; then echo "clang++-$llvm"; else echo clang++; fi
}

# Debian 12 has no ruff.
need_ruff() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sinter-ruff
  PATH=$PATH:$prefix/bin
  if command -v ruff >/dev/null; then return; fi
  command -v micromamba >/dev/null || fail "install ruff, or micromamba to take it from conda-forge"
  echo "dev: installing ruff in $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge ruff >&2
}
