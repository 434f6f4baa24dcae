#include "jobs/campaign/sweep_cases.hpp"

#include <fmt/ranges.h>

#include "base/digest.hpp"
#include "base/sourced.hpp"
#include "jobs/campaign/likeness.hpp"
#include "jobs/slurm/quoting.hpp"

namespace halocell::jobs {
namespace {

Flags flags_along(const std::vector<Axis>& axes, const std::vector<std::string>& values) {
  Flags varied;
  for (std::size_t i = 0; i < values.size(); ++i) varied.push_back(axes[i].flag(values[i]));
  return varied;
}

Flags common_flags(Flags problem, const std::vector<Axis>& axes) {
  for (const Axis& axis : axes) std::erase_if(problem, [&](const Flag& flag) { return axis.covers(flag); });
  return problem;
}

}  // namespace

std::vector<OpenCase> add_cases(const SweepDesign& design, const JobFolder& folder,
                                const std::function<CaseTerms(const JobRun&)>& terms_of, Submission& submission) {
  Manifest& manifest = submission.manifest;
  manifest.kind = Kind::kSweep;
  for (const Axis& axis : design.axes) manifest.axes.push_back(axis.name);
  const Likeness likeness(folder, manifest.axes);
  std::map<std::string, std::size_t> kinds;
  std::vector<CaseTerms> terms;
  std::vector<OpenCase> open;
  for (const std::vector<std::string>& values : combinations(design.axes)) {
    const Flags varied = flags_along(design.axes, values);
    const std::string label = describe(varied);
    with_origin("the case " + label, [&] {
      JobRun run = design.run_with(varied);
      likeness.check(run.flags, values);
      if (manifest.cases.empty()) {
        manifest.problem =
            fmt::format("{} over {}", describe(common_flags(run.problem, design.axes)), fmt::join(manifest.axes, ", "));
      }
      const std::size_t kind =
          kinds.emplace(describe(without(without(varied, "seed"), "soup")), terms.size()).first->second;
      if (kind == terms.size()) terms.push_back(terms_of(run));
      const auto within = std::filesystem::path("cases") /
                          fmt::format("{}-{:.12}", plain_name(label, 80), digest(describe(run.problem) + "\n" + label));
      manifest.cases.push_back({within / kRecordName, within / kCheckpointName, run.setup.problem.steps,
                                terms[kind].forecast_seconds, values});
      if (folder.has(within / kRecordName)) return;
      open.push_back({manifest.cases.size() - 1, kind, within, label});
      submission.run_folders.push_back(within);
      std::ranges::copy(terms[kind].added_flags, std::back_inserter(run.flags));
      submission.files[within / kFlagsName] = lines_of(run.flags);
    });
  }
  return open;
}

}  // namespace halocell::jobs
