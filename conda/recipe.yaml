# rattler-build build --recipe conda --channel conda-forge --output-dir build-conda
package:
  name: sinter
  version: 0.2.0

source:
  path: ..

build:
  number: 0
  skip: not linux
  script:
    - cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
  host:
    - cli11
    - libzip
    - llvmdev >=18,<23
    - nlohmann_json
    - tbb-devel
    - xxhash
    - zlib
    - zstd
  run:
    - libopenblas
  # The plugin holds its own LLVM, and only the header of xxHash is used.
  ignore_run_exports:
    from_package: [llvmdev, xxhash]
  run_exports:
    - ${{ pin_subpackage('sinter', upper_bound='x.x') }}

tests:
  - script:
      - sinter info | grep '^JIT  *LLVM'
      - sinter info | grep "^BLAS  *$PREFIX"
      - sinter info | grep "^zip  *$PREFIX"
      - cmake -S tests/packages/app -B app -G Ninja -DCMAKE_PREFIX_PATH=$PREFIX
      - cmake --build app
      - SINTER_CACHE_DIR=off app/app
    files:
      source: [tests/packages/app/]
    requirements:
      run: [gxx, cmake, ninja]

about:
  summary: Tensors that behave like eager PyTorch and run as fused native kernels
