// The files and measurements that a run is asked for.
#pragma once

#include <filesystem>

#include "compiler/ir/field_program.hpp"
#include "plan/problem.hpp"
#include "simulation/checkpoint/checkpoint_request.hpp"
#include "simulation/observers/schedule.hpp"

namespace halocell {

inline constexpr Index kLongestPictureSide = 4096;
inline constexpr Index kLongestPeriod = 1024;
inline constexpr Index kMaxFrames = 1'000'000;

/// What ends a run, or one replica, before its last step. Both are looked for from the steps of the schedule.
struct Stops {
  bool on_extinction = false;
  /// 0 for none.
  Index longest_period = 0;

  bool any() const { return on_extinction || longest_period > 0; }
  friend bool operator==(const Stops&, const Stops&) = default;
};

struct OutputRequest {
  /// The last generation, as .rle, .npy, .png, .h5 or .xdmf.
  std::vector<std::filesystem::path> files;
  /// The part of the grid that `files` show. An .h5 always holds the whole.
  std::optional<Box> window;
  /// The axes that `window` names. Without z, it goes through all slices.
  int window_axes = kAxes;
  /// A picture shows the window's middle slice, scaled down to at most this many pixels a side.
  Index picture_side = 2048;
  /// For a C++ rule: the observable or field that a picture shows, and the values at the ends of its colours.
  std::optional<std::string> shown;
  std::optional<ValueRange> colour_range;

  /// The name of files like `files`, but not .h5, along the way. Each gets its generation added.
  std::optional<std::filesystem::path> frames;
  /// Without it, a hundredth of the steps.
  std::optional<Index> frames_every;

  std::optional<std::filesystem::path> stats;
  /// An .svg of `stats`.
  std::optional<std::filesystem::path> plot;
  Index stats_every = 1;
  /// Unless it is 0, this makes the schedule logarithmic.
  Index stats_per_decade = 0;
  /// Means are taken of the measurements after this many steps.
  std::optional<Index> burn_in;
  Stops stops;

  std::optional<std::filesystem::path> record;
  std::optional<CheckpointRequest> checkpoint;
  /// Files that the caller has read, which nothing may replace.
  std::vector<std::filesystem::path> spared;

  Schedule schedule() const { return {stats_every, stats_per_decade}; }
  bool measures() const { return stats || burn_in || stops.any(); }
};

enum class OutputFormat { kRle, kNpy, kPng, kH5, kXdmf };

/// By its extension. Throws InputError for one of no known format.
OutputFormat format_of(const std::filesystem::path& path);
bool is_snapshot(const std::filesystem::path& path);
/// Whether any file that it writes is an .h5.
bool writes_snapshots(const OutputRequest& request);

Box window_of(const OutputRequest& request, const Problem& problem);
/// The window's middle slice.
Box pictured(const OutputRequest& request, const Problem& problem);

/// Of the values in an .npy file of this window.
Index array_bytes(const Problem& problem, const Box& window);

/// For a run of this many steps in all. 0 if there are no frames.
Index frame_spacing(const OutputRequest& request, Index steps);
/// For run.png and generation 100, run-00000100.png.
std::filesystem::path frame_path(const std::filesystem::path& name, Index generation);

/// Whether this output is a row for each of many generations.
bool is_space_time(const std::filesystem::path& path, const Problem& problem);
/// The steps between its rows, or 0 if there is no such output. It is a power of two, so that the rows of a longer run
/// are among those of a shorter one.
Index space_time_spacing(const OutputRequest& request, const Problem& problem, Index steps);

}  // namespace halocell
