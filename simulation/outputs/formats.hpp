// The formats that cells are written in. formats.cpp has the table.
#pragma once

#include <filesystem>

#include "io/arrays/xdmf.hpp"
#include "io/images/film.hpp"
#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell::simulation {

/// A writer runs on the first rank, and throws InputError. The one format that has none is the checkpoint's.
struct OutputFormat {
  /// In lower case, with the usual one first.
  std::vector<std::string_view> extensions;
  /// It asks `source` for the window's cells, a band at a time.
  void (*write)(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
                const TileSource& source) = nullptr;
  /// For a picture, in place of that.
  void (*write_picture)(const std::filesystem::path& path, const io::Picture& picture) = nullptr;
  /// For a film, in place of either. Its check is made before the run, on the machine that will write it.
  void (*write_film)(const std::filesystem::path& path, const io::Film& film) = nullptr;
  void (*check_film)(const std::filesystem::path& path, double frame_rate) = nullptr;

  /// Set it only if the writer reads a C++ rule's fields, by plan/field_tile.hpp. Tile::at() is for states.
  bool holds_fields = false;
  /// Replicas are the layers of the window along z.
  bool holds_replicas = false;
  /// For forecasts: it is a pattern's text, and so costs what an RLE does. If not, it costs what an array does.
  bool is_run_length = false;
  /// Throws InputError, before the run, for whatever else it cannot hold.
  void (*check)(const std::filesystem::path& path, const Problem& problem) = nullptr;
  /// The room that it needs on the disk, where that is known before the run.
  Index (*bytes)(const Problem& problem, const Box& window) = nullptr;

  /// For a format whose file only lists its data: the HDF5 file that write() is then given, and the writer of the list.
  std::filesystem::path (*data_path)(const std::filesystem::path& path) = nullptr;
  void (*write_list)(const std::filesystem::path& path, const Problem& problem, const Box& window,
                     const std::vector<io::XdmfSnapshot>& data) = nullptr;

  bool is_film() const { return write_film != nullptr; }
  /// Still or moving.
  bool is_picture() const { return write_picture != nullptr || is_film(); }
};

/// By its extension. Throws InputError for one of no known format.
const OutputFormat& format_of(const std::filesystem::path& path);
/// Whether it is named as a checkpoint.
bool is_snapshot(const std::filesystem::path& path);
/// False for a name of no known format.
bool is_film(const std::filesystem::path& path);
/// The file that holds its cells.
std::filesystem::path data_path_of(const std::filesystem::path& path);

/// ".rle, .npy or .png": of all formats, or of those for which `holds` is set.
std::string output_extensions(bool OutputFormat::*holds = nullptr);

}  // namespace halocell::simulation
