#include "simulation/outputs/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/images/png.hpp"
#include "io/patterns/macrocell.hpp"
#include "io/patterns/rle.hpp"
#include "io/rasters/tiff_output.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

void check_rle_name(const fs::path& path, const Problem& problem) {
  const char* wanted = problem.dimensions() == 3 ? ".rle3" : ".rle";
  if (extension_of(path) == wanted) return;
  throw InputError("{} cannot hold a {} pattern: its name must end in {}", path.string(),
                   dimensional(problem.dimensions()), wanted);
}

void check_is_flat(const fs::path& path, const Problem& problem) {
  if (problem.dimensions() == 3)
    throw InputError("{} cannot hold a three-dimensional pattern: write it to .rle3", path.string());
}

void check_xdmf_name(const fs::path& path, const Problem& /*problem*/) {
  if (path.filename().string().find(':') == std::string::npos) return;
  throw InputError("{}: XDMF cannot refer to a file that has a colon in its name", path.string());
}

const std::vector<OutputFormat>& output_formats() {
  static const std::vector<OutputFormat> formats{
      {.extensions = {".rle", ".rle3"}, .write = io::write_rle, .is_run_length = true, .check = check_rle_name},
      {.extensions = {".mc"}, .write = io::write_macrocell, .is_run_length = true, .check = check_is_flat},
      {.extensions = {".npy"},
       .write = io::write_npy,
       .holds_fields = true,
       .holds_replicas = true,
       .bytes = array_bytes},
      {.extensions = {".tif", ".tiff"},
       .write = io::write_tiff,
       .holds_fields = true,
       .holds_replicas = true,
       .check = io::check_tiff},
      {.extensions = {".png"}, .write_picture = io::write_png, .holds_fields = true},
      {.extensions = {".gif"}, .write_film = io::write_gif, .check_film = io::check_gif, .holds_fields = true},
      {.extensions = {".mp4"}, .write_film = io::write_mp4, .check_film = io::check_mp4, .holds_fields = true},
      {.extensions = {".h5"}, .holds_fields = true, .holds_replicas = true},
      {.extensions = {".xdmf", ".xmf"},
       .write = io::write_xdmf_data,
       .holds_fields = true,
       .holds_replicas = true,
       .check = check_xdmf_name,
       .bytes = io::xdmf_data_bytes,
       .data_path = io::xdmf_data_path,
       .write_list = io::write_xdmf},
  };
  return formats;
}

const OutputFormat* find_format(const fs::path& path) {
  for (const OutputFormat& format : output_formats()) {
    if (std::ranges::count(format.extensions, extension_of(path)) > 0) return &format;
  }
  return nullptr;
}

}  // namespace

const OutputFormat& format_of(const fs::path& path) {
  if (const OutputFormat* format = find_format(path)) return *format;
  throw InputError("cannot tell what to write to {}: an output's name must end in {}", path.string(),
                   output_extensions());
}

bool is_snapshot(const fs::path& path) { return extension_of(path) == ".h5"; }

bool is_film(const fs::path& path) {
  const OutputFormat* format = find_format(path);
  return format != nullptr && format->is_film();
}

fs::path data_path_of(const fs::path& path) {
  const OutputFormat& format = format_of(path);
  return format.data_path != nullptr ? format.data_path(path) : path;
}

std::string output_extensions(bool OutputFormat::*holds) {
  std::vector<std::string_view> names;
  for (const OutputFormat& format : output_formats()) {
    if (holds == nullptr || format.*holds) names.push_back(format.extensions.front());
  }
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace halocell::simulation
