#include "device/jit/gpu_module.hpp"

#include "device/cuda/cuda_device.hpp"
#include "device/jit/loaded.hpp"

namespace halocell {
namespace {

bool can_start_early(CUdevice gpu) {
  constexpr int kFirstThatCapturesIt = 12030;
  int driver = 0;
  HALOCELL_CU_CALL(cuDriverGetVersion, &driver);
  return driver >= kFirstThatCapturesIt && cuda::attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 9;
}

}  // namespace

void GpuFunction::launch_with(Stream& stream, const LaunchSize& size, void** arguments) const {
  auto* function = static_cast<CUfunction>(handle.get());
  CUstream queue = static_cast<cuda::CudaStream&>(stream).handle();
  if (!starts_early) {
    HALOCELL_CU_CALL(cuLaunchKernel, function, size.blocks_x, size.blocks_y, size.blocks_z, size.threads, 1, 1, 0,
                     queue, arguments, nullptr);
    return;
  }
  CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early.value.programmaticStreamSerializationAllowed = 1;
  const auto count = [](Index value) { return static_cast<unsigned>(value); };
  const CUlaunchConfig config{
      count(size.blocks_x), count(size.blocks_y), count(size.blocks_z), count(size.threads), 1, 1, 0, queue, &early, 1};
  HALOCELL_CU_CALL(cuLaunchKernelEx, &config, function, arguments, nullptr);
}

KernelReport GpuFunction::report() const {
  auto* function = static_cast<CUfunction>(handle.get());
  KernelReport report;
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  return report;
}

std::vector<GpuFunction> load_gpu_functions(Device& device, const std::string& cubin,
                                            const std::vector<std::string>& names, Start start) {
  const auto& context = static_cast<cuda::CudaDevice&>(device).context();
  context.make_current();
  static LoadedModules<std::pair<CUcontext, std::string>, std::remove_pointer_t<CUmodule>> modules;
  const cuda::Owned<CUmodule> owner = modules.find({context.handle.get(), cubin}, [&] {
    CUmodule module = nullptr;
    HALOCELL_CU_CALL(cuModuleLoadData, &module, cubin.data());
    return cuda::Owned<CUmodule>(module, [handle = context.handle](CUmodule loaded) {
      HALOCELL_CU(cuCtxSetCurrent)(handle.get());
      HALOCELL_CU(cuModuleUnload)(loaded);
    });
  });
  std::vector<GpuFunction> functions;
  for (const std::string& name : names) {
    CUfunction found = nullptr;
    HALOCELL_CU_CALL(cuModuleGetFunction, &found, owner.get(), name.c_str());
    functions.push_back({{owner, found}, start == Start::kEarly && can_start_early(context.gpu)});
  }
  return functions;
}

}  // namespace halocell
