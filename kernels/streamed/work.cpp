// Counts the streamed kernel's work, for the model.
#include <bit>
#include <cmath>

#include "compiler/ir/chance.hpp"
#include "kernels/common/tile_runner.hpp"
#include "kernels/streamed/config.hpp"
#include "kernels/streamed/family.hpp"
#include "kernels/streamed/host_tiling.hpp"
#include "kernels/streamed/templates/stream_sweep.hpp"

namespace halocell::kernels {
namespace {

struct Draws {
  double mean = 0;
  double deviation = 0;
};

/// A draw gives four digits. They go on until no cell of the lanes is undecided, or no threshold has more.
Draws draws_for(const std::vector<double>& chances, int lanes) {
  constexpr int kDigitsPerDraw = 4;
  int digits = 1;
  for (const double chance : chances) {
    digits = std::max(digits, kWordBits - std::countr_zero(static_cast<Word>(threshold_of(chance))));
  }
  const double cases = static_cast<double>(chances.size()) * lanes * kWordBits;
  double mean = 0;
  double square = 0;
  for (int drawn = 0; drawn * kDigitsPerDraw < digits; ++drawn) {
    const double needed = 1 - std::exp(-std::ldexp(cases, -drawn * kDigitsPerDraw));
    mean += needed;
    square += (2 * drawn + 1) * needed;
  }
  return {mean, std::sqrt(std::max(square - mean * mean, 0.0))};
}

/// Every word gets its first draws, and then a warp waits for the lane that has the most left. Finding a row's place on
/// the torus counts as a part of a draw, as does joining words at a seam.
void add_gpu_draws(const Plan& plan, const DrawnRow& row, StreamCost& cost) {
  constexpr double kGreatestOfAWarp = 2.07;  // Of 32 normal variates, in deviations above the mean.
  const Problem& problem = plan.problem();
  const std::vector<double> chances = problem.rule->chances();
  const double finding = problem.dimensions() == 3 ? 0.7 : 0.3;
  const Draws word = draws_for(chances, 1);
  const auto is_few = [&](std::uint32_t bits) { return kernel::has_few_cells(bits, row.words) ? 1 : 0; };
  const int few = is_few(row.first_bits) + is_few(row.last_bits);
  const double full = row.words - few;
  const double draws = full * word.mean + few + kGreatestOfAWarp * word.deviation * std::sqrt(full);
  const auto row_words = static_cast<double>(ceil_div(plan.partition().box(0).extent(kX), kWordBits));
  const double seam_share =
      problem.size[kX] % kWordBits != 0 ? std::min(kWarpLanes * plan.config().words_per_thread / row_words, 1.0) : 0;
  const double joining = few > 0 ? 4 : 2 * word.mean + 5;
  cost.draws += draws + seam_share * joining + 0.5 + finding;
  cost.compared_digits += 4 * draws * static_cast<double>(chances.size());
}

/// The words of a row that a host's vectors go through, in each of their parts.
Index stepped_words(const Plan& plan, const Tiling& tiling, int parts) {
  return round_up(tiling.cover.extent(kX) / kWordBits, std::max(plan.device().vector_bits / kWordBits, 1) / parts);
}

/// A piece draws each of the grid's words that it reads once, and lays them out in rows that its steps then load.
void add_host_draws(const Plan& plan, const WordProgram& program, const Tiling& tiling, int parts, StreamCost& cost) {
  const Problem& problem = plan.problem();
  const Box drawn = drawn_box(program, problem.dimensions());
  if (drawn.empty()) return;
  const std::vector<double> chances = problem.rule->chances();
  const int lanes = plan.device().vector_bits / kWordBits;
  const Index words = ceil_div(stepped_words(plan, tiling, parts), tiling.columns);
  const Index steps = tiling.band_rows + program.lead;
  const Index raw_words = std::min(words + drawn.extent(kX) - 1, ceil_div(problem.size[kX], kWordBits));
  const Index lines = drawn.extent(kY) * (steps + drawn.extent(kZ) - 1);
  const double share = real(round_up(raw_words * lines, lanes)) / real(words * steps);
  const double draws = share * draws_for(chances, lanes).mean;
  cost.draws += draws + 0.3 * share;
  cost.compared_digits += 4 * draws * real(std::ssize(chances));
  cost.accesses += real(program.calls(Routine::kChances) * std::ssize(chances));
}

void add_routine(const Plan& plan, const WordProgram& program, const Operation& call, StreamCost& cost) {
  const Rule& rule = *plan.problem().rule;
  const auto routine = static_cast<Routine>(call.value);
  const double results = program.results.at(routine);
  const auto inputs = static_cast<double>(call.operands.size());
  if (routine == Routine::kLookUp) {
    cost.look_ups += kWordBits * inputs / results;
    cost.gates += 8 * (inputs + results);
    cost.shifts += 8 * (inputs + results);
  } else if (routine == Routine::kOutline) {
    const double columns = 2 * rule.reach() + 1;
    cost.accesses += columns * (4 * rule.planes() + 1);
    cost.gates += columns * (2 * results + 2 * rule.planes() + 10);
    cost.shifts += columns * 2;
  }
}

}  // namespace

KernelCost StreamedKernel::cost(const Plan& plan) const {
  const WordProgram& program = deepest();
  StreamCost cost{.gates = 1.0 * program.count(Operation::kGate),
                  .shifts = program.count(Operation::kShift) + program.count(Operation::kRotation) / 3.0,
                  .accesses = program.count(Operation::kPlane) + static_cast<double>(program.outputs.size())};
  cost.words = config_.words_per_thread * config_.unroll * config_.fused_steps;
  constexpr double kRoutineInstructions = 190;
  const std::vector<DrawnRow> drawn = program.drawn_rows();
  const Index routines = program.count(Operation::kRoutine) - program.calls(Routine::kChances) + std::ssize(drawn);
  cost.instructions =
      cost.gates + cost.shifts + 2 * cost.accesses + kRoutineInstructions * static_cast<double>(routines);
  if (plan.device().kind == DeviceKind::kCuda) {
    for (const DrawnRow& row : drawn) add_gpu_draws(plan, row, cost);
  } else {
    add_host_draws(plan, program, tile(plan, plan.partition().largest(), 1, 1), parts_, cost);
  }
  if (plan.problem().has_dead_edge())
    cost.masks = program.count(Operation::kInside) + config_.words_per_thread * config_.unroll;
  for (const Operation& operation : program.operations) {
    if (operation.kind == Operation::kRoutine) add_routine(plan, program, operation, cost);
  }
  cost.accesses *= parts_;
  return {.stream = cost};
}

// A row here is a step of the stream, and a host's words are its vectors' lanes.
PassWork StreamedKernel::count(const Plan& plan, const Pass& pass) const {
  const bool gpu = plan.device().kind == DeviceKind::kCuda;
  const int axis = stream_axis(plan.problem().dimensions());
  const Index reach = plan.problem().reach(pass.generations)[axis];
  const WordProgram& program = programs_.at(pass.generations);
  // A shallower pass counts as so many steps of the deepest.
  const double share = real(std::ssize(program.operations)) / real(std::ssize(deepest().operations));
  PassWork work{.generations = real(pass.generations)};
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const Index steps = tiling.cover.extent(axis);
    const double tasks = real(gpu ? stream_blocks(tiling.pieces(), config_) : host_tiles(tiling, parts_));
    const double rows = real(steps) / real(tiling.bands) + program.lead;
    const Index words = stepped_words(plan, tiling, parts_);
    work.tasks += tasks;
    work.rows += tasks * rows * share;
    work.words += real(round_up(tiling.layers * tiling.bands, parts_)) * rows * real(words);
    work.longest_rows = std::max(work.longest_rows, real(tiling.band_rows + program.lead));
    work.bytes +=
        real(tiling.cover.cells()) / 4 * plan.format().planes * (1 + real(tiling.bands * reach) / real(steps));
    work.cells += real(sweep.region.cells());
    work.working_bytes += 2 * real(sweep.store.patch.bytes());
  }
  work.keep_busiest_share(plan.device().processors);
  return work;
}

}  // namespace halocell::kernels
