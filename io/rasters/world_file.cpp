#include "io/rasters/world_file.hpp"

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "io/tables/tables.hpp"

namespace halocell::io {

std::filesystem::path world_file_of(const std::filesystem::path& picture) {
  const std::string extension = picture.extension().string();
  return std::filesystem::path(picture).replace_extension(
      extension.size() < 3 ? ".wld" : std::string{'.', extension[1], extension.back(), 'w'});
}

std::optional<std::filesystem::path> find_world_file(const std::filesystem::path& picture) {
  using Path = std::filesystem::path;
  for (const Path& path : {world_file_of(picture), Path(picture) += "w", Path(picture).replace_extension(".wld")}) {
    if (std::error_code missing; path != picture && std::filesystem::is_regular_file(path, missing)) return path;
  }
  return std::nullopt;
}

// It gives the middle of the first pixel, and not its corner.
std::optional<Georeference> read_world_file(const std::filesystem::path& picture) {
  const std::optional<std::filesystem::path> path = find_world_file(picture);
  if (!path) return std::nullopt;
  const std::vector<double> n = read_numbers(*path, {6});
  return Georeference{{n[4] - (n[0] + n[2]) / 2, n[0], n[2], n[5] - (n[1] + n[3]) / 2, n[1], n[3]}};
}

void write_world_file(const std::filesystem::path& picture, const Georeference& georeference) {
  const auto& t = georeference.transform;
  write_file(world_file_of(picture), fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", t[1], t[4], t[2], t[5],
                                                 t[0] + (t[1] + t[2]) / 2, t[3] + (t[4] + t[5]) / 2));
}

}  // namespace halocell::io
