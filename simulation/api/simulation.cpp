// Implements the public Simulation.
#include "io/record/record_json.hpp"
#include "simulation/api/added_observer.hpp"
#include "simulation/api/simulation_state.hpp"

namespace halocell::api {

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) { state_->owner = this; }

Simulation::Simulation(const Problem& problem, const Layout& layout) : Simulation(std::make_unique<State>(Context{})) {
  state_->start({problem, layout}, true);
}

Simulation::Simulation(const Problem& problem, const Layout& layout, const Communicator& communicator)
    : Simulation(std::make_unique<State>(Context{communicator})) {
  state_->start({problem, layout}, true);
}

Simulation Simulation::open(const RunSpec& spec, const Context& context, const Steering& steering) {
  Simulation simulation(std::make_unique<State>(context));
  simulation.state_->start(spec, steering.endless);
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
}

void Simulation::add(std::shared_ptr<Observer> observer, const Trigger& trigger) {
  State& state = *state_;
  state.guarded([&] {
    state.require(state.obstacle.empty(), state.obstacle);
    state.require(observer != nullptr, "the observer is null");
    const std::string name = observer->name();
    const auto [first, end] = state.observers.equal_range(name);
    const bool is_new = std::none_of(first, end, [&](const auto& entry) { return entry.second == observer.get(); });
    state.require(name.empty() || first == end || !is_new, "two observers have the name " + in_quotes(name));
    const Observer* added = observer.get();
    state.run->add(std::make_unique<AddedObserver>(*state.run, std::move(observer), trigger,
                                                   [&state]() -> Simulation& { return *state.owner; }),
                   is_new);
    state.observers.emplace(name, added);
  });
}

void Simulation::advance(std::int64_t generations) {
  if (generations < 0 || generations > kMaxGenerations - generation()) {
    throw InputError("a simulation cannot advance by {} generations, only forwards and up to generation 2^61",
                     generations);
  }
  state_->step([&] { state_->run->advance(generations); }, {});
}

bool Simulation::is_over() const {
  return state_->guarded([&] { return state_->run->is_over(); });
}

Record Simulation::finish() {
  Record record;
  state_->step([&] { record = published(state_->run->finish(), state_->run->outputs()); },
               "the simulation has finished");
  return record;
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
    const halocell::Problem& problem = state_->run->setup().problem;
    state_->require(replica >= 0 && replica < problem.replica_count(), fmt::format("there is no replica {}", replica));
    const std::vector<Observable> all = problem.replica(replica).rule->observables();
    const Histogram histogram =
        state_->run->engine().histogram(std::ranges::any_of(all, &Observable::needs_bonds))[replica];
    std::map<std::string, double> values;
    for (const Observable& each : all) values[each.name] = each.value(histogram);
    return values;
  });
}

void Simulation::save(const std::filesystem::path& path) {
  state_->guarded([&] { state_->save(path); });
}

}  // namespace halocell::api
