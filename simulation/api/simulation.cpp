#include "io/record/record_json.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/launch.hpp"
#include "simulation/outputs/output_checks.hpp"
#include "simulation/profiles.hpp"
#include "simulation/setup/placing.hpp"
#include "simulation/setup/start.hpp"
#include "simulation/tuning_store.hpp"
#include "simulation/window_values.hpp"

namespace halocell::api {

struct WarningList final : Reporter {
  std::vector<std::string> texts;

  void warning(const std::string& text) override { texts.push_back(text); }
};

namespace {

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

World world_of(MPI_Comm communicator) {
  if (!mpi_is_running())
    throw InputError("a simulation on a communicator needs MPI to be initialised, and not finalised");
  if (communicator == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  return World(communicator);
}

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

struct Simulation::State {
  World world;
  WarningList warnings;
  Setup setup;
  RunIdentity identity;
  RunOptions options;
  Devices devices;
  Record record;
  std::optional<halocell::Simulation> engine;

  /// On the grids that an unbounded pattern has outgrown.
  double earlier_step_seconds = 0;
  mutable bool failed_alone = false;

  explicit State(World ranks) : world(std::move(ranks)) {}

  template <class Work>
  auto guarded(const Work& work) const {
    try {
      return translating_errors(world.size(), work);
    } catch (const Error& error) {
      failed_alone = failed_alone || !error.is_on_all_ranks();
      throw;
    }
  }

  void start(const Problem& problem, const Layout& layout) {
    world.agree([&] {
      setup = setup_of(problem);
      if (const FieldRule* fields = as_field_rule(*setup.problem.rule)) fields->check_may_run();
      options.devices = devices_of(layout);
      options.layout = layout_of(layout, setup.problem);
      if (!layout.machine.empty()) options.machine = open_machine(layout.machine);
      if (world.is_root()) options.tuned_shapes = remembered_shapes(warnings);
    });
    world.set_stall_deadline(layout.stall_seconds);
    check_same_problem(setup, world);
    identity = identity_of(setup, world);
    devices = open_devices(options.devices, world, warnings);
    record = begin_record(setup);
    record.placement = placement_of(devices, options.devices, options.engine, world);
    make_engine();
    load_start(setup, *engine);
    engine->set_generation(record.generation = record.start_generation);
  }

  void make_engine() {
    const RunForecaster forecaster(options.machine, devices.front()->description(), world, warnings);
    const Plan plan = settle_plan(record, options, forecaster, devices, world);
    engine.emplace(plan, devices, compile_kernels(plan, devices, world, warnings, record), world, options.engine);
    record.device = plan.device();
  }

  /// Moves an unbounded pattern to a new grid, if it could reach the edge of this one in so many generations.
  void make_room(Index generations) {
    const std::optional<LiveBox> live = engine->live_box();
    halocell::Problem& problem = record.problem;
    if (!live ||
        (generations < kLongestSide && problem.grid().contains(live->box.grown(problem.reach(generations + 1)))))
      return;
    halocell::Problem larger = problem;
    larger.steps = std::max(generations, setup.problem.steps);
    Box room;
    world.agree([&] { room = room_to_grow(larger, Box::of_size(live->box.size())); });
    std::vector<Tile> tiles;
    for_each_band(Box::of_size(live->box.size()), problem.format(),
                  [&](const Box& band) { tiles.push_back(tile_on_every_rank(*engine, band).shifted(room.low * -1)); });
    larger.size = room.size();
    larger.plane->corner = live->plane.corner + room.low;
    problem = larger;
    earlier_step_seconds += engine->step_seconds();
    engine.reset();
    make_engine();
    if (live->plane.background != 0) engine->fill(live->plane.background);
    for (const Tile& tile : tiles) engine->write(tile);
    engine->set_generation(record.generation);
  }

  double step_seconds() const { return earlier_step_seconds + engine->step_seconds(); }

  /// Of the grid, or of an unbounded pattern's live cells.
  Point size() {
    const std::optional<LiveBox> live = engine->live_box();
    return live ? live->box.size() : setup.problem.size;
  }

  void save(const std::filesystem::path& path) {
    const OutputRequest request{.files = {path}};
    check_outputs(request, setup, world);
    // A line's picture is of this one generation.
    if (is_space_time(path, setup.problem)) return write_cells(path, request, *engine, record.generation);
    record.tally = engine->tally();
    record.live = engine->live_box();
    record.problem.steps = record.generation - record.start_generation;
    record.total_seconds = record.step_seconds = step_seconds();
    std::vector<std::string> errors;
    write_outputs(request, *engine, header_of(identity, record), errors);
    world.agree([&] {
      if (!errors.empty()) throw InputError("{}", errors.front());
    });
  }

  FieldWindow window_of(const Window& window, const std::string& field, ValueType type) {
    return {field, {static_cast<FieldType::Kind>(type.kind), type.bytes}, box_of(window, size())};
  }
};

Simulation::Simulation(const Problem& problem, const Layout& layout) : state_(std::make_unique<State>(World())) {
  state_->guarded([&] { state_->start(problem, layout); });
}

Simulation::Simulation(const Problem& problem, const Layout& layout, MPI_Comm communicator)
    : state_(std::make_unique<State>(translating_errors(1, [&] { return world_of(communicator); }))) {
  state_->guarded([&] { state_->start(problem, layout); });
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept {
  const Simulation replaced(std::move(*this));
  state_ = std::move(other.state_);
  return *this;
}

Simulation::~Simulation() {
  // Taking it down is collective, so it is left to the end of the process if the other ranks or MPI may be gone.
  if (state_ && state_->world.has_mpi() && (state_->failed_alone || !mpi_is_running())) std::ignore = state_.release();
}

void Simulation::advance(std::int64_t generations) {
  state_->guarded([&] {
    if (generations < 0 || generations > kMaxGenerations - generation()) {
      state_->world.agree([&] { throw InputError("a simulation cannot advance by {} generations", generations); });
    }
    state_->make_room(generations);
    state_->record.generation += state_->engine->advance(generations);
  });
}

std::vector<std::int64_t> Simulation::size() const {
  const Point size = state_->guarded([&] { return state_->size(); });
  return {size.begin(), size.begin() + state_->setup.problem.dimensions()};
}

std::int64_t Simulation::generation() const { return state_->record.generation; }

double Simulation::step_seconds() const {
  return state_->guarded([&] { return state_->step_seconds(); });
}

std::vector<std::string> Simulation::warnings() const { return state_->warnings.texts; }

std::int64_t Simulation::population() {
  return state_->guarded([&] { return state_->engine->population(); });
}

std::string Simulation::checksum() {
  return state_->guarded([&] { return format_checksum(state_->engine->tally().checksum); });
}

std::map<std::string, double> Simulation::observables() {
  return state_->guarded([&] {
    const std::vector<Observable> all = state_->setup.problem.rule->observables();
    const Histogram histogram = state_->engine->histogram(std::ranges::any_of(all, &Observable::needs_bonds)).front();
    std::map<std::string, double> values;
    for (const Observable& each : all) values[each.name] = each.value(histogram);
    return values;
  });
}

std::vector<std::byte> Simulation::read_bytes(const Window& window, const std::string& field, ValueType type) {
  return state_->guarded([&] { return read_window(*state_->engine, state_->window_of(window, field, type)); });
}

void Simulation::write_bytes(const Window& window, const std::string& field, ValueType type,
                             std::span<const std::byte> bytes) {
  state_->guarded([&] { write_window(*state_->engine, state_->window_of(window, field, type), bytes); });
}

void Simulation::save(const std::filesystem::path& path) {
  state_->guarded([&] { state_->save(path); });
}

}  // namespace halocell::api
