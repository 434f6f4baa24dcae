#include "model/automaton/stream_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/ir/chance.hpp"

namespace halocell::model {
namespace {

struct Draws {
  double mean = 0;
  double deviation = 0;
};

/// A draw gives four digits. They go on until no cell of the lanes is in doubt, or no threshold has more.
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

/// Finding a row's place on the torus counts as a part of a draw.
void add_draws(const Plan& plan, const DrawnRow& row, StreamCost& cost) {
  const Problem& problem = plan.problem();
  const std::vector<double> chances = problem.rule->chances();
  const bool has_seam = problem.size[kX] % kWordBits != 0;
  const double finding = problem.dimensions() == 3 ? 0.7 : 0.3;
  double draws = 0;
  if (plan.device().kind == DeviceKind::kCuda) {
    constexpr double kGreatestOfAWarp = 2.07;  // Of 32 normal variates, in deviations above the mean.
    const Draws word = draws_for(chances, 1);
    const auto row_words = static_cast<double>(ceil_div(plan.partition().box(0).extent(kX), kWordBits));
    const double words = plan.wraps_rows() ? std::min<double>(row.words, row_words) : row.words;
    draws = words * word.mean + kGreatestOfAWarp * word.deviation * std::sqrt(words);
    // A warp with a thread at the seam draws about three words again, each in two parts.
    const double seam_share = has_seam ? std::min(kWarpLanes * plan.shape().interleave / row_words, 1.0) : 0;
    draws += seam_share * std::min(words, 3.0) * (2 * word.mean + 1);
    cost.draws += draws + 0.5 + finding;
  } else {
    draws = row.words * draws_for(chances, plan.device().vector_bits / kWordBits).mean;
    cost.draws += draws + row.words * (finding + (has_seam ? 0.6 : 0));
  }
  cost.compared_digits += 4 * draws * static_cast<double>(chances.size());
}

void add_routine(const Plan& plan, const Operation& call, StreamCost& cost) {
  const Rule& rule = *plan.problem().rule;
  const auto routine = static_cast<Routine>(call.value);
  const double results = plan.streamed()->results.at(routine);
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

StreamCost stream_cost(const Plan& plan) {
  const WordProgram& program = *plan.streamed();
  const KernelShape& shape = plan.shape();
  StreamCost cost{.gates = 1.0 * program.count(Operation::kGate),
                  .shifts = 1.0 * program.count(Operation::kShift),
                  .accesses = program.count(Operation::kPlane) + static_cast<double>(program.outputs.size())};
  constexpr double kRoutineInstructions = 190;
  const std::vector<DrawnRow> drawn = program.drawn_rows();
  const Index routines = program.count(Operation::kRoutine) - program.calls(Routine::kChances) + std::ssize(drawn);
  cost.instructions =
      cost.gates + cost.shifts + 2 * cost.accesses + kRoutineInstructions * static_cast<double>(routines);
  for (const DrawnRow& row : drawn) add_draws(plan, row, cost);
  if (plan.problem().has_dead_edge()) cost.masks = program.count(Operation::kInside) + shape.interleave * shape.rows;
  for (const Operation& operation : program.operations) {
    if (operation.kind == Operation::kRoutine) add_routine(plan, operation, cost);
  }
  return cost;
}

double step_gates(const StreamCost& cost, const Constants& constants, const DeviceDescription& device) {
  const Constants& c = constants;
  const bool gpu = device.kind == DeviceKind::kCuda;
  // An adder's two gates are five operations where gates have only two inputs.
  const double gate_operations = device.has_three_input_gates() ? 1 : 2.5;
  const double gates =
      c.stream_gate_factor * (gate_operations * (cost.gates + 2 * cost.compared_digits) + (gpu ? 1 : 3) * cost.shifts) +
      c.step_gates + c.access_gates * cost.accesses + c.edge_gates * cost.masks + c.draw_gates * cost.draws +
      c.look_up_gates * cost.look_ups;
  // Long code leaves room for fewer warps, and outgrows the instruction cache.
  constexpr double kLongCode = 2048;
  return gates * (1 + c.long_code_share * std::min(cost.instructions / kLongCode, 2.0));
}

}  // namespace halocell::model
