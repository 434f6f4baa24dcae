#include "device/jit/gpu_module.hpp"

#include "device/cuda/cuda_device.hpp"
#include "device/jit/loaded.hpp"

namespace halocell {

void GpuFunction::launch_with(Stream& stream, const LaunchSize& size, void** arguments) const {
  HALOCELL_CU_CALL(cuLaunchKernel, static_cast<CUfunction>(handle.get()), size.blocks_x, size.blocks_y, size.blocks_z,
                   size.threads, 1, 1, 0, static_cast<cuda::CudaStream&>(stream).handle(), arguments, nullptr);
}

KernelReport GpuFunction::report() const {
  auto* function = static_cast<CUfunction>(handle.get());
  KernelReport report;
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  return report;
}

std::vector<GpuFunction> load_gpu_functions(Device& device, const std::string& cubin,
                                            const std::vector<std::string>& names) {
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
    functions.push_back({{owner, found}});
  }
  return functions;
}

}  // namespace halocell
