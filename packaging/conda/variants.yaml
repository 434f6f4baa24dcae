# One package for each combination. `--variant NAME=VALUE` takes the place of a list.
mpi: [nompi, openmpi]
python: ["3.12"]
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
