// The flags after "--": read as their own command would, and rewritten for a job that runs later and elsewhere.
#pragma once

#include "cli/settings.hpp"
#include "jobs/job_run.hpp"

namespace halocell::cli {

/// In the group's order, whether they came as flags or from a config file.
jobs::Flags flags_given(const Settings& settings, const OptionGroup& group);

/// A job has a config file's options as flags. The copy only shows where they came from.
void keep_config(const Settings& settings, jobs::JobFolder& folder);

/// A campaign's runs each have a folder, where their outputs go.
enum class RunPlace { kAlone, kInCampaign };

/// From the settings' passed_on(), and `more`. It is on one node.
JobRun read_job_run(const Settings& settings, const jobs::Flags& more, RunPlace place, JobContext& context);

struct CalibrationFlags {
  jobs::Flags flags;
  std::filesystem::path output;
};

CalibrationFlags read_calibration_flags(const Settings& settings, jobs::JobFolder& folder);

}  // namespace halocell::cli
