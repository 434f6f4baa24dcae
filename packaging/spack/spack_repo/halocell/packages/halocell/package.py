"""A recipe for Spack 1.0 or later. Untried: see docs/sites.md."""

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Halocell(CMakePackage):
    """Cellular automata on GPUs and clusters, with a forecast of the runtime."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    # There is no cuda_arch: NVRTC compiles each kernel when it is first used, for the GPU at hand.
    variant("cuda", default=True, description="Build the GPU back end")
    variant("mpi", default=True, description="Run on several ranks")
    variant("nccl", default=True, when="+cuda", description="Build the NCCL transport")
    variant("netcdf", default=True, description="Read NetCDF files")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("boost@1.71: +program_options")
    depends_on("eigen@3.3:")
    depends_on("fmt@8:")
    depends_on("giflib@5.1:")
    depends_on("hdf5@1.10.7: +mpi", when="+mpi")
    depends_on("hdf5@1.10.7: ~mpi", when="~mpi")
    depends_on("libpng@1.6:")
    depends_on("libtiff@4.1:")
    depends_on("mpi@3:", when="+mpi")
    depends_on("nlohmann-json@3.9:")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl@2.7:", when="+nccl")
    depends_on("netcdf-c@4.6:", when="+netcdf", type=("link", "run"))

    conflicts("%gcc@:11", msg="halocell needs GCC 12 or later")
    conflicts("^hdf5@1.12.0", msg="HDF5 1.12.0 lacks H5Pset_file_locking")

    def cmake_args(self) -> "list[str]":
        arguments = [
            self.define_from_variant("HALOCELL_MPI", "mpi"),
            self.define_from_variant("HALOCELL_CUDA", "cuda"),
            self.define("HALOCELL_NCCL", self.spec.satisfies("+nccl")),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        return arguments
