// A run's record as a few lines for people to read.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/text.hpp"
#include "compiler/ir/parameters.hpp"
#include "io/record/record_json.hpp"
#include "report/tables.hpp"

namespace halocell::report {
namespace {

std::string describe_cells(const Totals& totals, Index cells) {
  return fmt::format("{} (density {:.4g})", totals.population,
                     static_cast<double>(totals.population) / static_cast<double>(cells));
}

std::string describe_error(const MeanEstimate& estimate) {
  if (estimate.error)
    return fmt::format(" +- {:.2g} (autocorrelation time {:.3g} steps)", *estimate.error,
                       *estimate.autocorrelation_steps);
  const char* cure = estimate.withheld == Withheld::kDrifting ? "a longer --burn-in, and " : "";
  return fmt::format(
      " (no error: {}{})", reason_of(estimate.withheld),
      estimate.steps_needed ? fmt::format("; it needs {}--steps {} or more", cure, *estimate.steps_needed) : "");
}

std::string describe_means(Index burn_in, Index samples, const std::vector<MeanEstimate>& means,
                           std::string_view indent) {
  std::string text =
      fmt::format("{}means       of {} after {}\n", indent, counted(samples, "sample"), counted(burn_in, "step"));
  for (const MeanEstimate& estimate : means) {
    if (estimate.power > 1) continue;
    text += fmt::format("{}  {:<18} {:.7g}{}\n", indent, estimate.name, estimate.mean, describe_error(estimate));
  }
  return text;
}

/// A line for each thing that it has, beyond its totals.
std::string describe(const Record& record, Index replica, std::string_view indent) {
  const Result& result = record.results[replica];
  std::string text;
  if (const std::optional<Ending>& ending = record.endings[replica]) {
    const std::string detail = ending->period > 0 ? std::to_string(ending->period) : ending->condition;
    text += fmt::format("{}ended       by {} at generation {}\n", indent, trimmed(ending->cause() + (" " + detail)),
                        ending->generation);
  }
  for (std::size_t i = 0; i < result.observables.size(); ++i) {
    text +=
        fmt::format("{}{} {:.10g}{}", i == 0 ? std::string(indent) + "observed    " : "", result.observables[i].name,
                    result.observables[i].value, i + 1 < result.observables.size() ? ", " : "\n");
  }
  return record.burn_in ? text + describe_means(*record.burn_in, result.samples, result.means, indent) : text;
}

std::string describe_settings(const Replica& replica) {
  const std::string numbers = format_parameters(replica.settings());
  return replica.input.empty() ? numbers : numbers + (numbers.empty() ? "input=" : ",input=") + replica.input;
}

std::string describe_replicas(const Record& record) {
  constexpr Index kMaxShown = 8;
  const Problem& problem = record.problem;
  const Index shown = std::min<Index>(std::ssize(record.results), kMaxShown);
  std::string text;
  for (Index z = 0; z < shown; ++z) {
    const Replica replica = problem.replica(z);
    const Result& result = record.results[z];
    const std::string parameters = describe_settings(replica);
    text +=
        fmt::format("replica {:<3} seed={}{}{}: population {}, checksum {}\n{}", z, replica.seed,
                    parameters.empty() ? "" : ",", parameters, describe_cells(result.totals, problem.replica_cells()),
                    io::format_checksum(result.totals.checksum), describe(record, z, "  "));
  }
  if (shown < std::ssize(record.results)) {
    text += fmt::format("and {} more, which --json and --record give\n", std::ssize(record.results) - shown);
  }
  for (const Pool& pool : std::span(record.pools).first(std::min<std::size_t>(record.pools.size(), kMaxShown))) {
    const std::string parameters = describe_settings(problem.replica(pool.replicas.front()));
    text +=
        fmt::format("pooled      {} seeds{}\n{}", pool.replicas.size(), parameters.empty() ? "" : " at " + parameters,
                    describe_means(*record.burn_in, pool.samples, pool.means, "  "));
  }
  if (std::ssize(record.pools) > kMaxShown) text += fmt::format("and {} more\n", std::ssize(record.pools) - kMaxShown);
  return text;
}

}  // namespace

std::string summary(const Record& record) {
  const Problem& problem = record.problem;
  const Box cells = record.live ? record.live->box : problem.grid();
  std::string text = fmt::format(
      "{} on {} ({}), generation {}\n"
      "population  {}\n"
      "checksum    {}\n"
      "rate        {:.3g} cell updates/s ({} stepping, {} in all)\n",
      problem.replicas ? counted(problem.replica_count(), "replica") + " of " + problem.rule->name()
                       : problem.replicas_at(record.generation).front().rule->title(),
      format_extents(cells.size(), problem.dimensions()), problem.boundary_name(), record.generation,
      describe_cells(record.totals, cells.cells()), io::format_checksum(record.totals.checksum),
      record.cell_updates_per_second(), format_seconds(record.step_seconds), format_seconds(record.total_seconds));
  if (!record.is_dense())
    text += fmt::format("computed    {:.3g}% of those updates, as the rest could change nothing\n",
                        100 * record.computed_share());
  if (record.forecast_error()) {
    text += fmt::format("forecast    {} stepping, an error of {:+.1f}%\n",
                        format_seconds(record.forecast->step_seconds), 100 * *record.forecast_error());
  }
  if (problem.replicas) return text + describe_replicas(record);
  return record.results.empty() ? text : text + describe(record, 0, "");
}

}  // namespace halocell::report
