#include "model/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/ir/lowering.hpp"
#include "model/automaton/step_estimate.hpp"

namespace halocell::model {
namespace {

struct Ends {
  double low = 0;
  double high = 0;
};

/// For long rounds, and for short ones.
using ByRounds = std::array<Ends, 2>;

// Logarithms of measured over forecast, by grade. docs/model-accuracy.md says which are measured, and on what.
constexpr std::array<ByRounds, 3> kGpuMisses{
    {{{{-0.039, 0.039}, {-0.2, 0.17}}}, {{{-0.19, 0.14}, {-0.42, 0.27}}}, {{{-0.2, 0.19}, {-0.43, 0.3}}}}};
/// Slices miss by at least these, with a probe and without.
constexpr Ends kProbedSliceMisses{-0.09, 0.1};
constexpr Ends kSliceMisses{-0.38, 0.38};
constexpr std::array<Ends, 3> kCpuMisses{{{-0.12, 0.15}, {-0.4, 0.6}, {-0.6, 0.7}}};
/// By RuleGuess. They add to those in quadrature.
constexpr std::array<Ends, 4> kGuessMisses{{{0, 0}, {-0.25, 0.37}, {-0.8, 0.8}, {-1.5, 1.5}}};
constexpr std::array<Ends, 3> kOverheadMisses{{{-0.4, 0.5}, {-0.6, 0.7}, {-0.8, 1}}};

}  // namespace

RuleGuess rule_guess(const Machine& machine, const Plan& plan, const RunWork& work) {
  if (plan.fields() == nullptr || probe_of(machine, work) != nullptr ||
      RuleFactors(machine, work.rule_keys).are_timed())
    return RuleGuess::kNone;
  if (!plan.gates()) return plan.fields()->usage() ? RuleGuess::kFormulas : RuleGuess::kText;
  return std::holds_alternative<StagedProgram>(plan.fields()->lowering().form) ? RuleGuess::kGates : RuleGuess::kNone;
}

std::string ForecastKind::name() const {
  constexpr std::array kGuesses{"", ", untimed gates", ", untimed formulas", ", untimed text"};
  return fmt::format("{}, {} rounds{}{}{}", name_of(grade), has_short_rounds ? "short" : "long",
                     is_sliced ? ", slices" : "", kGuesses[static_cast<std::size_t>(guess)],
                     has_estimated_link ? ", estimated links" : "");
}

MissRange shipped_range(const ForecastKind& kind) {
  const auto grade = static_cast<std::size_t>(kind.grade);
  Ends own = kind.is_gpu ? kGpuMisses[grade][kind.has_short_rounds ? 1 : 0] : kCpuMisses[grade];
  if (kind.is_sliced) {
    const Ends& least = kind.grade == Grade::kProbed ? kProbedSliceMisses : kSliceMisses;
    own = {std::min(own.low, least.low), std::max(own.high, least.high)};
  }
  const Ends& guess = kGuessMisses[static_cast<std::size_t>(kind.guess)];
  return {{-std::hypot(own.low, guess.low), kOverheadMisses[grade].low},
          {std::hypot(own.high, guess.high), kOverheadMisses[grade].high}};
}

}  // namespace halocell::model
