// A sweep's cases and their folders, which are the same whoever runs them.
#pragma once

#include <functional>

#include "jobs/campaign/sweep.hpp"
#include "jobs/job_run.hpp"

namespace halocell::jobs {

struct SweepDesign {
  std::vector<Axis> axes;
  /// Makes a case's run from its flags, one for each axis.
  std::function<JobRun(const Flags&)> run_with;
};

/// What holds for all cases of a kind, which differ in nothing but their cells.
struct CaseTerms {
  Flags added_flags;
  double forecast_seconds = 0;
};

/// One that has no record yet.
struct OpenCase {
  /// Among the manifest's cases, and among the kinds in the order in which they were first met.
  std::size_t place = 0;
  std::size_t kind = 0;
  std::filesystem::path within;
  /// "soup=0.5 seed=3"
  std::string label;
};

/// Adds all to the manifest, and the folders of those that it gives. `terms_of` sees the first run of each kind.
std::vector<OpenCase> add_cases(const SweepDesign& design, const JobFolder& folder,
                                const std::function<CaseTerms(const JobRun&)>& terms_of, Submission& submission);

}  // namespace halocell::jobs
