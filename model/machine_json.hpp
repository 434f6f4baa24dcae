// A machine profile as a JSON file. Keys may be added; the version rises when one changes its meaning.
#pragma once

#include <filesystem>
#include <string>

#include "base/json_reader.hpp"
#include "model/machine.hpp"

namespace halocell::model {

inline constexpr int kMachineFormatVersion = 1;

/// Ends in a newline. Links that are estimates are left out.
std::string to_json(const Machine& machine);
/// A hash of all that a forecast depends on: the profile, and the estimated links that it leaves out.
std::string fingerprint(const Machine& machine);

/// Links that the file lacks are estimated. Throws InputError for a file that is broken or of a newer format.
Machine read_machine(const std::filesystem::path& path);

/// From an object of configs by their classes.
TunedConfigs read_tuned_configs(const JsonReader& json);

}  // namespace halocell::model
