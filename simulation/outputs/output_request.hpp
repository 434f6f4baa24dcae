// What follows from the files and measurements that a run is asked for.
#pragma once

#include <halocell/simulation.hpp>

#include <filesystem>

#include "compiler/ir/field_program.hpp"
#include "plan/problem.hpp"

namespace halocell::simulation {

inline constexpr Index kLongestPictureSide = 4096;
inline constexpr Index kLongestEnlargedSide = 8192;
inline constexpr Index kLongestPeriod = 1024;
inline constexpr Index kMaxPerDecade = 1000;
inline constexpr Index kMaxFrames = 1'000'000;

using api::Checkpoints;
using api::Outputs;
using api::Stops;
using api::Trigger;

/// When measurements are due.
Trigger stats_trigger(const Outputs& request);

/// All the names of files that it has, but for the checkpoint.
std::vector<std::filesystem::path*> written_files(Outputs& request);

/// Whether any file that it writes is an .h5.
bool writes_snapshots(const Outputs& request);

Box window_of(const Outputs& request, const Problem& problem);
/// The window's middle slice, in the replica that is shown.
Box pictured(const Outputs& request, const Problem& problem);
/// How many times a picture with this longest side is enlarged.
Index enlargement(const Outputs& request, Index longest_side, bool is_film);
bool has_world_file(const std::filesystem::path& path, const Problem& problem);

/// Among its files and frames.
std::vector<std::filesystem::path> films_of(const Outputs& request);
/// Where a run with a checkpoint keeps its film's frames.
std::filesystem::path reel_path(const Outputs& request);

/// Of the values in an .npy file of this window.
Index array_bytes(const Problem& problem, const Box& window);

/// For a run of this many steps in all. 0 if there are neither frames nor a film.
Index frame_spacing(const Outputs& request, Index steps);
/// How many times the cells are looked at for one of request.files.
Index looks_for(const std::filesystem::path& path, const Outputs& request, const Problem& problem);
/// For forecasts: the pixels of a plain PNG that take as long as one look for this picture or film.
Index priced_pixels(const std::filesystem::path& path, const Outputs& request, const Problem& problem);
/// For run.png and generation 100, run-00000100.png.
std::filesystem::path frame_path(const std::filesystem::path& name, Index generation);

/// Whether this output is a row for each of many generations.
bool is_space_time(const std::filesystem::path& path, const Problem& problem);
/// The steps between its rows, or 0 if there is no such output. It is a power of two, so that the rows of a longer run
/// are among those of a shorter one.
Index space_time_spacing(const Outputs& request, const Problem& problem, Index steps);

}  // namespace halocell::simulation
