# The Python package and the program, for CPUs. docs/install.md has the commands.
context:
  version: ${{ (load_from_file("../../CMakeLists.txt") | split("project(halocell VERSION "))[1] | split(" ") | first }}
  flavour: ${{ "nompi" if mpi == "nompi" else "mpi_" ~ mpi }}

package:
  name: halocell
  version: ${{ version }}

source:
  path: ../..

build:
  string: ${{ flavour }}_py${{ python | version_to_buildstring }}h${{ hash }}_0
  script: >-
    CMAKE_GENERATOR=Ninja
    python -m pip install . --verbose --no-deps --no-build-isolation
    -Ccmake.define.HALOCELL_CUDA=OFF -Ccmake.define.HALOCELL_MPI=${{ "OFF" if mpi == "nompi" else "ON" }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
  host:
    - python
    - pip
    - scikit-build-core
    - nanobind
    - eigen
    - fmt
    - giflib
    - hdf5 * ${{ flavour }}_*
    - libboost-devel
    - libgomp
    - libpng
    - libtiff
    - nlohmann_json
    - xxhash
    - zlib
    - if: mpi != "nompi"
      then: ${{ mpi }}
  run:
    - python
    - numpy >=1.23
    # A rule is compiled when it is first used.
    - gxx

tests:
  - script: python tests/packaging/installed.py
    files:
      source: [tests/packaging/installed.py]
    requirements:
      run: [xarray]

about:
  summary: Cellular automata on CPUs, GPUs and clusters, with a forecast of the runtime
  license: MIT
  license_file: LICENSE
