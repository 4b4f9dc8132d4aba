# shellcheck shell=bash
# What ./dev needs from the system. On Debian 12 it is installed, and elsewhere it is named.

# The last column tells on other systems whether a package is there: by a header, by any one of
# some commands, or not at all.
prerequisites() {
  cat <<'END'
build    g++                  c++
build    cmake                cmake
build    ninja-build          ninja
build    ccache               -
build    llvm-19-dev          llvm-config-19,llvm-config
build    libzstd-dev          <zstd.h>
build    zlib1g-dev           <zlib.h>
build    libtbb-dev           <oneapi/tbb.h>
build    libopenblas0-pthread -
build    libzip-dev           <zip.h>
build    nlohmann-json3-dev   <nlohmann/json.hpp>
build    libcli11-dev         <CLI/CLI.hpp>
build    libxxhash-dev        <xxhash.h>
build    libgtest-dev         <gtest/gtest.h>
build    libgmock-dev         <gmock/gmock.h>
build    libmpfr-dev          <mpfr.h>
build    libeigen3-dev        <eigen3/Eigen/Core>
build    libfmt-dev           <fmt/format.h>
build    python3              python3
test     libdlpack-dev        -
test     libopenblas0-openmp  -
test     libopenblas0-serial  -
test     libopenmpi-dev       -
test     pkgconf              pkg-config
bench    libbenchmark-dev     <benchmark/benchmark.h>
clang    clang-19             clang++-19
clang    libclang-rt-19-dev   -
lint     git                  git
lint     clang-format-19      clang-format-19
lint     clang-tidy-19        clang-tidy-19
lint     mypy                 mypy
lint     python3-mpmath       -
lint     shellcheck           shellcheck
packages git                  git
packages clang-19             clang++-19
packages pkgconf              pkg-config
packages dpkg-dev             dpkg-shlibdeps
packages file                 file
END
}

fail() {
  echo "dev: $*" >&2
  exit 1
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# is_present PACKAGE PROBE
is_present() {
  local command
  if is_debian_12; then
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
  elif [[ $2 == '<'* ]]; then
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$2" | c++ -E -x c++ - &>/dev/null
  else
    for command in ${2//,/ }; do
      if [[ $command == - ]] || command -v "$command" >/dev/null; then return 0; fi
    done
    return 1
  fi
}

# need GROUP...
need() {
  local group package probe missing=() as_root=()
  while read -r group package probe; do
    if [[ " $* " == *" $group "* ]] && ! is_present "$package" "$probe"; then
      missing+=("$package")
    fi
  done < <(prerequisites)
  [[ ${#missing[@]} -gt 0 ]] || return 0

  is_debian_12 || fail "install what Debian calls: ${missing[*]}"
  if [[ $EUID != 0 ]]; then
    command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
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
