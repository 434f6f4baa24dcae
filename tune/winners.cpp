#include "tune/winners.hpp"

#include "base/atomic_file.hpp"
#include "base/digest.hpp"
#include "base/json_text.hpp"
#include "device/jit/cache.hpp"

namespace halocell::tune {

namespace fs = std::filesystem;

void Winners::read(const std::function<void(const JsonReader&)>& take, Reporter& reporter) const {
  const KernelCache cache;
  if (cache.problem()) return;
  std::error_code missing;
  for (const fs::path& path : fs::directory_iterator(cache.folder() / folder, missing)) {
    if (path.extension() != ".json") continue;
    try {
      take(JsonReader::open(path, "tuned shape", kTuningFormatVersion)[std::string(key)]);
    } catch (const InputError& fault) {
      reporter.warning(fmt::format("{}. It is not used", fault.what()));
    }
  }
}

fs::path Winners::prepare() const {
  const KernelCache cache;
  if (cache.problem())
    throw InputError("a kernel config cannot be kept, as {}; HALOCELL_CACHE names another folder", *cache.problem());
  std::error_code left_to_the_check;
  fs::create_directory(cache.folder() / folder, left_to_the_check);
  check_writable(cache.folder() / folder / "shape.json");
  return cache.folder() / folder;
}

// A file for each class, so that several tunings can end at once.
fs::path Winners::keep(const std::string& tuning_class, const nlohmann::ordered_json& config) const {
  fs::path path = prepare() / (digest(tuning_class) + ".json");
  nlohmann::ordered_json json{{"format_version", kTuningFormatVersion}};
  json[std::string(key)][tuning_class] = config;
  write_file(path, json_text(json));
  return path;
}

}  // namespace halocell::tune
