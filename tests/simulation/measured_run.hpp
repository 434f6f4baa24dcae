// A run within one process, and what it measured.
#pragma once

#include <algorithm>

#include "simulation/run.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {

inline MeanEstimate estimate_of(const std::vector<MeanEstimate>& means, const std::string& name, int power = 1) {
  const auto found =
      std::ranges::find_if(means, [&](const MeanEstimate& each) { return each.name == name && each.power == power; });
  if (found == means.end()) throw std::out_of_range("no mean of " + name);
  return *found;
}

class MeasuredRun : public ::testing::Test {
 protected:
  MeasuredRun() { use(DeviceKind::kReference, 1); }

  void use(DeviceKind backend, int blocks) {
    options.devices = {.backend = backend, .threads = 1, .slicing = {blocks}};
  }
  void soup(const std::string& rule, const std::string& size, double density, const Parameters& parameters = {}) {
    request = {.rule = Sourced{rule},
               .size = Sourced{size},
               .soup = Soup{density},
               .rule_options = {.parameters = parameters}};
  }

  Record go(Index steps) {
    request.steps = steps;
    Reporter silent;
    return simulation::run(simulation::resolve(request), options, comm::World(), silent);
  }
  auto going(Index steps) {
    return [this, steps] { go(steps); };
  }

  /// Of the statistics in stats.csv.
  std::vector<double> column(const std::string& name) const {
    const std::vector<std::string> lines = split(trimmed(read_file(stats)), "\n");
    const std::vector<std::string> names = split(lines.front(), ",");
    const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    std::vector<double> values;
    for (std::size_t row = 1; row < lines.size(); ++row) values.push_back(std::stod(split(lines[row], ",").at(place)));
    return values;
  }

  const ScratchFiles folder;
  const std::filesystem::path stats = folder / "stats.csv";
  const api::Checkpoints resumable{.path = folder / "run.h5", .resume = true};
  simulation::ProblemRequest request;
  simulation::RunOptions options;
};

}  // namespace halocell::test
