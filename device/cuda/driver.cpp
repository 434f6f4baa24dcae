#include "device/cuda/driver.hpp"

#include <algorithm>
#include <array>

#include "base/shared_library.hpp"
#include "base/sick_nodes.hpp"

namespace halocell::cuda {

void* find_function(const char* name) {
  static const SharedLibrary driver("libcuda.so.1", RTLD_NODELETE);
  void* found = driver.find<void>(name);
  if (found == nullptr) throw Failure("the NVIDIA driver is too old: it lacks {}", name);
  return found;
}

const char* text_of(CUresult result) {
  const char* text = nullptr;
  HALOCELL_CU(cuGetErrorString)(result, &text);
  return text != nullptr ? text : "unknown error";
}

void check(CUresult result, const char* function) {
  if (result == CUDA_SUCCESS) return;
  const std::string words = fmt::format("CUDA failed in {}: {}", function, text_of(result));
  constexpr std::array kOfTheNode{CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE,
                                  CUDA_ERROR_DEVICE_UNAVAILABLE, CUDA_ERROR_SYSTEM_NOT_READY, CUDA_ERROR_UNKNOWN};
  if (std::ranges::count(kOfTheNode, result) > 0) fail_this_node(words);
  throw Failure("{}", words);
}

}  // namespace halocell::cuda
