// A run or a calibration as a job keeps it, to run later and elsewhere: with copies of what it reads, and as flags.
#pragma once

#include <halocell/jobs.hpp>

#include "jobs/job_run.hpp"

namespace halocell::api {

/// Those of a group of options, as a script gives them.
jobs::Flags script_flags(const Flags& flags, const OptionGroup& group);

/// A job has a config file's options as flags. The copy only shows where they came from.
void keep_config(const Flags& flags, jobs::JobFolder& folder);

/// A campaign's runs each have a folder, where their outputs go.
enum class RunPlace { kAlone, kInCampaign };

void refuse_what_the_job_sets(const Flags& run, RunPlace place, const JobSpec& job);
/// A path that is absolute. Nothing if it is not given, or is where the job puts it anyway.
std::optional<std::filesystem::path> own_place(const std::filesystem::path& given, const std::filesystem::path& usual);

/// `job_flags` are those of the spec that holds `job`. It has no allocation.
jobs::JobRun stored_run_of(const RunSpec& spec, RunPlace place, const JobSpec& job, const Flags& job_flags,
                           jobs::JobFolder& folder);
/// The same, with its allocation on the context's machine.
jobs::JobRun job_run_of(const RunSpec& spec, RunPlace place, const JobSpec& job, const Flags& job_flags,
                        jobs::JobContext& context);

jobs::Flags check_flags_of(const CheckSpec& spec, const JobSpec& job, jobs::JobFolder& folder);

struct CalibrationFlags {
  jobs::Flags flags;
  std::filesystem::path output;
};
CalibrationFlags calibration_flags_of(const CalibrationSpec& spec, const JobSpec& job, jobs::JobFolder& folder);

}  // namespace halocell::api
