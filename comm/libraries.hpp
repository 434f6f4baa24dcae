// The libraries that carry halos, as this process finds them.
#pragma once

#include <string>

namespace halocell::comm {

/// It need not have been started.
std::string mpi_version();
/// Throws if why_no_nccl() has a reason.
std::string nccl_version();

}  // namespace halocell::comm
