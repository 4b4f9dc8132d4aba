#!/usr/bin/env bash
# usage: install-peers.sh torch|jax|xtensor|numba...
# Installs libraries that sinter is compared with from conda-forge, unless they are there, and
# prints the folder of each. race/programs.py looks for them in the same places.
set -euo pipefail

# install PREFIX PROOF PACKAGE...
install() {
  echo "$1"
  if [[ -e $1/$2 ]]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "dev: install micromamba, which takes the other libraries from conda-forge" >&2
    exit 1
  fi
  echo "dev: installing ${*:3} in $1" >&2
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:3}" >&2
}

for peer in "$@"; do
  case $peer in
    torch)
      install "${SINTER_PEERS:-$HOME/.cache/sinter-peers}" bin/python python=3.13 \
        pytorch-cpu=2.14.1 numpy numexpr eigen=5 dlpack safetensors mpmath ml_dtypes setuptools
      ;;
    jax) install "${SINTER_JAX:-$HOME/.cache/sinter-jax}" bin/python jax=0.10.2 'jaxlib=*=cpu*' ;;
    xtensor)
      install "${SINTER_XTENSOR:-$HOME/.cache/sinter-xtensor}" include/xtensor xtensor=0.27.1 xsimd
      ;;
    numba) install "${SINTER_NUMBA:-$HOME/.cache/sinter-numba}" bin/python python=3.13 numba scipy ;;
    *) echo "install-peers.sh: there is no peer '$peer'; try torch, jax, xtensor or numba" >&2 && exit 2 ;;
  esac
done
