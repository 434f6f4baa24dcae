#include "simulation/outputs/output_request.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"

namespace halocell {

namespace fs = std::filesystem;

OutputFormat format_of(const fs::path& path) {
  using enum OutputFormat;
  const std::string extension = lower_case(path.extension().string());
  if (is_snapshot(path)) return kH5;
  if (extension == ".rle" || extension == ".rle3") return kRle;
  if (extension == ".npy") return kNpy;
  if (extension == ".png") return kPng;
  if (extension == ".xdmf" || extension == ".xmf") return kXdmf;
  throw InputError("cannot tell what to write to {}: an output's name must end in .rle, .npy, .png, .h5 or .xdmf",
                   path.string());
}

bool is_snapshot(const fs::path& path) { return lower_case(path.extension().string()) == ".h5"; }

bool writes_snapshots(const OutputRequest& request) {
  return request.checkpoint || std::ranges::any_of(request.files, is_snapshot);
}

Box window_of(const OutputRequest& request, const Problem& problem) {
  Box window = request.window.value_or(problem.grid());
  if (request.window_axes < kAxes) window.high[kZ] = problem.size[kZ];
  return window;
}

Index array_bytes(const Problem& problem, const Box& window) {
  return window.cells() * std::max(packed_cell_bytes(fields_of(*problem.rule)), 1);
}

Box pictured(const OutputRequest& request, const Problem& problem) {
  const Box window = window_of(request, problem);
  return window.slice(window.low[kZ] + window.extent(kZ) / 2);
}

Index frame_spacing(const OutputRequest& request, Index steps) {
  return request.frames ? request.frames_every.value_or(std::max<Index>(steps / 100, 1)) : 0;
}

fs::path frame_path(const fs::path& name, Index generation) {
  return fs::path(name).replace_filename(
      fmt::format("{}-{:08}{}", name.stem().string(), generation, name.extension().string()));
}

bool is_space_time(const fs::path& path, const Problem& problem) {
  return problem.dimensions() == 1 && format_of(path) == OutputFormat::kPng;
}

Index space_time_spacing(const OutputRequest& request, const Problem& problem, Index steps) {
  if (std::ranges::none_of(request.files, [&](const fs::path& path) { return is_space_time(path, problem); })) return 0;
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(steps / request.picture_side + 1)));
}

}  // namespace halocell
