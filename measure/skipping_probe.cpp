#include "measure/skipping_probe.hpp"

#include "model/likely_time.hpp"
#include "simulation/run.hpp"

namespace halocell::measure {
namespace {

/// Each is twice as long as the one before. None if the run has nothing to skip so far.
std::vector<model::Lap> laps_of_trial(const simulation::Setup& start, const simulation::DeviceRequest& device) {
  constexpr double kTrialSeconds = 1;
  constexpr double kDenseSeconds = 0.1;
  simulation::RunOptions options{.devices = device, .starts_process = false};
  options.engine.skips = engine::Skips::kWherePaying;
  Reporter silent;
  simulation::Run run(start, options, comm::World(), silent);
  std::vector<model::Lap> laps;
  for (bool goes_on = !run.is_over(); goes_on;) {
    run.advance(std::max(run.step(), 2 * run.engine().plan().halo_depth()));
    run.update_record();
    const Record& record = run.record();
    laps.push_back({run.step(), record.step_seconds});
    goes_on = !run.is_over() && record.step_seconds < kTrialSeconds;
    if (record.is_dense() && !record.following && (!goes_on || record.step_seconds > kDenseSeconds)) return {};
  }
  return laps;
}

}  // namespace

void add_likely_times(const model::Machine& machine, const simulation::Setup& start, std::vector<model::Forecast>& rows,
                      Reporter& reporter) {
  // A larger grid takes too long to fill.
  const double most_bytes = machine.is_gpu() ? 32e9 : 2e9;
  const Problem& problem = start.problem;
  if (!problem.plane && real(problem.packed_bytes()) > most_bytes) return;
  std::map<std::optional<int>, std::vector<model::Lap>> by_threads;
  for (model::Forecast& row : rows) {
    const Placement& placement = row.job.placement;
    const auto threads = machine.is_gpu() ? std::nullopt : std::optional(static_cast<int>(placement.processors));
    if (!problem.plane && row.job.problem.size != problem.size) continue;
    simulation::check_interrupt(reporter, comm::World());
    const auto [found, is_new] = by_threads.try_emplace(threads);
    try {
      if (is_new) found->second = laps_of_trial(start, {.backend = machine.device.kind, .threads = threads});
    } catch (const InputError& refusal) {
      reporter.note(fmt::format("no trial tells what the run will skip, since {}", refusal.what()));
    }
    if (found->second.empty()) continue;
    const double devices = real(placement.devices());
    const double alone =
        model::likely_step_seconds(found->second, problem.steps, row.ideal_seconds * devices, problem.dimensions());
    const double exchanges =
        devices > 1 ? row.exchange_seconds * real(problem.steps) / real(*row.job.layout.halo_depth) : 0;
    row.likely_step_seconds = std::min(alone + exchanges, row.step_seconds);
  }
}

}  // namespace halocell::measure
