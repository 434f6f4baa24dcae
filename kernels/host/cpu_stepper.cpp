#include "device/host_device.hpp"
#include "kernels/arguments.hpp"
#include "kernels/host/compiler.hpp"
#include "kernels/host/host_kernels.hpp"

namespace halocell {
namespace {

class CpuStepper final : public Stepper {
 public:
  CpuStepper(const Plan& plan, const std::string& binary, Device& device)
      : live_(plan.problem().live_box()),
        module_(binary),
        advance_tile_(module_.function<void(const skeleton::TileArguments*)>("advance_tile")),
        scratch_(device.description().processors) {
    const auto scratch_bytes = module_.function<skeleton::u64(skeleton::i64, int)>("scratch_bytes");
    for (Buffer& buffer : scratch_) buffer = device.allocate(scratch_bytes(plan.shape().width, plan.shape().depth));
  }

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    auto& host = static_cast<HostStream&>(stream);
    std::vector<skeleton::SweepArguments> sweeps;
    Index tiles = 0;
    for (const Sweep& sweep : pass.sweeps) {
      sweeps.push_back(sweep_arguments(sweep, live_, from, to));
      tiles += sweep.tiling.columns * sweep.tiling.bands;
    }
    host.parallel_for(tiles, [&](Index tile, int thread) {
      const skeleton::SweepArguments* sweep = sweeps.data();
      for (; tile >= sweep->columns * sweep->bands; ++sweep) tile -= sweep->columns * sweep->bands;
      const skeleton::TileArguments arguments{.sweep = sweep,
                                              .column = tile % sweep->columns,
                                              .band = tile / sweep->columns,
                                              .generations = pass.generations,
                                              .scratch = scratch_[thread].get(),
                                              .heartbeat = thread == 0 ? heartbeat : nullptr,
                                              .context = &host};
      advance_tile_(&arguments);
    });
  }

 private:
  static void heartbeat(void* stream) { static_cast<HostStream*>(stream)->heartbeat(); }

  Box live_;
  HostModule module_;
  void (*advance_tile_)(const skeleton::TileArguments*);
  std::vector<Buffer> scratch_;
};

}  // namespace

std::unique_ptr<Stepper> make_cpu_stepper(const Plan& plan, const StencilCircuit& circuit, const KernelCache& cache,
                                          Device& device) {
  const Program program = host_pass_program(circuit, plan.shape(), device.description());
  return std::make_unique<CpuStepper>(plan, cache.binary(program, host_compiler()), device);
}

}  // namespace halocell
