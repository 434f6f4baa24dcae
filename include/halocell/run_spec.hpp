// All that describes a run. A member means what the flag of its name means to `halocell run`, and has that flag's
// default.
#pragma once

#include <halocell/analyses.hpp>
#include <halocell/measurements.hpp>
#include <halocell/options.hpp>
#include <halocell/pictures.hpp>

#include <array>
#include <filesystem>
#include <map>

#pragma GCC visibility push(default)

namespace halocell::api {

struct Problem {
  /// A rule string, a name, or the path of a .rule or .hpp file.
  std::string rule = {};
  std::map<std::string, double> parameters = {};
  std::vector<std::filesystem::path> rule_dirs = {};
  /// As many sides as the rule has dimensions.
  std::vector<std::int64_t> size = {};
  /// "torus", "dead", "reflect", "fixed:1", "twist", "shift:5", "sphere", by axis as "torus,dead", or "unbounded".
  std::string boundary = {};
  /// With neither a soup nor an input, the cells start as a C++ rule's START makes them. Without that a run is refused,
  /// and a plain Simulation starts at 0.
  std::optional<double> soup = {};
  std::optional<std::filesystem::path> input = {};
  std::optional<std::uint64_t> seed = {};
  /// Of a run or a forecast. A plain Simulation chooses its layout for them, and may go further.
  std::int64_t steps = 1000;
  std::vector<std::int64_t> at = {};
  /// Each is NAME=LIST, like "seed=1..8" or "param.temperature=2.2,2.3".
  std::vector<std::string> replicas = {};
  /// Each is NAME=FILE, and a layer's may end in :VARIABLE.
  std::vector<std::string> layers = {};
  std::vector<std::string> tables = {};
  /// Each is NAME=N: that layer takes its file's next frame after every N generations.
  std::vector<std::string> layer_intervals = {};
  /// Each is NAME=VALUE, for the cells of that layer that have no data.
  std::vector<std::string> no_data = {};
  /// Each is NAME=G:V,G:V,... or a CSV file.
  std::vector<std::string> schedules = {};
  /// The sides of a box that the soup is confined to. Without a size, it lies on an empty plane.
  std::vector<std::int64_t> soup_box = {};
  /// Of that box: "C1", "C2", "C4", "D2_+", "D2_x", "D4_+", "D4_x" or "D8".
  std::string symmetry = {};
};

enum class Backend { kAuto, kCuda, kCpu, kReference };
enum class Transport { kAuto, kPeer, kMpi, kNccl };

/// Changes to a machine profile.
struct Assumptions {
  std::string network = {};
  std::optional<double> ports_per_node = {};
  /// Each is NAME=VALUE, as for --set.
  std::vector<std::string> constants = {};
};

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
  /// How long a rank may keep others waiting inside a call. 0 is for ever, as is the default unless a Launch started
  /// MPI.
  std::optional<double> stall_seconds = {};
  std::optional<int> slice_size = {};
  Transport transport = Transport::kAuto;
  bool mpi_device_buffers = false;
  bool graphs = true;
  /// Like "4,8,4,128".
  std::string kernel_shape = {};
  Assumptions assumptions = {};
  /// Move the cuts between blocks while it runs, where that saves time.
  bool balance = true;
  /// Leave out the parts of the grid that cannot change.
  bool skip = true;
};

/// One is written at the end, at a stop, and as often as asked.
struct Checkpoints {
  /// Empty for none.
  std::filesystem::path path = {};
  /// Of running, from the end of one to the start of the next.
  std::optional<double> every_seconds = {};
  /// Go on from the checkpoint if there is one. Without this, one that is there is refused.
  bool resume = false;
  /// The run stops in time for each: counted from Context::started, and as Unix time.
  std::optional<double> wall_seconds = {};
  std::optional<double> end_unix_seconds = {};
  /// As --last-checkpoint.
  bool at_end = true;

  explicit operator bool() const { return !path.empty(); }
};

/// The files and measurements that a run is asked for.
struct Outputs {
  /// The last generation, in the format of each one's extension.
  std::vector<std::filesystem::path> files = {};
  /// The part of the grid that they show: its corner, then its size. Without z, it goes through all slices.
  std::vector<std::int64_t> window = {};
  std::int64_t picture_size = 2048;
  std::string show = {};
  std::optional<std::array<double, 2>> colour_range = {};
  /// The name of such files along the way. Each gets its generation added.
  std::optional<std::filesystem::path> frames = {};
  std::optional<std::int64_t> frames_every = {};
  std::optional<std::filesystem::path> stats = {};
  std::optional<std::filesystem::path> plot = {};
  std::int64_t stats_every = 1;
  /// Unless it is 0, it takes the place of that.
  std::int64_t stats_per_decade = 0;
  /// Means are taken of the measurements after this many steps.
  std::optional<std::int64_t> burn_in = {};
  Stops stops = {};
  std::optional<std::filesystem::path> record = {};
  Checkpoints checkpoint = {};
  PictureStyle style = {};
  Estimates estimates = {};
  Analyses analyses = {};

  bool measures() const { return stats || burn_in || stops.any(); }
};

struct RunSpec {
  Problem problem = {};
  Layout layout = {};
  Outputs outputs = {};
  Flags given = {};
};

Options options_of(RunSpec& spec);

/// An object with a key for each flag: {"format_version": 1, "size": "64x64", "soup": 0.5, "output": ["end.png"]}.
std::string to_json(const RunSpec& spec);
RunSpec from_json(std::string_view json);

}  // namespace halocell::api

#pragma GCC visibility pop
