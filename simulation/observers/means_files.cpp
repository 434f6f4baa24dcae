#include "simulation/observers/means_files.hpp"

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"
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

bool wants_means_files(const api::Estimates& request) {
  if (!request.against.empty() && !request.plot) throw InputError("--means-against needs --means-plot FILE.svg");
  if (!request.names.empty() && !request.table && !request.plot)
    throw InputError("--means-of needs --means-table FILE.csv or --means-plot FILE.svg");
  check_named(request.table, "means-table", ".csv");
  check_named(request.plot, "means-plot", ".svg");
  return request.table || request.plot;
}

void check_estimates(const Outputs& request, const Problem& problem) {
  if (request.stops.longest_period > 0 && !problem.schedules.empty()) {
    throw InputError("{} has a schedule, so cells that come back are no period: leave out --stop-on-period",
                     problem.schedules.front().parameter);
  }
  const Quantities quantities(problem, request);
  if (!wants_means_files(request.estimates)) return;
  if (!request.burn_in)
    throw InputError("a table or a plot of means needs --burn-in N, the steps before their first sample");
  const std::vector<report::MeansRow> rows = trial_rows(quantities, problem);
  report::chosen_means(rows, request.estimates.names);
  if (request.estimates.plot) report::chosen_axis(rows, request.estimates.against);
}

void write_means_files(const api::Estimates& request, const std::vector<report::MeansRow>& rows) {
  const std::string plot = request.plot ? report::means_svg(rows, request.names, request.against) : "";
  if (request.table) write_file(*request.table, report::means_csv(rows, request.names));
  if (request.plot) write_file(*request.plot, plot);
}

}  // namespace halocell::simulation
