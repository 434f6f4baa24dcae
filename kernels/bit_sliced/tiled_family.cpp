#include "kernels/bit_sliced/tiled_family.hpp"

#include "kernels/bit_sliced/circuit_source.hpp"
#include "kernels/bit_sliced/config.hpp"
#include "kernels/bit_sliced/family.hpp"
#include "kernels/bit_sliced/tiled_config.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/pass_kernels.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/common/templates.hpp"

namespace halocell::kernels {
namespace {

const StencilCircuit& circuit_of(const Problem& problem) { return problem.rule->lowering().circuit(); }

class TiledStepper final : public Stepper {
 public:
  TiledStepper(const Plan& plan, const std::vector<std::string>& cubins, Device& device)
      : live_(plan.problem().live_box()), config_(plan.config()), kernels_(config_, cubins, device) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    kernels_.launch(stream, pass, tile_blocks(most_pieces(pass), config_), pass_arguments(pass, live_, from, to));
  }
  KernelReport report() const override { return kernels_.report(); }

 private:
  Box live_;
  KernelConfig config_;
  PassKernels kernels_;
};

}  // namespace

bool TiledKernel::accepts(const KernelRequest& request) {
  if (request.device.kind != DeviceKind::kCuda || !BitSlicedKernel::accepts(request)) return false;
  return request.config ? request.config->vector_bits > 0 : default_tiled_config(request).has_value();
}

TiledKernel::TiledKernel(const KernelRequest& request)
    : planes_(circuit_of(request.problem).planes()),
      config_(request.config ? *request.config : default_tiled_config(request).value_or(KernelConfig{})),
      band_config_(default_cuda_config(request, cost_of(circuit_of(request.problem)))) {
  check_tiled_config(config_, circuit_of(request.problem));
}

// One kernel takes any depth, as on a host.
std::vector<int> TiledKernel::depths(DeviceKind /*kind*/) const { return pass_depths(config_, DeviceKind::kCpu); }

std::vector<KernelConfig> TiledKernel::neighbours(DeviceKind /*kind*/) const {
  const int rows = config_.unroll;
  const int steps = config_.fused_steps;
  const int threads = config_.block_size;
  const int width = config_.vector_bits;
  return {{1, steps, rows + 1, threads, width},           {1, steps, rows - 1, threads, width},
          {1, steps, (rows + 1) / 2, 2 * threads, width}, {1, steps, 2 * rows, threads / 2, width},
          {1, steps, rows, threads, 2 * width},           {1, steps, rows, threads, width / 2},
          {1, steps / 2, rows, threads, width},           band_config_};
}

std::optional<int> TiledKernel::gates(const Plan& plan) const { return circuit_of(plan.problem()).gates(); }

Tiling TiledKernel::tile(const Plan& plan, const Box& region, int depth, int sharers) const {
  return cut_into_tiles(region.grown({depth, 0, 0}), depth, config_, plan.device(), sharers);
}

KernelCost TiledKernel::cost(const Plan& plan) const { return {cost_of(circuit_of(plan.problem()))}; }

// Words are those of one generation, on average: a warp stops once all its rows are stale.
PassWork TiledKernel::count(const Plan& plan, const Pass& pass) const {
  const Index warp_rows = Index{kWarpLanes} / tile_lanes(config_) * config_.unroll;
  PassWork work{.generations = real(pass.generations),
                .longest_rows = real(config_.unroll),
                .masked_share = plan.problem().has_dead_edge() ? 1.0 : 0.0,
                .barriers = real(pass.generations)};
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const double tasks = real(tile_blocks(tiling.pieces(), config_));
    const Index rows = std::min<Index>(tiling.band_rows + pass.generations + warp_rows, tile_rows(config_));
    work.tasks += tasks;
    work.rows += tasks * real(rows);
    work.words += tasks * real(rows * tile_lanes(config_));
    work.bytes += tasks * real(2 * (tiling.band_rows + pass.generations) * tile_lanes(config_) * kWordBytes * planes_);
    work.cells += real(sweep.region.cells());
    work.working_bytes += 2 * real(sweep.store.patch.bytes());
  }
  work.keep_busiest_share(plan.device().processors);
  return work;
}

std::vector<Program> TiledKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  const Generated generated{{"kernels/common/templates/gate.hpp"},
                            {{"kTileLanes", tile_lanes(config_)},
                             {"kRows", config_.unroll},
                             {"kThreads", config_.block_size},
                             {"kDeadEdges", plan.problem().has_dead_edge() ? 1 : 0}},
                            circuit_source(circuit_of(plan.problem()), "gate")};
  return {program_of("kernels/bit_sliced/templates/tiled.cu", generated, device)};
}

std::unique_ptr<Stepper> TiledKernel::load(const Plan& plan, const std::vector<std::string>& binaries,
                                           Device& device) const {
  return std::make_unique<TiledStepper>(plan, binaries, device);
}

}  // namespace halocell::kernels
