// Stands in for the CUDA back end in a build without it.
#include "base/error.hpp"
#include "device/gpus.hpp"
#include "device/jit/gpu_module.hpp"

namespace halocell {

GpuSurvey survey_gpus() { return {{}, "this halocell was built without CUDA"}; }

Devices open_gpus(const std::vector<int>& /*ordinals*/, const Slicing& /*slicing*/, Reporter* /*reporter*/) {
  throw InputError("{}", survey_gpus().why_none);
}

void wait_for_foreign_stream(Device& /*gpu*/, void* /*stream*/) {}

GpuGuard::GpuGuard() = default;
GpuGuard::~GpuGuard() = default;
void GpuGuard::hand_back() {}

Compiler cuda_compiler() { throw InputError("{}", survey_gpus().why_none); }

std::vector<GpuFunction> load_gpu_functions(Device& /*device*/, const std::string& /*cubin*/,
                                            const std::vector<std::string>& /*names*/, Start /*start*/) {
  throw InputError("{}", survey_gpus().why_none);
}

void GpuFunction::launch_with(Stream& /*stream*/, const LaunchSize& /*size*/, void** /*arguments*/) const {
  throw InputError("{}", survey_gpus().why_none);
}

KernelReport GpuFunction::report() const { throw InputError("{}", survey_gpus().why_none); }

}  // namespace halocell
