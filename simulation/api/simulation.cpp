// Implements the public Simulation.
#include <map>

#include "io/record/record_json.hpp"
#include "simulation/api/added_observer.hpp"
#include "simulation/api/run.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/window_values.hpp"

namespace halocell::api {
namespace {

/// What lies beyond the grid stays beyond it, without overflowing.
Box box_of(const Window& window, const Point& size) {
  const auto bounded = [](Index value) { return std::clamp<Index>(value, -1, kLongestSide + 1); };
  Box box;
  for (int axis = 0; axis < kAxes; ++axis) {
    box.low[axis] = bounded(window.corner[axis]);
    box.high[axis] = window.size[axis] == 0 ? size[axis] : box.low[axis] + bounded(window.size[axis]);
  }
  return box;
}

}  // namespace

struct Simulation::State final : Reporter {
  Simulation* owner = nullptr;
  Context context;
  Reporter& listener;
  std::vector<std::string> warnings;
  std::optional<simulation::Run> run;
  std::multimap<std::string, const Observer*> observers;
  /// Why it cannot advance or take an observer, if so.
  std::string_view obstacle;
  bool failed_alone = false;

  explicit State(const Context& given) : context(given), listener(or_silence(given.reporter)) {
    context.reporter = this;
  }

  void note(const std::string& text) override { listener.note(text); }
  void progress(Index done, Index total) override { listener.progress(done, total); }
  void warning(const std::string& text) override { listener.warning(warnings.emplace_back(text)); }

  const comm::World& world() const { return context.communicator.ranks().world; }

  template <class Work>
  auto guarded(const Work& work) {
    try {
      return translating_errors(world().size(), work);
    } catch (const Error& error) {
      failed_alone = failed_alone || !error.is_on_all_ranks();
      throw;
    } catch (...) {
      failed_alone = world().size() > 1;
      throw;
    }
  }

  /// For what every rank finds wrong.
  void require(bool holds, std::string_view fault) const {
    if (!holds) world().agree([&] { throw InputError("{}", fault); });
  }

  void start(const RunSpec& spec, bool plain) {
    guarded([&] {
      if (spec.layout.stall_seconds) world().set_stall_deadline(*spec.layout.stall_seconds);
      auto [setup, options] = prepare(spec, plain, context);
      options.may_be_saved = true;
      run.emplace(simulation::checked_setup(setup, options, world()), options, world(), *this);
    });
  }

  /// Does `work`, which calls observers. `after` is the obstacle that it leaves.
  void step(const std::function<void()>& work, std::string_view after) {
    guarded([&] {
      require(obstacle.empty(), obstacle);
      obstacle = "a simulation cannot advance, finish or take an observer from within an observer";
      try {
        work();
      } catch (...) {
        obstacle = "the simulation cannot go on after its error";
        throw;
      }
      obstacle = after;
    });
  }

  /// Of the grid, or of an unbounded pattern's live cells.
  Point size() {
    const std::optional<LiveBox> live = run->engine().live_box();
    return live ? live->box.size() : run->setup().problem.size;
  }

  void save(const std::filesystem::path& path) {
    const Outputs& own = run->outputs();
    const Outputs request{.files = {path}, .show = own.show, .colour_range = own.colour_range, .style = own.style};
    simulation::Setup setup = run->setup();
    if (run->outputs().checkpoint) setup.spared.push_back(run->outputs().checkpoint.path);
    simulation::check_outputs(request, setup, world());
    run->update_record();
    run->record().totals = run->engine().totals();
    run->record().live = run->engine().live_box();
    simulation::write_output(path, request, run->engine(), run->header());
  }

  simulation::FieldWindow window_of(const Window& window, const std::string& field, ValueType type) {
    return {field, {static_cast<FieldType::Kind>(type.kind), type.bytes}, box_of(window, size())};
  }
};

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) { state_->owner = this; }

Simulation::Simulation(const Problem& problem, const Layout& layout) : Simulation(std::make_unique<State>(Context{})) {
  state_->start({problem, layout}, true);
}

Simulation::Simulation(const Problem& problem, const Layout& layout, MPI_Comm communicator)
    : Simulation(std::make_unique<State>(Context{communicator})) {
  state_->start({problem, layout}, true);
}

Simulation Simulation::open(const RunSpec& spec, const Context& context) {
  Simulation simulation(std::make_unique<State>(context));
  simulation.state_->start(spec, false);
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

std::vector<std::byte> Simulation::read_bytes(const Window& window, const std::string& field, ValueType type) {
  return state_->guarded(
      [&] { return simulation::read_window(state_->run->engine(), state_->window_of(window, field, type)); });
}

void Simulation::write_bytes(const Window& window, const std::string& field, ValueType type,
                             std::span<const std::byte> bytes) {
  state_->guarded(
      [&] { simulation::write_window(state_->run->engine(), state_->window_of(window, field, type), bytes); });
}

void Simulation::save(const std::filesystem::path& path) {
  state_->guarded([&] { state_->save(path); });
}

}  // namespace halocell::api
