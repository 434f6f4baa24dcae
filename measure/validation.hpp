// The runs that forecasts are held against: records of earlier ones, and a sweep of new ones.
#pragma once

#include <filesystem>
#include <vector>

#include "model/validation.hpp"
#include "simulation/run.hpp"

namespace halocell::measure {

/// Makes the folder. Throws InputError if records cannot go there, or would be mixed with earlier ones.
void prepare_record_folder(const std::filesystem::path& folder);
/// Gives the files' names.
std::vector<std::filesystem::path> save_records(const std::filesystem::path& folder,
                                                const std::vector<Record>& records);

/// Each folder stands for the .json files in it, in the order of their names. Throws InputError if it has none.
/// A file that is named twice counts once.
std::vector<std::filesystem::path> record_files(const std::vector<std::filesystem::path>& paths);

/// Throws InputError, naming the file, for a record that is broken or is no evidence.
std::vector<model::Case> read_cases(const model::Machine& machine, const std::vector<std::filesystem::path>& files);

struct SweepRequest {
  std::size_t count = 40;
  std::uint64_t seed = 1;
  /// Empty for a few well-known ones.
  std::vector<RulePointer> rules;
};

/// Collective. Runs jobs that no calibration does, on this process's devices and on ever more of the ranks.
/// The first rank gets the records. Throws InputError on other hardware than the profile's.
std::vector<Record> run_sweep(const model::Machine& machine, const SweepRequest& request, const comm::World& world,
                              Reporter& reporter);

}  // namespace halocell::measure
