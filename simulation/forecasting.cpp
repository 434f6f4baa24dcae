#include "simulation/forecasting.hpp"

#include <limits>

#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"
#include "model/automaton/choice.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/forecast.hpp"
#include "model/machine_json.hpp"
#include "model/scaling.hpp"

namespace halocell::simulation {
namespace {

std::filesystem::path forecast_path(std::filesystem::path record_path) { return record_path += ".forecast"; }

}  // namespace

RunForecaster::RunForecaster(const std::optional<model::Machine>& machine, const DeviceDescription& device,
                             const comm::World& world, Reporter& reporter)
    : world_(world), reporter_(reporter) {
  const std::string mismatch = world.broadcast(machine ? model::hardware_mismatch(*machine, device).value_or("") : "");
  if (!mismatch.empty()) reporter.warning("this run has no forecast: " + mismatch);
  if (world.all(machine && mismatch.empty())) machine_ = &*machine;
}

bool RunForecaster::avoids_nccl() const {
  return machine_ != nullptr &&
         world_.broadcast_value(!model::prefers_nccl(*machine_, world_.node().size() < world_.size()));
}

Layout RunForecaster::choose(const Record& record, const Layout& layout) const {
  if (machine_ == nullptr || layout.cuts != Cuts{}) return layout;
  Layout chosen;
  world_.on_root([&] {
    chosen = model::choose_layout(*machine_, {record.problem, layout, record.placement, record.overheads});
  });
  return {world_.broadcast_value(chosen.blocks),     world_.broadcast_value(chosen.split),
          world_.broadcast_value(chosen.halo_depth), world_.broadcast_value(chosen.overlap),
          world_.broadcast_value(chosen.config),     world_.broadcast_value(chosen.as_fields)};
}

std::optional<double> RunForecaster::announce(Record& record, const std::optional<std::filesystem::path>& record_path) {
  if (machine_ == nullptr) return std::nullopt;
  double checkpoint_seconds = 0;
  world_.on_root([&] {
    const model::Forecast& forecast = forecast_.emplace(model::forecast(*machine_, model::job_of(record)));
    checkpoint_seconds = forecast.checkpoint_seconds;
    record.forecast = {machine_->name,
                       fingerprint(*machine_),
                       forecast.step_seconds,
                       forecast.low_seconds,
                       forecast.high_seconds,
                       forecast.total_seconds,
                       std::string(name_of(forecast.grade))};
    reporter_.note(fmt::format("forecast: {} stepping ({} to {}), {} in all, {}", format_seconds(forecast.step_seconds),
                               format_seconds(forecast.low_seconds), format_seconds(forecast.high_seconds),
                               format_seconds(forecast.total_seconds), name_of(forecast.grade)));
    if (record_path && !std::filesystem::is_other(*record_path)) {
      write_file(forecast_path(*record_path), io::forecast_to_json(record));
    }
  });
  return world_.broadcast_value(checkpoint_seconds);
}

void RunForecaster::note_miss(const Record& record) const {
  // In a shorter run, filling and draining the devices would weigh too much.
  constexpr double kShortestSeconds = 0.2;
  if (!forecast_ || record.problem.steps != forecast_->job.problem.steps || record.shares_gpus || record.balance ||
      record.following || !record.is_dense() || !machine_->overridden.empty() ||
      std::max(record.step_seconds, forecast_->step_seconds) < kShortestSeconds) {
    return;
  }
  remember_miss(*machine_, forecast_->peers, model::miss_of(*forecast_, record.step_seconds, record.total_seconds));
}

void RunForecaster::check_links(const Record& record, engine::Engine& engine) const {
  // Far past any error of the model, and past the time that ranks take to leave a barrier.
  constexpr double kSuspectFactor = 4;
  constexpr double kSlackSeconds = 100e-6;
  if (machine_ == nullptr || world_.size() == 1 || record.problem.steps == 0) return;
  model::RunWork work = model::count_run(engine.plan(), model::job_of(record));
  work.probe_key.clear();
  const model::StepEstimate estimate =
      model::estimate_round(*machine_, work, model::count_round(engine.plan(), record.placement, 0));
  const double expected =
      world_.broadcast_value(estimate.packing_seconds + estimate.exchange.seconds + estimate.launch_seconds);
  const double limit = kSuspectFactor * expected + kSlackSeconds;

  // The first exchange may also make the connections, so only a link that is slow every time is reported.
  double least = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 5 && least > limit; ++attempt) {
    world_.barrier();
    const Stopwatch exchanging;
    engine.exchange_halos();
    least = std::min(least, world_.max(exchanging.seconds()));
  }
  if (least <= limit) return;
  reporter_.warning(fmt::format(
      "link {} is far slower than the profile says: an exchange takes {}, not {}. It may have fallen back to TCP",
      estimate.exchange.route.name(), format_seconds(least), format_seconds(expected)));
}

void save_record(const std::filesystem::path& path, const Record& record) {
  write_file(path, io::to_json(record));
  std::error_code ignored;
  if (record.forecast) std::filesystem::remove(forecast_path(path), ignored);
}

}  // namespace halocell::simulation
