#include "simulation/tuning_store.hpp"

#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_text.hpp"
#include "kernels/common/cache.hpp"
#include "model/machine_json.hpp"

namespace halocell {

namespace fs = std::filesystem;

TunedShapes remembered_shapes(Reporter& reporter) {
  TunedShapes shapes;
  const KernelCache cache;
  if (cache.problem()) return shapes;
  std::error_code missing;
  for (const fs::path& path : fs::directory_iterator(cache.folder() / "tuned", missing)) {
    if (path.extension() != ".json") continue;
    try {
      shapes.merge(
          model::read_tuned_shapes(JsonReader::open(path, "tuned shape", kTuningFormatVersion)["tuned_shapes"]));
    } catch (const InputError& fault) {
      reporter.warning(fmt::format("{}. It is not used", fault.what()));
    }
  }
  return shapes;
}

fs::path tuning_folder() {
  const KernelCache cache;
  if (cache.problem())
    throw InputError("a shape cannot be kept, as {}; HALOCELL_CACHE names another folder", *cache.problem());
  std::error_code left_to_the_check;
  fs::create_directory(cache.folder() / "tuned", left_to_the_check);
  check_writable(cache.folder() / "tuned/shape.json");
  return cache.folder() / "tuned";
}

// A file for each class, so that several tunings can end at once.
fs::path remember_shape(const std::string& tuning_class, const KernelShape& shape) {
  fs::path path = tuning_folder() / (digest(tuning_class) + ".json");
  nlohmann::ordered_json json{{"format_version", kTuningFormatVersion}};
  json["tuned_shapes"][tuning_class] = format_shape(shape);
  write_file(path, json_text(json));
  return path;
}

}  // namespace halocell
