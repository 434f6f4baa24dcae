#include "workloads/vlasov/doubts.hpp"

#include <cmath>

#include "base/text.hpp"

namespace halocell::workloads::vlasov {
namespace {

void add_resolution_doubts(const Problem& problem, const Core& core, std::vector<std::string>& doubts) {
  constexpr double kFewestCoreCells = 10;
  constexpr double kMostCellsInAStep = 1.5;
  constexpr Index kFewestParticles = 1000;
  if (core.compactness <= 0) return;
  const double spacing = problem.grid().spacing;
  if (core.radius < kFewestCoreCells * spacing) {
    doubts.push_back(
        fmt::format("2m/r peaks only {:.2g} cells from the centre, which can hide a collapse: take more --cells or a "
                    "smaller --rmax",
                    core.radius / spacing));
  }
  // Particles move at about the speed of escape.
  if (const double longest = kMostCellsInAStep * spacing / std::sqrt(core.compactness); problem.dt > longest) {
    doubts.push_back(fmt::format(
        "particles cross several cells in a step, which can make a stable cluster collapse: take a --dt under {:.2g}",
        longest));
  }
  if (problem.particles < kFewestParticles) {
    doubts.push_back(
        fmt::format("the noise of only {} can make a stable cluster collapse", counted(problem.particles, "particle")));
  }
}

}  // namespace

Core core_of(std::span<const api::VlasovNode> fields) {
  Core core;
  for (const api::VlasovNode& node : fields) {
    if (node.r > 0 && 2 * node.mass / node.r > core.compactness) core = {node.r, 2 * node.mass / node.r};
  }
  return core;
}

std::vector<std::string> doubts_of_model(const Setup& setup) {
  std::vector<std::string> doubts;
  if (!setup.steady) return doubts;
  const api::VlasovSteadyState& steady = setup.steady->summary();
  if (steady.radius > setup.problem.rmax) {
    doubts.push_back(fmt::format("the model's radius is {:.4g}, so --rmax {} leaves part of it out", steady.radius,
                                 setup.problem.rmax));
  }
  if (setup.steps > 0)
    add_resolution_doubts(setup.problem, {setup.steady->most_compact_radius(), steady.max_compactness}, doubts);
  return doubts;
}

std::vector<std::string> doubts_of_input(const Problem& problem, const Core& core, Index outside) {
  std::vector<std::string> doubts;
  if (outside > 0) {
    doubts.push_back(fmt::format("--rmax {} leaves out {} of the {}", problem.rmax, outside,
                                 counted(problem.particles, "particle")));
  }
  add_resolution_doubts(problem, core, doubts);
  return doubts;
}

std::vector<std::string> doubts_of_result(const api::VlasovResult& result, Index outside) {
  constexpr double kSuspectDrift = 0.01;
  constexpr double kSuspectFall = 0.05;
  std::vector<std::string> doubts;
  if (const double drift = mass_drift(result.history); drift > kSuspectDrift) {
    doubts.push_back(
        fmt::format("the ADM mass has changed by {:.3g}%: {}more --cells and a smaller --dt keep it better",
                    100 * drift, outside > 0 ? "what reaches --rmax is lost, and " : ""));
  }
  if (const double lapse = result.history.back().central_lapse;
      !result.collapsed && lapse < kSuspectFall * result.history.front().central_lapse) {
    doubts.push_back(fmt::format(
        "the central lapse has fallen to {:.2g}, as in a collapse, though that is not below --stop-lapse", lapse));
  }
  return doubts;
}

double mass_drift(std::span<const api::VlasovRow> history) {
  const double first = history.front().adm_mass;
  double drift = 0;
  for (const api::VlasovRow& row : history) drift = std::max(drift, std::abs(row.adm_mass - first));
  return first > 0 ? drift / first : 0;
}

}  // namespace halocell::workloads::vlasov
