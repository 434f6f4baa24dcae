#include "measure/tuner.hpp"

#include <cmath>

#include "device/host/host_machine.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/presets.hpp"
#include "simulation/planning.hpp"
#include "simulation/setup/stages.hpp"
#include "tune/search.hpp"

namespace halocell::measure {
namespace {

/// With its last axis cut to what keeps it in its class.
Problem part_to_time(Problem problem, Index blocks, const DeviceDescription& device) {
  const std::string wanted = tuning_class(problem, blocks, device);
  for (int axis = problem.dimensions() - 1; axis >= 0; --axis) {
    constexpr Index kShortestSide = 1024;
    for (Problem smaller = problem; smaller.size[axis] >= 2 * kShortestSide; problem = smaller) {
      smaller.size[axis] = round_up(smaller.size[axis] / 2, 2);
      if (tuning_class(smaller, blocks, device) != wanted) break;
    }
  }
  return problem;
}

model::Machine machine_for(const TuningRequest& request, const DeviceDescription& device) {
  if (request.machine) {
    if (const auto mismatch = model::hardware_mismatch(*request.machine, device)) throw InputError("{}", *mismatch);
    return *request.machine;
  }
  model::Machine machine{.device = device, .constants = model::nominal_constants(device.kind)};
  model::assume_sums_and_spread(machine);
  model::add_estimated_links(machine);
  return machine;
}

/// Its configs are plans that differ in their configs.
class Tuner final : public tune::Search<Plan> {
 public:
  Tuner(const TuningRequest& request, Reporter& reporter)
      : request_(request),
        reporter_(reporter),
        devices_(simulation::open_devices(request.devices, world_, reporter)),
        device_(devices_.front()->description()),
        problem_(part_to_time(request.problem, std::ssize(devices_), device_)),
        machine_(machine_for(request, device_)) {}

  Tuning search() {
    if (device_.kind == DeviceKind::kReference)
      throw InputError("the reference back end has no kernel configs to tune");
    tuning_.tuning_class = tuning_class(problem_, std::ssize(devices_), device_);
    reporter_.note(fmt::format("tuning {} on {} of {}", problem_.rule->name(),
                               format_extents(problem_.replica_size(), problem_.dimensions()), device_.name));
    tuning_.winner = place_of(climb(plan_of(std::nullopt), request_.seconds, reporter_).config());
    return tuning_;
  }

 private:
  Plan plan_of(const std::optional<KernelConfig>& config) const {
    return simulation::make_plan(problem_, {.config = config}, devices_, world_);
  }
  std::size_t place_of(const KernelConfig& config) const {
    return std::ranges::find(tuning_.trials, config, &ConfigTrial::config) - tuning_.trials.begin();
  }

  double forecast_step_seconds(const Plan& plan) const {
    model::Job job{problem_, {}, simulation::placement_of(devices_, request_.devices, {}, true, world_)};
    job.problem.steps = 64 * plan.halo_depth();
    return model::estimate_steps(machine_, model::count_run(plan, job)).seconds() /
           static_cast<double>(job.problem.steps);
  }

  /// Those that are new, and that the model gives a chance.
  std::vector<Plan> untried_neighbours(const Plan& centre) override {
    constexpr double kHopeless = 1.4;
    const double limit = kHopeless * forecast_step_seconds(centre);
    std::vector<Plan> plans;
    for (const KernelConfig& config : nearby_configs(centre, device_)) {
      if (std::ranges::count(tuning_.trials, config, &ConfigTrial::config) +
              std::ranges::count(plans, config, &Plan::config) >
          0)
        continue;
      Plan plan = plan_of(config);
      if (forecast_step_seconds(plan) > limit) {
        tuning_.trials.push_back({config, ConfigTrial::kForecastSlow});
      } else {
        plans.push_back(std::move(plan));
      }
    }
    return plans;
  }

  void compile(const Plan& plan) const override { kernels::warm_cache(plan, cache_); }

  double rate(const Plan& plan) override {
    const ConfigTrial trial = time(plan);
    const std::size_t place = place_of(plan.config());
    (place < tuning_.trials.size() ? tuning_.trials[place] : tuning_.trials.emplace_back()) = trial;
    return trial.cell_updates_per_second;
  }

  ConfigTrial time(const Plan& plan) {
    constexpr int kHarmlessBytes = 64;
    // A pass of every depth, and then some.
    constexpr Index kCheckedSteps = 47;
    std::vector<kernels::Kernels> kernels;
    for (const auto& device : devices_) kernels.push_back(kernels::load_kernels(plan, cache_, *device));
    ConfigTrial trial{plan.config(), ConfigTrial::kSpills, kernels.front().stepper->report()};
    if (!tuning_.trials.empty() &&
        trial.report.local_bytes > tuning_.trials.front().report.local_bytes + kHarmlessBytes)
      return trial;

    simulation::check_memory(plan, devices_, world_);
    engine::Engine engine(plan, devices_, std::move(kernels), world_, {});
    simulation::load_start(simulation::with_usual_start(problem_), engine);
    engine.set_generation(0);
    engine.advance(kCheckedSteps);
    const Totals totals = engine.totals();
    if (!right_totals_) right_totals_ = totals;
    if (totals != right_totals_) {
      reporter_.warning(fmt::format("the kernel config {} gives other cells than the default one, and is left out",
                                    format_config(plan.config())));
      trial.verdict = ConfigTrial::kWrongCells;
      return trial;
    }
    trial.verdict = ConfigTrial::kTimed;
    const auto time_rounds = [&](Index rounds) {
      const double before = engine.step_seconds();
      engine.advance(rounds * plan.halo_depth());
      return engine.step_seconds() - before;
    };
    const double depth = real(plan.halo_depth());
    trial.cell_updates_per_second =
        real(problem_.grid().cells()) * depth /
        tune::sample_unit_seconds(time_rounds, engine.step_seconds() / kCheckedSteps * depth);
    return trial;
  }

  const TuningRequest& request_;
  Reporter& reporter_;
  comm::World world_;
  KernelCache cache_;
  Devices devices_;
  DeviceDescription device_;
  Problem problem_;
  model::Machine machine_;
  std::optional<Totals> right_totals_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(const TuningRequest& request, Reporter& reporter) { return Tuner(request, reporter).search(); }

}  // namespace halocell::measure
