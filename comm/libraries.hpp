// The libraries that carry halos, as this process finds them.
#pragma once

#include <optional>
#include <string>

namespace halocell::comm {

/// Nothing if this build has MPI.
std::optional<std::string> why_no_mpi();
/// It need not have been started. Throws if why_no_mpi() has a reason.
std::string mpi_version();
/// Whether it is CUDA-aware, if it can be asked. It must have been started.
std::optional<bool> mpi_takes_gpu_memory();
/// Throws if why_no_nccl() has a reason.
std::string nccl_version();

}  // namespace halocell::comm
