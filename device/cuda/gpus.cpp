#include "device/gpus.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/cuda/peers.hpp"
#include "device/jit/gpu_module.hpp"

namespace halocell {
namespace {

std::atomic<bool> has_opened_gpus = false;
thread_local GpuGuard* innermost_guard = nullptr;
/// Where this thread's outermost guard wants its context, once there is a driver to ask.
thread_local std::optional<void*>* awaited_context = nullptr;

/// Nothing if the driver cannot tell.
std::optional<void*> current_context() {
  static const auto get = []() -> std::optional<cuda::DriverFunction<decltype(cuCtxGetCurrent)>> {
    try {
      return HALOCELL_CU(cuCtxGetCurrent);
    } catch (const Failure&) {
      return std::nullopt;
    }
  }();
  CUcontext context = nullptr;
  return get && (*get)(&context) == CUDA_SUCCESS ? std::optional<void*>(context) : std::nullopt;
}

}  // namespace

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
    if (count > 0) cuda_compiler();  // No GPU is of use without it.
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
  has_opened_gpus = true;
  if (awaited_context != nullptr) *std::exchange(awaited_context, nullptr) = current_context();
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

void wait_for_foreign_stream(Device& gpu, void* stream) {
  gpu.make_current();
  HALOCELL_CU_CALL(cuStreamSynchronize, static_cast<CUstream>(stream));
}

GpuGuard::GpuGuard() : outer_(std::exchange(innermost_guard, this)) {
  if (has_opened_gpus) {
    context_ = current_context();
  } else if (awaited_context == nullptr) {
    awaited_context = &context_;
  }
}

GpuGuard::~GpuGuard() {
  if (awaited_context == &context_) awaited_context = nullptr;
  hand_back();
  innermost_guard = outer_;
}

void GpuGuard::hand_back() {
  if (innermost_guard == nullptr || !innermost_guard->context_) return;
  try {
    HALOCELL_CU(cuCtxSetCurrent)(static_cast<CUcontext>(*innermost_guard->context_));
  } catch (const std::exception&) {
    innermost_guard->context_.reset();  // A destructor calls this, and nothing else can set a context either.
  }
}

}  // namespace halocell
