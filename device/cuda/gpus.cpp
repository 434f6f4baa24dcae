#include "device/gpus.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/cuda/peers.hpp"

namespace halocell {

GpuSurvey survey_gpus() {
  bool has_driver = false;
  try {
    const CUresult started = HALOCELL_CU(cuInit)(0);
    if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) return {{}, "no GPU is visible"};
    has_driver = true;
    if (started != CUDA_SUCCESS) throw Failure("CUDA cannot start: {}", cuda::text_of(started));
    int version = 0;
    HALOCELL_CU_CALL(cuDriverGetVersion, &version);
    if (version / 1000 < CUDA_VERSION / 1000) {
      throw Failure("the driver runs CUDA {}, and this build needs {}", version / 1000, CUDA_VERSION / 1000);
    }
    int count = 0;
    HALOCELL_CU_CALL(cuDeviceGetCount, &count);
    GpuSurvey survey{{}, count == 0 ? "no GPU is visible" : "", false, version};
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      CUdevice gpu = 0;
      HALOCELL_CU_CALL(cuDeviceGet, &gpu, ordinal);
      survey.uuids.push_back(cuda::uuid_of(gpu));
    }
    return survey;
  } catch (const Failure& failure) {
    return {{}, has_driver ? failure.what() : "no NVIDIA driver was found", has_driver};
  }
}

Devices open_gpus(const std::vector<int>& ordinals, const Slicing& slicing, Reporter* reporter) {
  HALOCELL_CU_CALL(cuInit, 0);
  std::vector<cuda::Context> gpus(ordinals.size());
  std::ranges::transform(ordinals, gpus.begin(), cuda::whole_gpu);
  if (const auto warning = cuda::connect_peers(gpus); warning && reporter != nullptr) reporter->warning(*warning);
  const bool whole = slicing.slices == 1 && slicing.processors == 0;
  Devices devices;
  for (const cuda::Context& gpu : gpus) {
    for (const cuda::Context& context : whole ? std::vector{gpu} : cuda::slices_of(gpu, slicing)) {
      devices.push_back(std::make_unique<cuda::CudaDevice>(context));
    }
  }
  return devices;
}

}  // namespace halocell
