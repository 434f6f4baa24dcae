#include "kernels/common/cuda_kernels.hpp"

#include <future>

#include "device/cuda/cuda_device.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/fields/field_stepper.hpp"
#include "kernels/streamed/stream_arguments.hpp"

namespace halocell {
namespace {

using cuda::CudaDevice;
using cuda::CudaStream;

struct LaunchSize {
  Index blocks_x = 1;
  Index blocks_y = 1;
  int threads = 0;
  Index blocks_z = 1;
};

class Module {
 public:
  Module(const CudaDevice& device, const std::string& cubin) {
    device.context().make_current();
    CUmodule module = nullptr;
    HALOCELL_CU_CALL(cuModuleLoadData, &module, cubin.data());
    module_ = {module, [context = device.context().handle](CUmodule loaded) {
                 HALOCELL_CU(cuCtxSetCurrent)(context.get());
                 HALOCELL_CU(cuModuleUnload)(loaded);
               }};
  }

  CUfunction function(const char* name) const {
    CUfunction found = nullptr;
    HALOCELL_CU_CALL(cuModuleGetFunction, &found, module_.get(), name);
    return found;
  }

 private:
  cuda::Owned<CUmodule> module_;
};

void launch_with(Stream& stream, CUfunction function, const LaunchSize& size, void** arguments) {
  HALOCELL_CU_CALL(cuLaunchKernel, function, size.blocks_x, size.blocks_y, size.blocks_z, size.threads, 1, 1, 0,
                   static_cast<CudaStream&>(stream).handle(), arguments, nullptr);
}

template <class... Arguments>
void launch(Stream& stream, CUfunction function, const LaunchSize& size, Arguments... arguments) {
  std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
  launch_with(stream, function, size, pointers.data());
}

KernelReport report_of(CUfunction function) {
  KernelReport report;
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  HALOCELL_CU_CALL(cuFuncGetAttribute, &report.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  return report;
}

using Cubins = std::map<int, std::future<std::string>>;

class FusedStepper final : public Stepper {
 public:
  FusedStepper(const Plan& plan, std::vector<Module> modules, std::map<int, CUfunction> by_depth)
      : live_(plan.problem().live_box()),
        shape_(plan.shape()),
        modules_(std::move(modules)),
        by_depth_(std::move(by_depth)) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    kernel::PassArguments arguments{};
    Index places = 0;
    for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
      const Sweep& sweep = pass.sweeps[i];
      arguments.sweeps[i] = sweep_arguments(sweep, live_, from, to);
      places = std::max(places, sweep.tiling.pieces());
    }
    const Index blocks = gpu_blocks(places, shape_);
    launch(stream, by_depth_.at(pass.generations), {blocks, std::ssize(pass.sweeps), shape_.width}, arguments);
  }
  KernelReport report() const override { return report_of(by_depth_.at(shape_.depth)); }

 private:
  Box live_;
  KernelShape shape_;
  std::vector<Module> modules_;
  std::map<int, CUfunction> by_depth_;
};

class StreamedStepper final : public Stepper {
 public:
  StreamedStepper(const Plan& plan, CudaDevice& device, const std::string& cubin)
      : threads_(plan.shape().width),
        tables_(plan.problem(), device),
        module_(device, cubin),
        advance_(module_.function("advance")) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    kernel::StreamPass arguments{tables_.grid()};
    Index pieces = 0;
    for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
      arguments.sweeps[i] = stream_sweep(pass.sweeps[i], from, to);
      pieces = std::max(pieces, pass.sweeps[i].tiling.pieces());
    }
    launch(stream, advance_, {ceil_div(pieces, threads_), std::ssize(pass.sweeps), threads_}, arguments);
  }
  KernelReport report() const override { return report_of(advance_); }

 private:
  int threads_;
  StreamTables tables_;
  Module module_;
  CUfunction advance_;
};

class CudaEntryPoints final : public EntryPoints {
 public:
  explicit CudaEntryPoints(int threads) : threads_(threads) {}

  /// Functions are loaded when they are looked up, which must not wait until a graph is being captured.
  void add(Device& device, const std::string& cubin, const std::vector<std::string>& entries) {
    const Module& module = modules_.emplace_back(static_cast<CudaDevice&>(device), cubin);
    for (const std::string& entry : entries) functions_[entry] = module.function(entry.c_str());
  }

  void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
              Index /*item_cells*/) override {
    void* argument = const_cast<void*>(task);
    launch_with(stream, functions_.at(entry), {ceil_div(items, threads_), parts, threads_}, &argument);
  }
  KernelReport report(const std::string& entry) const override { return report_of(functions_.at(entry)); }

 private:
  int threads_;
  std::vector<Module> modules_;
  std::map<std::string, CUfunction> functions_;
};

class CudaTaskRunner final : public TaskRunner {
 public:
  CudaTaskRunner(const CudaDevice& device, const std::string& cubin)
      : processors_(device.description().processors),
        module_(device, cubin),
        copy_(module_.function("copy")),
        soup_(module_.function("soup")),
        tally_(module_.function("tally")),
        histogram_(module_.function("histogram")),
        density_(module_.function("density")) {}

  void run(Stream& stream, const CopyBatch& batch) override {
    constexpr Index kMaxTasksAtOnce = 1024;
    if (batch.count == 0) return;
    launch(stream, copy_, size_for(batch.most_items, std::min(batch.count, kMaxTasksAtOnce)), batch.tasks.get(),
           batch.count);
  }
  void run(Stream& stream, const kernel::SoupTask& task) override { run_task(stream, soup_, task); }
  void run(Stream& stream, const kernel::TallyTask& task) override { run_parts(stream, tally_, task, 1); }
  void run(Stream& stream, const kernel::HistogramTask& task) override {
    run_parts(stream, histogram_, task, task.groups());
  }
  void run(Stream& stream, const kernel::DensityTask& task) override { run_task(stream, density_, task); }

 private:
  /// At most twice what the device holds at once, over all the tasks.
  LaunchSize size_for(Index items, Index tasks) const {
    constexpr int kThreads = 256;
    constexpr Index kBlocksPerProcessor = 16;
    return {std::min(ceil_div(items, kThreads), ceil_div(processors_ * kBlocksPerProcessor, tasks)), tasks, kThreads};
  }

  template <class Task>
  void run_task(Stream& stream, CUfunction function, const Task& task) const {
    launch(stream, function, size_for(items_of(task), 1), task);
  }

  /// A small part gets no more warps than it has items for.
  template <class Task>
  void run_parts(Stream& stream, CUfunction function, const Task& task, Index groups) const {
    const Index items = items_of(task.part(0));
    const LaunchSize size = size_for(items, task.parts() * groups);
    const auto threads = static_cast<int>(std::min<Index>(size.threads, round_up(items, kWarpLanes)));
    launch(stream, function, {size.blocks_x, task.parts(), threads, groups}, task);
  }

  int processors_;
  Module module_;
  CUfunction copy_;
  CUfunction soup_;
  CUfunction tally_;
  CUfunction histogram_;
  CUfunction density_;
};

/// By depth. They compile side by side, for a device that may be of another kind than the plan's.
Cubins pass_cubins(const Plan& plan, const DeviceDescription& device, const KernelCache& cache) {
  Cubins cubins;
  for (const int depth : pass_depths(plan.shape(), DeviceKind::kCuda)) {
    cubins[depth] = std::async(std::launch::async, [&, depth] {
      return cache.binary(cuda_pass_program(plan, depth, device.target), cuda_compiler());
    });
  }
  return cubins;
}

}  // namespace

void compile_cuda_kernels(const Plan& plan, const KernelCache& cache) {
  auto cubins = pass_cubins(plan, plan.device(), cache);
  cache.binary(cuda_cell_task_program(plan.device().target), cuda_compiler());
  for (auto& [depth, cubin] : cubins) cubin.get();
}

std::unique_ptr<Stepper> make_cuda_stepper(const Plan& plan, const KernelCache& cache, Device& device) {
  auto cubins = pass_cubins(plan, device.description(), cache);
  if (plan.fields() != nullptr) {
    auto module = std::make_unique<CudaEntryPoints>(plan.shape().width);
    for (auto& [depth, cubin] : cubins) {
      module->add(device, cubin.get(), depth > 1 ? std::vector{fused_field_entry(depth)} : field_entries(plan));
    }
    return std::make_unique<FieldStepper>(plan, device, std::move(module));
  }
  if (plan.streamed())
    return std::make_unique<StreamedStepper>(plan, static_cast<CudaDevice&>(device), cubins.at(1).get());
  std::vector<Module> modules;
  std::map<int, CUfunction> by_depth;
  for (auto& [depth, cubin] : cubins) {
    by_depth[depth] = modules.emplace_back(static_cast<CudaDevice&>(device), cubin.get()).function("advance");
  }
  return std::make_unique<FusedStepper>(plan, std::move(modules), std::move(by_depth));
}

std::unique_ptr<EntryPoints> load_cuda_entries(Device& device, const std::string& cubin,
                                               const std::vector<std::string>& entries, int threads) {
  auto module = std::make_unique<CudaEntryPoints>(threads);
  module->add(device, cubin, entries);
  return module;
}

std::unique_ptr<TaskRunner> make_cuda_task_runner(const KernelCache& cache, Device& device) {
  const std::string cubin = cache.binary(cuda_cell_task_program(device.description().target), cuda_compiler());
  return std::make_unique<CudaTaskRunner>(static_cast<CudaDevice&>(device), cubin);
}

}  // namespace halocell
