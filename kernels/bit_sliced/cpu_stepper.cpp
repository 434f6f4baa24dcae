#include "device/host/host_device.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/host_compiler.hpp"
#include "kernels/common/host_kernels.hpp"
#include "kernels/streamed/stream_arguments.hpp"

namespace halocell {
namespace {

/// Deals the tiles of a pass out to the threads. `TileArguments` is what the template's entry point takes.
template <class TileArguments>
class TileRunner {
 public:
  TileRunner(const Plan& plan, const std::string& binary, Device& device)
      : module_(binary),
        advance_tile_(module_.function<void(const TileArguments*)>("advance_tile")),
        scratch_(device.description().processors) {
    const auto scratch_bytes = module_.function<kernel::u64(kernel::i64, int)>("scratch_bytes");
    for (Buffer& buffer : scratch_) buffer = device.allocate(scratch_bytes(plan.shape().width, plan.shape().depth));
  }

  /// `describe` takes the number of a sweep and of one of its tiles.
  void run(Stream& stream, const Pass& pass, const std::function<TileArguments(std::size_t, Index)>& describe) const {
    auto& host = static_cast<HostStream&>(stream);
    Index tiles = 0;
    for (const Sweep& sweep : pass.sweeps) tiles += sweep.tiling.pieces();
    host.parallel_for(tiles, [&](Index tile, int thread) {
      std::size_t sweep = 0;
      for (; tile >= pass.sweeps[sweep].tiling.pieces(); ++sweep) tile -= pass.sweeps[sweep].tiling.pieces();
      TileArguments arguments = describe(sweep, tile);
      arguments.scratch = scratch_[thread].get();
      arguments.heartbeat = thread == 0 ? heartbeat : nullptr;
      arguments.context = &host;
      advance_tile_(&arguments);
    });
  }

 private:
  static void heartbeat(void* stream) { static_cast<HostStream*>(stream)->heartbeat(); }

  HostModule module_;
  void (*advance_tile_)(const TileArguments*);
  std::vector<Buffer> scratch_;
};

class CpuFusedStepper final : public Stepper {
 public:
  CpuFusedStepper(const Plan& plan, const std::string& binary, Device& device)
      : live_(plan.problem().live_box()), wraps_(plan.wraps_rows()), tiles_(plan, binary, device) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    std::vector<kernel::SweepArguments> sweeps;
    sweeps.reserve(pass.sweeps.size());
    for (const Sweep& sweep : pass.sweeps) sweeps.push_back(sweep_arguments(sweep, live_, from, to));
    tiles_.run(stream, pass, [&](std::size_t i, Index tile) {
      const kernel::SweepArguments& sweep = sweeps[i];
      const Index band = tile / sweep.columns;
      return kernel::TileArguments{
          &sweep, tile % sweep.columns, band / sweep.bands, band % sweep.bands, pass.generations, wraps_};
    });
  }

 private:
  Box live_;
  bool wraps_;
  TileRunner<kernel::TileArguments> tiles_;
};

class CpuStreamedStepper final : public Stepper {
 public:
  CpuStreamedStepper(const Plan& plan, const std::string& binary, Device& device)
      : tables_(plan.problem(), device), tiles_(plan, binary, device) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    std::vector<kernel::StreamSweep> sweeps;
    sweeps.reserve(pass.sweeps.size());
    for (const Sweep& sweep : pass.sweeps) sweeps.push_back(stream_sweep(sweep, from, to));
    tiles_.run(stream, pass, [&](std::size_t i, Index tile) {
      return kernel::StreamTile{&tables_.grid(), &sweeps[i], tile};
    });
  }

 private:
  StreamTables tables_;
  TileRunner<kernel::StreamTile> tiles_;
};

}  // namespace

std::unique_ptr<Stepper> make_cpu_stepper(const Plan& plan, const KernelCache& cache, Device& device) {
  const std::string binary = cache.binary(host_pass_program(plan), host_compiler());
  if (plan.streamed()) return std::make_unique<CpuStreamedStepper>(plan, binary, device);
  return std::make_unique<CpuFusedStepper>(plan, binary, device);
}

}  // namespace halocell
