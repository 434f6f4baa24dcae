// Runs a problem: all at once, or a piece at a time with access to its cells.
#pragma once

#include <halocell/context.hpp>
#include <halocell/run_spec.hpp>

#include <cstring>
#include <span>
#include <type_traits>
#include <variant>

#pragma GCC visibility push(default)

namespace halocell::api {

/// Along x, y and z, where z also counts replicas. For an unbounded pattern, the box of its live cells takes the place
/// of the grid.
struct Window {
  std::array<std::int64_t, 3> corner = {};
  /// 0 reaches to the grid's end.
  std::array<std::int64_t, 3> size = {};
};

/// When an observer is called. Steps count from the run's start, so that a resume changes nothing.
class Trigger {
 public:
  static constexpr std::int64_t kNever = std::int64_t{1} << 62;

  /// At step 0, and after every so many.
  static Trigger every(std::int64_t steps);
  /// At step 0, and at 10^(k / count), rounded, for k from 0 on.
  static Trigger per_decade(std::int64_t count);
  /// About that often, at the same step on every rank.
  static Trigger every_seconds(double seconds);
  /// In Simulation::finish(), unless the run has stopped at a checkpoint.
  static Trigger at_end() { return {}; }

  /// The first of its steps that is later than this one. Only the first two kinds have any.
  std::int64_t after(std::int64_t step) const;
  bool has(std::int64_t step) const { return after(step - 1) == step; }
  std::optional<double> seconds() const { return seconds_; }

 private:
  std::int64_t every_ = 0;
  std::int64_t per_decade_ = 0;
  std::optional<double> seconds_;
};

class Simulation;

/// Looks at a simulation as it runs. It is called on every rank, and must make the same calls on all. What one rank
/// alone does and may fail at belongs in communicator().on_root(), which tells the others.
class Observer {
 public:
  virtual ~Observer() = default;

  /// It may measure, read, write, save and set parameters, but not advance.
  virtual void observe(Simulation& simulation) = 0;
  /// Asked after observe() and restore(). If it holds on any rank, the run is over.
  virtual bool ends_run() const { return false; }

  /// Checkpoints keep its state() under this name, unless that is empty.
  virtual std::string name() const { return {}; }
  virtual std::string state() const { return {}; }
  /// Called when it is added to a resumed run. `state` is empty if the checkpoint has none.
  virtual void restore(const std::string& /*state*/) {}
};

struct Mean {
  double mean = 0;
  /// Empty where the run cannot give one that holds. The record's JSON says why.
  std::optional<double> error;
};

/// What one replica came to, or a run on its own.
struct Result {
  std::uint64_t seed = 0;
  std::map<std::string, double> parameters;
  std::int64_t population = 0;
  std::string checksum;
  std::map<std::string, double> observables;
  std::map<std::string, Mean> means;
  /// The generation at which it met one of the Stops.
  std::optional<std::int64_t> ended_at;
  /// Which: "extinction", "period", or a condition like "population <= 10".
  std::string ended_by;
  /// Its own density or file, where replicas differ in those.
  std::optional<double> soup;
  std::string input;
};

/// Replicas that differ in their seeds alone, taken together.
struct Pool {
  std::vector<std::int64_t> replicas;
  std::map<std::string, Mean> means;
};

/// The members are keys of its JSON, which has more. Times are this attempt's.
struct Record : Report {
  std::int64_t start_generation = 0;
  std::int64_t generation = 0;
  std::int64_t population = 0;
  std::string checksum;
  std::string backend;
  double step_seconds = 0;
  double total_seconds = 0;
  double cell_updates_per_second = 0;
  /// Why it stopped early at a checkpoint, with no outputs: a signal's name, or "time limit".
  std::optional<std::string> stopped_by;
  /// Over 0 after that, or where a stop or an observer has ended it.
  std::int64_t steps_left = 0;
  std::vector<Result> results;
  std::vector<Pool> pooled;
  /// Of the updates that the rate counts, those that were not skipped.
  double computed_share = 1;
};

/// One of a file of statistics.
struct Column {
  std::string name;
  /// Counts, seeds, real numbers, or the names of input files.
  std::variant<std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<double>, std::vector<std::string>>
      values;
};

/// What a simulation is, and what it runs on. The words are a record's.
struct Description {
  std::string rule;
  std::string boundary;
  int dimensions = 2;
  /// 0 for a run on its own.
  std::int64_t replicas = 0;
  /// The parameters that follow a schedule.
  std::vector<std::string> scheduled;
  /// The generation at which its steps began, and at which they end unless it is endless.
  std::int64_t first_generation = 0;
  std::optional<std::int64_t> last_generation;
  std::string backend;
  std::string device;
  std::string kernel;
  std::int64_t ranks = 1;
  std::int64_t devices = 1;
  std::vector<std::int64_t> split;
  std::int64_t halo_depth = 1;
  std::int64_t bytes_per_device = 0;
  /// As in a Record.
  std::optional<std::string> stopped_by;
};

/// How a Simulation differs from a run() of its spec.
struct Steering {
  /// It goes on for as long as it is advanced, and finish() ends it where it stands. Its steps only guide the choice of
  /// a layout, and the default spacing of frames.
  bool endless = false;
  /// It takes statistics as often as its outputs say, with or without a file, and keeps them for statistics().
  bool keeps_statistics = false;
  /// If not, or if it is endless, the cells are 0 where the spec gives no start.
  bool needs_start = true;
};

/// As `halocell run`. Whatever is wrong with the spec is found before the first generation. If it is interrupted and
/// has checkpoints, it writes one before it throws.
Record run(const RunSpec& spec, const Context& context = {});

/// A grid on its devices. Every rank must make each call, with the same arguments, and gets the same answer.
class Simulation {
 public:
  /// In this process alone, which need not have started MPI.
  explicit Simulation(const Problem& problem, const Layout& layout = {});
  /// It works on duplicates of the communicator, which the caller may go on using, or free. It must be destroyed
  /// before MPI is finalised, and be called from the thread that may call MPI.
  Simulation(const Problem& problem, const Layout& layout, const Communicator& communicator);
  /// A run() to take a piece at a time, with its statistics, frames and checkpoints. The context's reporter must
  /// outlive it.
  static Simulation open(const RunSpec& spec, const Context& context = {}, const Steering& steering = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Observers that are due at one step are called in the order of adding, and before its statistics are taken.
  void add(std::shared_ptr<Observer> observer, const Trigger& trigger);
  /// With all of its triggers. An observer may remove itself or another.
  void remove(const Observer& observer);

  /// Calls the observers that fall due, and ends early if the run is over. An endless one's progress is of this call.
  /// It can go on after Interrupted, and in one process after what an observer throws. After any other error in the
  /// steps it cannot.
  void advance(std::int64_t generations);
  /// Whether it has done its steps, met a stop, or stopped at a checkpoint.
  bool is_over() const;
  /// Does what is left of an open() run's steps, and writes its outputs. It cannot advance after this.
  Record finish();
  /// Writes the checkpoint that its outputs name: now, or from an observer once all have seen this step.
  void checkpoint();

  /// Those that the next step will use, a schedule's too.
  std::map<std::string, double> parameters(std::int64_t replica = 0) const;
  /// From the next step on, in one replica or in all. All leaves out those that have ended. If any value is refused,
  /// none changes. The means of a replica that changes start again, after a burn-in from here.
  void set_parameters(const std::map<std::string, double>& values, std::optional<std::int64_t> replica = {});
  /// The same, with values for each replica.
  void set_replica_parameters(const std::vector<std::map<std::string, double>>& values);

  Description description() const;
  const Communicator& communicator() const;
  /// Of the grid, or of an unbounded pattern's live cells. A count of replicas comes last.
  std::vector<std::int64_t> size() const;
  std::int64_t generation() const;
  /// In advance() so far, on the slowest rank.
  double step_seconds() const;
  /// What the program would have printed as warnings.
  std::vector<std::string> warnings() const;

  std::int64_t population();
  /// As in a record.
  std::string checksum();
  /// The rule's, and the derived quantities that need no means.
  std::map<std::string, double> observables(std::int64_t replica = 0);
  /// What finish() would give if the run ended here: each replica's population, checksum, observables and means.
  Record record();
  /// The rows that Steering::keeps_statistics has kept, from this one on, with those of earlier attempts.
  std::vector<Column> statistics(std::int64_t first_row = 0);
  /// As --output draws one.
  Picture picture(const View& view = {});

  /// Up to 1 GiB of a field's values, in reading order, with an array's elements side by side. Value must be the
  /// field's type; states and bools are std::uint8_t.
  template <class Value = std::uint8_t>
  std::vector<Value> read(const Window& window = {}, const std::string& field = "state") {
    const std::vector<std::byte> bytes = read_bytes(window, field, type_of<Value>());
    std::vector<Value> values(bytes.size() / sizeof(Value));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  template <class Value = std::uint8_t>
  void write(const Window& window, const std::vector<Value>& values, const std::string& field = "state") {
    write_bytes(window, field, type_of<Value>(), std::as_bytes(std::span(values)));
  }

  /// As --output does, by the extension. An .h5 serves as the input of a run that goes on from here.
  void save(const std::filesystem::path& path);
  /// The same, with this in place of the window and the style of its own outputs.
  void save(const std::filesystem::path& path, const View& view);

 private:
  friend class Arrays;
  friend class Film;

  struct ValueType {
    /// As NumPy has them.
    char kind;
    int bytes;
  };
  template <class Value>
  static constexpr ValueType type_of() {
    static_assert(std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>);
    return {std::is_floating_point_v<Value> ? 'f' : std::is_signed_v<Value> ? 'i' : 'u', sizeof(Value)};
  }
  std::vector<std::byte> read_bytes(const Window& window, const std::string& field, ValueType type);
  void write_bytes(const Window& window, const std::string& field, ValueType type, std::span<const std::byte> bytes);

  struct State;
  explicit Simulation(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace halocell::api

#pragma GCC visibility pop
