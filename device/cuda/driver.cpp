#include "device/cuda/driver.hpp"

#include "base/shared_library.hpp"

namespace halocell::cuda {

void* find_function(const char* name) {
  static const SharedLibrary driver("libcuda.so.1", RTLD_NODELETE);
  void* found = driver.find<void>(name);
  if (found == nullptr) throw Failure("the NVIDIA driver is too old: it lacks {}", name);
  return found;
}

void check(CUresult result, const char* function) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  HALOCELL_CU(cuGetErrorString)(result, &text);
  throw Failure("CUDA failed in {}: {}", function, text != nullptr ? text : "unknown error");
}

}  // namespace halocell::cuda
