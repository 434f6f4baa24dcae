// Builds the manifest of a submission.
#pragma once

#include <functional>

#include "jobs/submission.hpp"

namespace halocell::jobs {

/// A run in a folder within the job folder, or in that itself.
Case case_in(const std::filesystem::path& within, const model::Forecast& forecast);

/// Adds a case with a job of its own.
void add_work(Manifest& manifest, const Case& work, const std::string& label, const std::string& job_name);

/// Ends a campaign with the work of writing `results`, the first of which marks it as finished. Throws InputError
/// if the folder is not free for the campaign.
void add_results(Submission& submission, const std::vector<std::filesystem::path>& results, const JobFolder& folder);
/// The same, with a job that does it.
void add_report(Submission& submission, const std::vector<std::filesystem::path>& results, const JobContext& context,
                const std::function<std::string(const std::string& job_name)>& script);

}  // namespace halocell::jobs
