// halocell as a library: <halocell/halocell.hpp>, and the CMake target halocell::halocell. It needs only C++20 and MPI.
// A member means what the flag of its name means to `halocell run`, and what is left empty has that flag's default.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

std::string version();

/// All that the library throws.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, bool bad_input, bool on_all_ranks)
      : std::runtime_error(message), bad_input_(bad_input), on_all_ranks_(on_all_ranks) {}

  /// Or else the machine or a library failed.
  bool is_bad_input() const { return bad_input_; }
  /// If not, the others may be waiting for this rank, and the caller should abort the communicator.
  bool is_on_all_ranks() const { return on_all_ranks_; }

 private:
  bool bad_input_;
  bool on_all_ranks_;
};

struct Problem {
  /// A rule string, a name, or the path of a .rule or .hpp file.
  std::string rule = {};
  std::map<std::string, double> parameters = {};
  std::vector<std::filesystem::path> rule_dirs = {};
  /// As many sides as the rule has dimensions.
  std::vector<std::int64_t> size = {};
  /// "torus", "dead", by axis as "torus,dead", or "unbounded".
  std::string boundary = {};
  /// With neither a soup nor an input, the cells start as a C++ rule's START makes them, or else at 0.
  std::optional<double> soup = {};
  std::optional<std::filesystem::path> input = {};
  std::optional<std::uint64_t> seed = {};
  /// What a forecast is of, and what the layout and an unbounded pattern's grid are chosen for. It limits no run.
  std::int64_t steps = 1000;
};

enum class Backend { kAuto, kCuda, kCpu, kReference };

/// Nothing here changes a cell.
struct Layout {
  Backend backend = Backend::kAuto;
  std::optional<int> threads = {};
  /// The ordinals of this rank's GPUs. An empty list means all, and no list one for each rank.
  std::optional<std::vector<int>> gpus = {};
  int slices = 1;
  std::vector<std::int64_t> split = {};
  std::optional<std::int64_t> halo_depth = {};
  std::optional<bool> overlap = {};
  /// A profile's file or a preset's name, by which the model chooses what is left open.
  std::string machine = {};
  /// How long a rank may keep others waiting inside a call. 0 is for ever.
  double stall_seconds = 0;
};

/// Along x, y and z. For an unbounded pattern, the box of its live cells takes the place of the grid.
struct Window {
  std::array<std::int64_t, 3> corner = {};
  /// 0 reaches to the grid's end.
  std::array<std::int64_t, 3> size = {};
};

/// A grid on its devices. Every rank must make each call, with the same arguments, and gets the same answer.
class Simulation {
 public:
  /// In this process alone, which need not have started MPI.
  explicit Simulation(const Problem& problem, const Layout& layout = {});
  /// It works on duplicates of the communicator, which the caller may go on using, or free. It must be destroyed
  /// before MPI is finalised, and be called from the thread that may call MPI.
  Simulation(const Problem& problem, const Layout& layout, MPI_Comm communicator);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// After an error here, the simulation can only be destroyed.
  void advance(std::int64_t generations);

  /// Of the grid, or of an unbounded pattern's live cells.
  std::vector<std::int64_t> size() const;
  std::int64_t generation() const;
  /// In advance() so far, on the slowest rank.
  double step_seconds() const;
  /// What the program would have printed as warnings.
  std::vector<std::string> warnings() const;

  std::int64_t population();
  /// As in a record.
  std::string checksum();
  std::map<std::string, double> observables();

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

 private:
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
  std::unique_ptr<State> state_;
};

struct Allocation {
  std::int64_t nodes = 1;
  /// These two default to a whole node of the profile.
  std::optional<std::int64_t> ranks_per_node = {};
  std::optional<std::int64_t> gpus_per_node = {};
};

/// The members are the JSON keys of `halocell predict`.
struct Forecast {
  double step_seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;
  double total_seconds = 0;
  double efficiency = 0;
  double gpu_hours = 0;
  double node_hours = 0;
  std::int64_t bytes_per_device = 0;
  bool fits = false;
  std::string bottleneck;
  std::vector<std::string> unmeasured;
  /// The one that was given, with its split, halo depth and overlap settled.
  Layout layout;
};

/// For the machine that the layout names. It needs no GPU and no MPI, and runs no code of a C++ rule's.
Forecast forecast(const Problem& problem, const Layout& layout, const Allocation& allocation = {});

}  // namespace halocell::api

#pragma GCC visibility pop
