# All that builds halocell and its Python package for several ranks, without root. docs/install.md has the commands.
name: halocell
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  # For MPICH, write mpich wherever openmpi stands.
  - openmpi
  - hdf5=*=mpi_openmpi_*
  - libboost-devel
  - eigen
  - fmt
  - nlohmann_json
  - giflib
  - libpng
  - libtiff
  # To read NetCDF files.
  - libnetcdf=*=mpi_openmpi_*
  - zlib
  - xxhash
  - librsvg
  - python>=3.11
  - pip
  - numpy
  - matplotlib-base
  - pandas
  - pillow
  - tqdm
  - xarray
  - mpi4py
