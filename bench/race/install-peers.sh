#!/usr/bin/env bash
# Installs the libraries that sinter is raced against from conda-forge, unless they are there.
# programs.py looks for them in the same places.
set -euo pipefail

# install PREFIX PROOF PACKAGE...
install() {
  if [[ -e $1/$2 ]]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "race: install micromamba, which takes the peers from conda-forge" >&2
    exit 1
  fi
  echo "race: installing ${*:3} in $1" >&2
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:3}" >&2
}

install "${SINTER_PEERS:-$HOME/.cache/sinter-peers}" bin/python python=3.13 pytorch-cpu=2.14.1 \
  numpy numexpr eigen=5 dlpack safetensors mpmath ml_dtypes setuptools
install "${SINTER_JAX:-$HOME/.cache/sinter-jax}" bin/python jax=0.10.2 'jaxlib=*=cpu*'
install "${SINTER_XTENSOR:-$HOME/.cache/sinter-xtensor}" include/xtensor xtensor=0.27.1 xsimd
