// Stands in for the CUDA kernels in a build without them.
#include "base/error.hpp"
#include "device/gpus.hpp"
#include "kernels/common/cuda_kernels.hpp"

namespace halocell {

Compiler cuda_compiler() { throw InputError("{}", survey_gpus().why_none); }

void compile_cuda_kernels(const Plan& /*plan*/, const KernelCache& /*cache*/) {
  throw InputError("{}", survey_gpus().why_none);
}

std::unique_ptr<Stepper> make_cuda_stepper(const Plan& /*plan*/, const KernelCache& /*cache*/, Device& /*device*/) {
  throw InputError("{}", survey_gpus().why_none);
}

std::unique_ptr<TaskRunner> make_cuda_task_runner(const KernelCache& /*cache*/, Device& /*device*/) {
  throw InputError("{}", survey_gpus().why_none);
}

std::unique_ptr<EntryPoints> load_cuda_entries(Device& /*device*/, const std::string& /*cubin*/,
                                               const std::vector<std::string>& /*entries*/, int /*threads*/) {
  throw InputError("{}", survey_gpus().why_none);
}

}  // namespace halocell
