// Batch scripts: directives and variables that are generated, then a body from jobs/slurm/bodies that reads them.
#pragma once

#include <filesystem>

#include "jobs/flags.hpp"
#include "jobs/slurm/sizing.hpp"

namespace halocell::jobs {

inline constexpr int kScriptFormatVersion = 1;

/// What every script starts with. Its paths are absolute.
struct ScriptHead {
  std::string name;
  /// Where it runs, and leaves its log.
  std::filesystem::path folder;
  std::filesystem::path program;
  std::filesystem::path kernel_cache;
  /// For its reader.
  std::string remarks;
  Resources resources;
  Site site;
};

struct RunScript {
  Flags flags;
  std::filesystem::path checkpoint;
  /// Where else the user wants the record.
  std::optional<std::filesystem::path> record_copy;
  /// A finished run can be extended from it.
  bool keeps_checkpoint = true;
  /// The command of halocell that does it.
  std::string command = "run";
};

/// Each throws InputError for text with a newline.
std::string run_script(const ScriptHead& head, const RunScript& run);
std::string sweep_script(const ScriptHead& head, Index tasks, std::optional<Index> at_once = {});
std::string calibration_script(const ScriptHead& head, const Flags& flags);
std::string check_script(const ScriptHead& head, const Flags& flags);
std::string probe_script(const ScriptHead& head, const Flags& flags);
/// These two wait for the jobs named `runs`, and take one core whatever the head's resources.
std::string report_script(const ScriptHead& head, const std::vector<std::string>& runs, const Flags& flags);
std::string gather_script(const ScriptHead& head, const std::vector<std::string>& runs);

/// A file of jobs/slurm/bodies, by its stem, as embedded when halocell was built.
std::string script_body(const std::string& name);

}  // namespace halocell::jobs
