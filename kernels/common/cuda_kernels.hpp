// The kernels of a GPU. A build without CUDA has these functions too, and they throw.
#pragma once

#include "kernels/common/entry_points.hpp"
#include "kernels/kernels.hpp"

namespace halocell {

/// NVRTC, which needs no GPU. It makes cubins, since a driver refuses the PTX of a newer toolkit.
Compiler cuda_compiler();

/// Leaves in the cache all that the two functions below take from it.
void compile_cuda_kernels(const Plan& plan, const KernelCache& cache);

std::unique_ptr<Stepper> make_cuda_stepper(const Plan& plan, const KernelCache& cache, Device& device);
std::unique_ptr<TaskRunner> make_cuda_task_runner(const KernelCache& cache, Device& device);

std::unique_ptr<EntryPoints> load_cuda_entries(Device& device, const std::string& cubin,
                                               const std::vector<std::string>& entries, int threads);

}  // namespace halocell
