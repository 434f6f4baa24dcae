#include "simulation/observers/means_files.hpp"

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"
#include "report/means.hpp"
#include "simulation/observers/quantities.hpp"

namespace halocell::simulation {
namespace {

/// The rows that the run will have, each with the means of one made-up sample.
std::vector<report::MeansRow> trial_rows(const Quantities& quantities, const Problem& problem) {
  std::vector<double> values(quantities.series_keys().size());
  RunningMeans chain(values.size());
  std::ranges::transform(problem.scheduled(0), values.begin() + std::ssize(quantities.observed()), &Parameter::value);
  chain.add(values);
  const std::array<const RunningMeans*, 1> chains{&chain};
  const std::vector<MeanEstimate> estimates = quantities.estimates(chains, 0, {});
  std::vector<report::MeansRow> rows(problem.replica_count());
  for (const MeanEstimate& each : estimates) rows.front().means.push_back({io::key_of_mean(each, estimates)});
  for (Index z = 0; z < problem.replica_count(); ++z) {
    for (const auto& [name, value] : problem.replica(z).settings())
      rows[z].settings.emplace_back(name, fmt::format("{}", value));
  }
  return rows;
}

void check_named(const std::optional<std::filesystem::path>& path, std::string_view flag, std::string_view extension) {
  if (path && lower_case(path->extension().string()) != extension && !std::filesystem::is_other(*path))
    throw InputError("the name for --{} must end in {}, and {} does not", flag, extension, path->string());
}

}  // namespace

void check_estimates(const Outputs& request, const Problem& problem) {
  const Quantities quantities(problem, request);
  const api::Estimates& files = request.estimates;
  if (!files.against.empty() && !files.plot) throw InputError("--means-against needs --means-plot FILE.svg");
  if (!files.table && !files.plot) {
    if (files.names.empty()) return;
    throw InputError("--means-of needs --means-table FILE.csv or --means-plot FILE.svg");
  }
  if (!request.burn_in)
    throw InputError("a table or a plot of means needs --burn-in N, the steps before their first sample");
  check_named(files.table, "means-table", ".csv");
  check_named(files.plot, "means-plot", ".svg");
  const std::vector<report::MeansRow> rows = trial_rows(quantities, problem);
  report::chosen_means(rows, files.names);
  if (files.plot) report::chosen_axis(rows, files.against);
}

void write_means_files(const api::Estimates& request, const Record& record) {
  const std::vector<report::MeansRow> rows = report::means_rows(io::to_json(record));
  if (request.table) write_file(*request.table, report::means_csv(rows, request.names));
  if (request.plot) write_file(*request.plot, report::means_svg(rows, request.names, request.against));
}

}  // namespace halocell::simulation
