// The rows of a run's options that other specs have too.
#pragma once

#include <halocell/run_spec.hpp>

#include "simulation/options/option.hpp"

namespace halocell::api {

Option rule_dir_option(std::vector<std::filesystem::path>& folders);
Option parameter_option(std::map<std::string, double>& parameters);
Option backend_option(Backend& backend);
Option stall_option(std::optional<double>& seconds);
/// An Option's with_files, for a file that may have a part after a colon.
std::string with_source_file(const std::string& source, const Option::FileChange& change);
/// These two belong to the problem, and so to a job's identity.
std::vector<Option> study_options(Problem& problem);
std::vector<Option> ending_options(Outputs& outputs);
OptionGroup picture_options(Outputs& outputs);
OptionGroup measurement_options(Outputs& outputs);
OptionGroup analysis_options(Analyses& analyses);
OptionGroup checkpoint_options(Checkpoints& checkpoint);
/// Throws InputError for one of those that needs another.
void check_checkpoint_flags(const Checkpoints& checkpoint, const Flags& flags);
OptionGroup device_options(Layout& layout);
OptionGroup machine_options(std::string& machine, Assumptions& assumptions);
ValueType<double> port_count();

inline constexpr Index kMaxPerNode = 4096;

/// The places of some groups among a run's options.
inline constexpr std::size_t kProblemGroup = 0;
inline constexpr std::size_t kOutputGroup = 1;

/// to_flags(), with the checks that concern several members. Throws InputError. A run that `keeps_statistics` needs no
/// file for them.
Flags checked_flags(const RunSpec& spec, bool keeps_statistics = false);

}  // namespace halocell::api
