// The part of Run that moves it to another engine between steps, as other parameters may ask for.
#include "base/text.hpp"
#include "simulation/observers/checkpointing.hpp"
#include "simulation/planning.hpp"
#include "simulation/run.hpp"
#include "simulation/setup/stages.hpp"
#include "simulation/written_layers.hpp"

namespace halocell::simulation {

void Run::set_parameters(const std::vector<Parameters>& values) {
  const Plan& plan = engine().plan();
  ParameterChange change;
  world_.agree([&] {
    change = changes_.weigh(plan, values);
    for (const Index z : change.replicas) {
      const std::optional<Ending>& ending = record_.endings[z];
      if (!ending) continue;
      throw InputError("{} ended at generation {}, and keeps its parameters",
                       record_.problem.replicas ? fmt::format("replica {}", z) : "the run", ending->generation);
    }
  });
  if (change.replicas.empty()) return;
  change.needs_kernel ? change_kernel(change.problem) : engine().take_parameters(change.problem);
  share_rules(change.problem, record_.problem);
  share_rules(change.problem, setup_.problem);
  record_.parameters_changed_at = record_.generation;
  for (const auto& observer : observers_) observer->take_parameters(change.replicas);
}

void Run::change_kernel(const Problem& changed) {
  const std::string kernel = record_.kernel;
  move_to(changed, chosen_layout(changed, record_.split));
  if (record_.kernel != kernel) reporter_.note("kernel " + engine().plan().describe_kernel());
}

Layout Run::present_layout() {
  const Plan& plan = engine().plan();
  return {.blocks = plan.partition().blocks(),
          .split = plan.partition().split(),
          .halo_depth = plan.halo_depth(),
          .overlap = plan.overlap(),
          .config = plan.config(),
          .as_fields = record_.kernel == "fields"};
}

engine::Handover::Place Run::place_for(const engine::Move& move, const Plan& plan) {
  const Plan& present = engine().plan();
  // The old blocks are gone before the new ones are made.
  std::vector<double> growth = bytes_of_blocks(plan, world_);
  const std::vector<double> freed = bytes_of_blocks(present, world_);
  std::vector<double> with_cells;
  double on_host = 0;
  for (Index i = 0; i < std::ssize(devices_); ++i) {
    const Index block = world_.rank() * std::ssize(devices_) + i;
    const Box share = move.share_of(plan, block);
    const auto bytes_as = [&](const CellFormat& format) {
      return share.empty() ? 0 : real(Patch(share, format).bytes());
    };
    growth[i] = std::max(growth[i] - freed[i], 0.0);
    with_cells.push_back(growth[i] + bytes_as(plan.format()));
    on_host += bytes_as(plan.problem().format());
  }
  if (move.suits_devices(present, plan) && !lack_of_memory(with_cells, 0, devices_, world_))
    return engine::Handover::Place::kDevices;
  const std::optional<std::string> lack = lack_of_memory(growth, on_host, devices_, world_);
  world_.agree([&] {
    if (!lack) return;
    throw InputError("moving to a grid of {} takes another {}",
                     format_extents(plan.problem().replica_size(), plan.problem().dimensions()), *lack);
  });
  return engine::Handover::Place::kHost;
}

void Run::move_to(const Problem& problem, const Layout& layout) {
  if (checkpointing_ != nullptr) checkpointing_->settle();
  const Stopwatch moving;
  const double compile_seconds = record_.compile_seconds;
  const Plan plan = make_plan(problem, layout, devices_, world_);
  engine().put_back_held();
  const std::optional<LiveBox> live = engine().live_box();
  const engine::Move move{live ? live->box : problem.grid(),
                          live ? record_.problem.plane->corner - problem.plane->corner : Point{},
                          tile_converter(record_.problem, problem)};
  const engine::Handover::Place place = place_for(move, plan);
  std::vector<kernels::Kernels> kernels = kernels_for(plan);
  const engine::Handover handover(engine(), plan, move, place);
  const KeptLayers written(engine());
  const bool has_same_rules = problem.rule == record_.problem.rule && problem.replicas == record_.problem.replicas;

  earlier_step_seconds_ = step_seconds();
  earlier_device_times_ = device_times();
  earlier_skipped_updates_ += engine().skipped_updates();
  replace_engine(plan, std::move(kernels));
  if (live && live->plane.background != 0) engine().fill(live->plane.background);
  handover.give(engine());
  engine().set_generation(record_.generation);
  load_layers(setup_, record_.generation, std::nullopt, engine());
  written.restore(engine());
  for (Index z = 0; problem.replicas && z < problem.replica_count(); ++z) {
    if (record_.endings[z]) engine().hold(problem.replica_box(z));
  }
  if (has_same_rules) handover.tell_what_is_restless(engine());
  earlier_step_seconds_ += world_.max(moving.seconds()) - (record_.compile_seconds - compile_seconds);
}

std::vector<PhaseTimes> Run::device_times() {
  std::vector<PhaseTimes> all = engine().phase_times();
  for (std::size_t i = 0; i < earlier_device_times_.size(); ++i) {
    for (const auto phase : {&PhaseTimes::interior_seconds, &PhaseTimes::boundary_seconds, &PhaseTimes::packing_seconds,
                             &PhaseTimes::transfer_seconds, &PhaseTimes::waiting_seconds})
      all[i].*phase += earlier_device_times_[i].*phase;
    all[i].timed_rounds += earlier_device_times_[i].timed_rounds;
  }
  return all;
}

}  // namespace halocell::simulation
