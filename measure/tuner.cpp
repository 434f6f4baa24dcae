#include "measure/tuner.hpp"

#include <cmath>
#include <deque>
#include <future>

#include "device/host/host_machine.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/presets.hpp"
#include "simulation/planning.hpp"
#include "simulation/setup/start.hpp"

namespace halocell {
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
  model::add_estimated_links(machine);
  return machine;
}

class Tuner {
 public:
  Tuner(const TuningRequest& request, Reporter& reporter)
      : request_(request),
        reporter_(reporter),
        devices_(open_devices(request.devices, world_, reporter)),
        device_(devices_.front()->description()),
        problem_(part_to_time(request.problem, std::ssize(devices_), device_)),
        machine_(machine_for(request, device_)) {}

  Tuning search() {
    if (device_.kind == DeviceKind::kReference) throw InputError("the reference back end has no shapes to tune");
    tuning_.tuning_class = tuning_class(problem_, std::ssize(devices_), device_);
    reporter_.note(fmt::format("tuning {} on {} of {}", problem_.rule->name(),
                               format_extents(problem_.size, problem_.dimensions()), device_.name));
    tuning_.trials.push_back(time(plan_of(std::nullopt)));
    for (bool moved = true; moved && has_time();) moved = try_neighbours();
    reporter_.progress(1, 1);
    return tuning_;
  }

 private:
  Plan plan_of(const std::optional<KernelShape>& shape) const {
    return make_plan(problem_, {.shape = shape}, devices_, world_);
  }
  const ShapeTrial& best() const { return tuning_.trials[tuning_.winner]; }
  bool has_time() const { return started_.seconds() < request_.seconds; }

  double forecast_step_seconds(const Plan& plan) const {
    model::Job job{problem_, {}, placement_of(devices_, request_.devices, {}, world_)};
    job.problem.steps = 64 * plan.halo_depth();
    return model::estimate_steps(machine_, model::count_run(plan, job)).seconds() /
           static_cast<double>(job.problem.steps);
  }

  /// Those that are new, and that the model gives a chance.
  std::vector<Plan> promising_plans() {
    constexpr double kHopeless = 1.4;
    const Plan centre = plan_of(best().shape);
    const double limit = kHopeless * forecast_step_seconds(centre);
    std::vector<Plan> plans;
    for (const KernelShape& shape : nearby_shapes(centre, device_)) {
      if (std::ranges::count(tuning_.trials, shape, &ShapeTrial::shape) +
              std::ranges::count(plans, shape, &Plan::shape) >
          0)
        continue;
      Plan plan = plan_of(shape);
      if (forecast_step_seconds(plan) > limit) {
        tuning_.trials.push_back({shape, ShapeTrial::kForecastSlow});
      } else {
        plans.push_back(std::move(plan));
      }
    }
    return plans;
  }

  /// Side by side, and all before any is timed, which they would disturb.
  void compile(const std::vector<Plan>& plans) const {
    std::deque<std::future<void>> compiling;
    for (const Plan& plan : plans) {
      if (compiling.size() >= allowed_cpus().size()) compiling.front().get(), compiling.pop_front();
      if (has_time())
        compiling.push_back(std::async(std::launch::async, [&] { KernelFactory(plan, cache_).warm_cache(); }));
    }
    for (std::future<void>& each : compiling) each.get();
  }

  /// Tells whether one of them is the new winner.
  bool try_neighbours() {
    constexpr double kClearlyFaster = 1.015;
    const std::vector<Plan> plans = promising_plans();
    compile(plans);
    std::size_t fastest = tuning_.winner;
    for (const Plan& plan : plans) {
      if (!has_time()) break;
      reporter_.progress(std::llround(started_.seconds()), std::llround(request_.seconds) + 1);
      const ShapeTrial& trial = tuning_.trials.emplace_back(time(plan));
      if (trial.cell_updates_per_second > tuning_.trials[fastest].cell_updates_per_second)
        fastest = tuning_.trials.size() - 1;
    }
    if (fastest == tuning_.winner) return false;
    // The fastest of many is partly the luckiest, so the two meet again.
    for (const std::size_t index : {tuning_.winner, fastest})
      tuning_.trials[index] = time(plan_of(tuning_.trials[index].shape));
    if (tuning_.trials[fastest].cell_updates_per_second < kClearlyFaster * best().cell_updates_per_second) return false;
    tuning_.winner = fastest;
    return true;
  }

  ShapeTrial time(const Plan& plan) {
    constexpr int kHarmlessBytes = 64;
    // A pass of every depth, and then some.
    constexpr Index kCheckedSteps = 47;
    std::vector<Kernels> kernels;
    for (const auto& device : devices_) kernels.push_back(KernelFactory(plan, cache_).load(*device));
    ShapeTrial trial{plan.shape(), ShapeTrial::kSpills, kernels.front().stepper->report()};
    if (!tuning_.trials.empty() &&
        trial.report.local_bytes > tuning_.trials.front().report.local_bytes + kHarmlessBytes)
      return trial;

    check_memory(plan, devices_, world_);
    Simulation simulation(plan, devices_, std::move(kernels), world_, {});
    load_start(with_usual_start(problem_), simulation);
    simulation.set_generation(0);
    simulation.advance(kCheckedSteps);
    const Tally tally = simulation.tally();
    if (!right_tally_) right_tally_ = tally;
    if (tally != right_tally_) {
      reporter_.warning(fmt::format("the shape {} gives other cells than the default one, and is left out",
                                    format_shape(plan.shape())));
      trial.verdict = ShapeTrial::kWrongCells;
      return trial;
    }
    trial.verdict = ShapeTrial::kTimed;
    trial.cell_updates_per_second = static_cast<double>(problem_.grid().cells()) /
                                    step_seconds(simulation, simulation.step_seconds() / kCheckedSteps);
    return trial;
  }

  /// The least of three tries, since what disturbs one only ever slows it.
  static double step_seconds(Simulation& simulation, double guess_seconds) {
    constexpr double kTrySeconds = 0.04;
    const Index depth = simulation.plan().halo_depth();
    const Index steps =
        depth * std::max<Index>(std::llround(kTrySeconds / guess_seconds / static_cast<double>(depth)), 1);
    double least = HUGE_VAL;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const double before = simulation.step_seconds();
      simulation.advance(steps);
      least = std::min(least, simulation.step_seconds() - before);
    }
    return least / static_cast<double>(steps);
  }

  const TuningRequest& request_;
  Reporter& reporter_;
  Stopwatch started_;
  World world_;
  KernelCache cache_;
  Devices devices_;
  DeviceDescription device_;
  Problem problem_;
  model::Machine machine_;
  std::optional<Tally> right_tally_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(const TuningRequest& request, Reporter& reporter) { return Tuner(request, reporter).search(); }

}  // namespace halocell
