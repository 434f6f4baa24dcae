#include <cuda.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>

#include "base/shared_library.hpp"
#include "device/jit/gpu_module.hpp"

namespace halocell {
namespace {

std::optional<SharedLibrary> toolkit_library(const std::string& name) {
  for (const std::string& path : {name, HALOCELL_NVRTC_FOLDER "/" + name}) {
    try {
      return SharedLibrary(path, RTLD_NODELETE);
    } catch (const Failure&) {
      continue;
    }
  }
  return std::nullopt;
}

/// NVRTC is loaded at its first use, so that a machine without CUDA's libraries can still run on its CPU.
void* nvrtc_function(const char* function) {
  static const std::string name = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
  static const std::optional<SharedLibrary> library = toolkit_library(name);
  void* found = library ? library->find<void>(function) : nullptr;
  if (found != nullptr) return found;
  throw Failure("CUDA's {} cannot be loaded from the library path, or from {}", name, HALOCELL_NVRTC_FOLDER);
}

#define HALOCELL_NVRTC(name) reinterpret_cast<decltype(&(name))>(nvrtc_function(#name))

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw Failure("NVRTC failed: {}", HALOCELL_NVRTC(nvrtcGetErrorString)(result));
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

std::string compile_cubin(const Program& program) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : program.files) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  nvrtcProgram handle = nullptr;
  check(HALOCELL_NVRTC(nvrtcCreateProgram)(&handle, program.files.at(program.main).c_str(), "kernel.cu",
                                           static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&handle,
                                                                            HALOCELL_NVRTC(nvrtcDestroyProgram));

  std::vector<const char*> flags(program.flags.size());
  std::ranges::transform(program.flags, flags.begin(), &std::string::c_str);
  int major = 0;
  int minor = 0;
  check(HALOCELL_NVRTC(nvrtcVersion)(&major, &minor));
  // Its own cache would only double ours, and make the time that compiling takes unknown.
  if (std::pair(major, minor) >= std::pair(12, 9)) flags.push_back("--no-cache");
  const nvrtcResult result = HALOCELL_NVRTC(nvrtcCompileProgram)(handle, static_cast<int>(flags.size()), flags.data());
  if (result == NVRTC_ERROR_INVALID_OPTION) {
    throw Failure(
        "{} cannot compile for this GPU ({}): build halocell with a CUDA Toolkit that knows it, or use --backend cpu",
        cuda_compiler().identity, fmt::join(program.flags, " "));
  }
  if (result != NVRTC_SUCCESS) {
    const std::string log = fetch(handle, HALOCELL_NVRTC(nvrtcGetProgramLogSize), HALOCELL_NVRTC(nvrtcGetProgramLog));
    refuse_program(program, "NVRTC", log.substr(0, log.find('\0')));
  }
  return fetch(handle, HALOCELL_NVRTC(nvrtcGetCUBINSize), HALOCELL_NVRTC(nvrtcGetCUBIN));
}

}  // namespace

Compiler cuda_compiler() {
  int major = 0;
  int minor = 0;
  check(HALOCELL_NVRTC(nvrtcVersion)(&major, &minor));
  // NVRTC opens this by name, and its own search may leave out its folder.
  static const auto builtins = toolkit_library(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  return {fmt::format("NVRTC {}.{}", major, minor), compile_cubin};
}

}  // namespace halocell
