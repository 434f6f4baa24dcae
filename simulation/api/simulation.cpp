// Implements the public Simulation.
#include "io/record/record_json.hpp"
#include "simulation/api/simulation_state.hpp"
#include "simulation/observers/measurements.hpp"

namespace halocell::api {

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) { state_->owner = this; }

Simulation::Simulation(const Problem& problem, const Layout& layout) : Simulation(std::make_unique<State>(Context{})) {
  state_->start({problem, layout}, {.endless = true});
}

Simulation::Simulation(const Problem& problem, const Layout& layout, const Communicator& communicator)
    : Simulation(std::make_unique<State>(Context{communicator})) {
  state_->start({problem, layout}, {.endless = true});
}

Simulation Simulation::open(const RunSpec& spec, const Context& context, const Steering& steering) {
  Simulation simulation(std::make_unique<State>(context));
  simulation.state_->start(spec, steering);
  return simulation;
}

Simulation::Simulation(Simulation&& other) noexcept : state_(std::move(other.state_)) {
  if (state_) state_->owner = this;
}

Simulation& Simulation::operator=(Simulation&& other) noexcept {
  const Simulation replaced(std::move(*this));
  state_ = std::move(other.state_);
  if (state_) state_->owner = this;
  return *this;
}

Simulation::~Simulation() {
  // Taking it down is collective, so it is left to the end of the process if the other ranks or MPI may be gone.
  if (state_ && state_->world().has_mpi() && (state_->failed_alone || !mpi_is_running()))
    std::ignore = state_.release();
  const GpuGuard guard;
  state_.reset();
}

void Simulation::add(std::shared_ptr<Observer> observer, const Trigger& trigger) {
  State& state = *state_;
  state.guarded([&] {
    state.require_unfinished(false);
    state.require(observer != nullptr, "the observer is null");
    const std::string name = in_users_code([&] { return observer->name(); });
    const bool is_new = std::ranges::count(state.observers, observer.get(), &AddedObserver::observer) == 0;
    const auto is_namesake = [&](const AddedObserver* other) {
      return in_users_code([&] { return other->observer()->name(); }) == name;
    };
    state.require(name.empty() || !is_new || std::ranges::none_of(state.observers, is_namesake),
                  "two observers have the name " + in_quotes(name));
    auto added = std::make_unique<AddedObserver>(*state.run, std::move(observer), trigger,
                                                 [&state]() -> Simulation& { return *state.owner; });
    AddedObserver* place = added.get();
    state.run->add(std::move(added), is_new);
    state.observers.push_back(place);
  });
}

void Simulation::remove(const Observer& observer) {
  state_->guarded([&] {
    std::vector<AddedObserver*>& all = state_->observers;
    state_->require(std::ranges::count(all, &observer, &AddedObserver::observer) > 0,
                    "the simulation has no such observer");
    for (AddedObserver* each : all) {
      if (each->observer() == &observer) each->retire();
    }
    std::erase_if(all, std::mem_fn(&AddedObserver::is_retired));
  });
}

void Simulation::advance(std::int64_t generations) {
  if (generations < 0 || generations > kMaxGenerations - generation()) {
    throw InputError("a simulation cannot advance by {} generations, only forwards and up to generation 2^61",
                     generations);
  }
  state_->guarded([&] {
    state_->require_unfinished(false);
    state_->run->advance(generations);
  });
}

bool Simulation::is_over() const {
  return state_->guarded([&] { return state_->run->is_over(); });
}

Record Simulation::finish() {
  return state_->guarded([&] {
    state_->require_unfinished(false);
    return published(state_->run->finish(), state_->run->outputs());
  });
}

void Simulation::checkpoint() {
  state_->guarded([&] {
    state_->require_unfinished(true);
    state_->require(
        static_cast<bool>(state_->run->outputs().checkpoint),
        "the simulation has no checkpoint file: open it with one, or save an .h5 and take that as an input");
    state_->run->checkpoint();
  });
}

std::map<std::string, double> Simulation::parameters(std::int64_t replica) const {
  return state_->guarded([&] {
    state_->require_replica(replica);
    const halocell::Problem& problem = state_->run->record().problem;
    return by_name(problem.as_scheduled(problem.replica(replica).rule->parameters(), generation()));
  });
}

void Simulation::set_parameters(const std::map<std::string, double>& values, std::optional<std::int64_t> replica) {
  if (replica) state_->guarded([&] { state_->require_replica(*replica); });
  const std::vector<std::optional<Ending>>& endings = state_->run->record().endings;
  const bool spares_ended = std::ranges::count(endings, false, &std::optional<Ending>::has_value) > 0;
  std::vector<std::map<std::string, double>> all(endings.size());
  for (Index z = 0; z < std::ssize(all); ++z) {
    if (replica ? z == *replica : !endings[z] || !spares_ended) all[z] = values;
  }
  set_replica_parameters(all);
}

void Simulation::set_replica_parameters(const std::vector<std::map<std::string, double>>& values) {
  state_->guarded([&] {
    state_->require_unfinished(true);
    const Index count = state_->run->record().problem.replica_count();
    if (std::ssize(values) != count)
      state_->require(false, fmt::format("the run has {}, and not {}", counted(count, "replica"), values.size()));
    std::vector<Parameters> all(count);
    for (Index z = 0; z < count; ++z) {
      for (const auto& [name, value] : values[z]) all[z].push_back({name, value});
    }
    state_->run->set_parameters(all);
  });
}

Description Simulation::description() const {
  simulation::Run& run = *state_->run;
  const halocell::Record& record = run.record();
  const halocell::Problem& problem = record.problem;
  std::vector<std::string> scheduled(problem.schedules.size());
  std::ranges::transform(problem.schedules, scheduled.begin(), &Schedule::parameter);
  return {.rule = problem.rule->name(),
          .boundary = problem.boundary_name(),
          .dimensions = problem.dimensions(),
          .replicas = problem.replicas ? problem.replica_count() : 0,
          .scheduled = std::move(scheduled),
          .first_generation = run.first_generation(),
          .last_generation = run.is_endless() ? std::nullopt : std::optional(run.first_generation() + run.steps()),
          .backend = std::string(name_of(record.device.kind)),
          .device = record.device.name,
          .kernel = record.kernel,
          .ranks = record.placement.ranks,
          .devices = record.placement.devices(),
          .split = problem.along_axes(record.split),
          .halo_depth = record.halo_depth,
          .bytes_per_device = record.bytes_per_device,
          .stopped_by = record.stopped_by};
}

const Communicator& Simulation::communicator() const { return state_->context.communicator; }

std::vector<std::int64_t> Simulation::size() const {
  return state_->guarded([&] {
    const halocell::Problem& problem = state_->run->setup().problem;
    return problem.along_axes(state_->size(), problem.replica_depth());
  });
}

std::int64_t Simulation::generation() const { return state_->run->record().generation; }

double Simulation::step_seconds() const {
  return state_->guarded([&] { return state_->run->step_seconds(); });
}

std::vector<std::string> Simulation::warnings() const { return state_->warnings; }

std::int64_t Simulation::population() {
  return state_->guarded([&] { return state_->run->engine().population(); });
}

std::string Simulation::checksum() {
  return state_->guarded([&] { return io::format_checksum(state_->run->engine().totals().checksum); });
}

std::map<std::string, double> Simulation::observables(std::int64_t replica) {
  return state_->guarded([&] {
    state_->require_replica(replica);
    return by_name(state_->run->measurements().observables(replica));
  });
}

Record Simulation::record() {
  return state_->guarded([&] { return published(state_->run->record_so_far(), state_->run->outputs()); });
}

std::vector<Column> Simulation::statistics(std::int64_t first_row) {
  return state_->guarded([&] {
    const std::optional<simulation::StatsTable>& table = state_->run->measurements().table();
    state_->require(table.has_value(), "the simulation was not opened to keep statistics");
    state_->require(first_row >= 0, "rows of statistics are numbered from 0");
    return table->columns(std::min(first_row, table->rows()));
  });
}

void Simulation::save(const std::filesystem::path& path) {
  const Outputs& own = state_->run->outputs();
  save(path,
       {.picture_size = own.picture_size, .show = own.show, .colour_range = own.colour_range, .style = own.style});
}

void Simulation::save(const std::filesystem::path& path, const View& view) {
  state_->guarded([&] {
    simulation::Run& run = *state_->run;
    Outputs request = checked_outputs(view, run.world());
    request.files = {path};
    simulation::Setup setup = run.setup();
    if (run.outputs().checkpoint) setup.spared.push_back(run.outputs().checkpoint.path);
    simulation::check_outputs(request, setup, run.world());
    run.update_record();
    run.record().totals = run.engine().totals();
    run.record().live = run.engine().live_box();
    simulation::write_output(path, request, run.engine(), run.header());
  });
}

}  // namespace halocell::api
