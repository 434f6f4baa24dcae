// The configs that tuning has found, kept beside the user's compiled kernels.
#pragma once

#include <functional>

#include "base/error.hpp"
#include "base/json_reader.hpp"

namespace halocell::tune {

inline constexpr int kTuningFormatVersion = 1;

/// Those of one kind of kernel. Each is a text or an object, under the name of the class of devices and problems that
/// it is for.
struct Winners {
  /// Within the kernel cache.
  std::string_view folder;
  /// In each file, of the object that maps classes to configs.
  std::string_view key;

  /// Calls `take` with each such object. A file that cannot be read, or for which that throws InputError, gets a
  /// warning and is passed over.
  void read(const std::function<void(const JsonReader&)>& take, Reporter& reporter) const;
  /// Gives the folder. These two throw InputError if nothing can be kept there.
  std::filesystem::path prepare() const;
  /// Gives the file that now holds it.
  std::filesystem::path keep(const std::string& tuning_class, const nlohmann::ordered_json& config) const;
};

}  // namespace halocell::tune
