// Runs a host's template on the tiles of a pass.
#pragma once

#include "device/host/host_device.hpp"
#include "device/jit/host_compiler.hpp"
#include "kernels/common/templates/portable.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

/// Where each takes so many pieces of one column.
constexpr Index host_tiles(const Tiling& tiling, int pieces_in_tile) {
  return tiling.columns * ceil_div(tiling.layers * tiling.bands, pieces_in_tile);
}

/// Shares the tiles among the threads. `TileArguments` is what the template's entry point takes.
template <class TileArguments>
class TileRunner {
 public:
  TileRunner(const Plan& plan, const std::string& binary, Device& device, int pieces_in_tile = 1)
      : pieces_in_tile_(pieces_in_tile),
        module_(binary),
        advance_tile_(module_.function<void(const TileArguments*)>("advance_tile")),
        scratch_(device.description().processors) {
    const auto scratch_bytes = module_.function<kernel::u64(kernel::i64, int)>("scratch_bytes");
    for (Buffer& buffer : scratch_)
      buffer = device.allocate(scratch_bytes(plan.config().block_size, plan.config().fused_steps));
  }

  const HostModule& module() const { return module_; }

  /// `describe` takes the number of a sweep and of one of its tiles.
  void run(Stream& stream, const Pass& pass, const std::function<TileArguments(std::size_t, Index)>& describe) const {
    auto& host = static_cast<HostStream&>(stream);
    Index tiles = 0;
    for (const Sweep& sweep : pass.sweeps) tiles += tiles_of(sweep);
    host.parallel_for(tiles, [&](Index tile, int thread) {
      std::size_t sweep = 0;
      for (; tile >= tiles_of(pass.sweeps[sweep]); ++sweep) tile -= tiles_of(pass.sweeps[sweep]);
      TileArguments arguments = describe(sweep, tile);
      arguments.scratch = scratch_[thread].get();
      arguments.heartbeat = thread == 0 ? heartbeat : nullptr;
      arguments.context = &host;
      advance_tile_(&arguments);
    });
  }

 private:
  static void heartbeat(void* stream) { static_cast<HostStream*>(stream)->heartbeat(); }
  Index tiles_of(const Sweep& sweep) const { return host_tiles(sweep.tiling, pieces_in_tile_); }

  int pieces_in_tile_;
  HostModule module_;
  void (*advance_tile_)(const TileArguments*);
  std::vector<Buffer> scratch_;
};

/// What a template that it runs takes as constants.
inline std::map<std::string, int> tile_constants(const Plan& plan) {
  return {{"kVectorBytes", plan.device().vector_bits / 8},
          {"kInterleave", plan.config().words_per_thread},
          {"kRows", plan.config().unroll}};
}

}  // namespace halocell::kernels
