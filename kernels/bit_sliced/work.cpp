// Counts the bit-sliced kernel's work, for the model.
#include "compiler/ir/lowering.hpp"
#include "kernels/bit_sliced/config.hpp"
#include "kernels/bit_sliced/family.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {
namespace {

/// Every row is read, with those at each band's start once more, and written.
void add_traffic(const Plan& plan, const Sweep& sweep, int generations, PassWork& work) {
  const Tiling& tiling = sweep.tiling;
  const double row_bytes = real(tiling.cover.extent(kX)) / 8 * plan.format().planes;
  work.bytes += row_bytes * real(tiling.layers * tiling.bands) * 2 * real(tiling.band_rows + generations);
  work.cells += real(sweep.region.cells());
  work.working_bytes += 2 * real(sweep.store.patch.bytes());
}

PassWork count_gpu_pass(const Plan& plan, const Pass& pass) {
  const KernelConfig& config = plan.config();
  PassWork work{.generations = real(pass.generations), .masked_share = plan.problem().has_dead_edge() ? 1.0 : 0.0};
  double blocks = 0;
  double block_rows = 0;
  double longest_rows = 0;
  for (const Sweep& sweep : pass.sweeps) {
    const double rows = real(gpu_band_rows(sweep.tiling.band_rows, pass.generations, config));
    const double count = real(gpu_blocks(sweep.tiling.pieces(), config));
    blocks += count;
    block_rows += count * rows;
    longest_rows = std::max(longest_rows, rows);
    // A staggered lead saves gates, but each of its rows is still waited for.
    work.longest_rows = std::max({work.longest_rows, rows, real(sweep.tiling.band_rows + 2 * Index{pass.generations})});
    add_traffic(plan, sweep, pass.generations, work);
  }
  // A warp's outer lanes load again what its neighbours do, and split the lines that it stores.
  work.bytes *= real(kWarpLanes) / kKeptLanes;
  work.busy = std::min<double>(blocks, plan.device().processors);
  work.tasks = std::ceil(blocks / work.busy);
  work.rows = std::max(work.tasks * block_rows / blocks, longest_rows);
  work.words = work.rows * config.block_size * config.words_per_thread;
  return work;
}

PassWork count_host_pass(const Plan& plan, const Pass& pass) {
  const Index group_words = Index{plan.config().words_per_thread} * plan.device().vector_bits / kWordBits;
  const Box live = plan.problem().live_box();
  PassWork work{.generations = real(pass.generations)};
  double masked_words = 0;
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const Index words =
        host_row_words(tiling.cover.extent(kX) / plan.format().run_cells(), plan.config(), plan.device());
    // A band reads 2 * generations extra rows, and each generation skips one more of them.
    const double rows =
        real(tiling.layers) * (real(tiling.cover.extent(kY)) + real(tiling.bands) * (1.5 * pass.generations + 0.5));
    const int edges = (tiling.cover.low[kX] < live.low[kX] ? 1 : 0) + (tiling.cover.high[kX] > live.high[kX] ? 1 : 0);
    work.tasks += real(tiling.columns) * real(tiling.layers) * real(tiling.bands);
    work.rows += rows * real(tiling.columns);
    work.words += rows * real(words);
    masked_words += rows * real(std::min(edges * group_words, words));
    add_traffic(plan, sweep, pass.generations, work);
  }
  work.masked_share = masked_words / work.words;
  work.keep_busiest_share(plan.device().processors);
  work.longest_rows = work.rows / work.tasks;
  return work;
}

}  // namespace

KernelCost BitSlicedKernel::cost(const Plan& plan) const {
  const Rule& rule = *plan.problem().rule;
  RuleCost cost = cost_for(rule, plan.device());
  if (const Circuit* two_rows = two_rows_for(plan))
    cost.shared_gates =
        real(std::ssize(rule.lowering().circuit().column.gates)) - real(std::ssize(two_rows->gates)) / 2;
  return {cost};
}

PassWork BitSlicedKernel::count(const Plan& plan, const Pass& pass) const {
  return plan.device().kind == DeviceKind::kCuda ? count_gpu_pass(plan, pass) : count_host_pass(plan, pass);
}

}  // namespace halocell::kernels
