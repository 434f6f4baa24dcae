// Stands in for the CUDA back end in a build without it.
#include "base/error.hpp"
#include "device/gpus.hpp"

namespace halocell {

GpuSurvey survey_gpus() { return {{}, "this halocell was built without CUDA"}; }

Devices open_gpus(const std::vector<int>& /*ordinals*/, const Slicing& /*slicing*/) {
  throw InputError("{}", survey_gpus().why_none);
}

}  // namespace halocell
