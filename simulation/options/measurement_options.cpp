// The options of statistics, means and stops.
#include "simulation/formulas/stop_condition.hpp"
#include "simulation/options/means_options.hpp"
#include "simulation/options/run_options.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::api {

std::vector<Option> ending_options(Outputs& outputs) {
  const ValueType<std::string> condition{
      "", [](const std::string& text) { return simulation::parse_stop_condition(text).text(); }, std::identity()};
  return {row({"burn-in", "N", "Take means, with errors, of what is measured after this many steps."}, outputs.burn_in,
              whole<Index>(0, kMaxGenerations)),
          row({"derive", "NAME=FORMULA", "A further quantity, like 'spread=sqrt(var(density))'. Repeatable.",
               Option::kKeyed},
              outputs.estimates.derived, any_text()),
          row({"stop-when", "'NAME <= V'",
               "End when that holds of an observable or the population; also <, ==, >= and >. Repeatable."},
              outputs.stops.when, condition),
          row({"stop-on-extinction", "", "End when no cell is alive."}, outputs.stops.on_extinction, on_or_off()),
          row({"stop-on-period", "N", "End when the cells come back within this many generations."},
              outputs.stops.longest_period, whole<Index>(1, simulation::kLongestPeriod))};
}

std::vector<Option> means_options(Estimates& estimates) {
  const auto written = file_name(Option::kWritten);
  return {
      row({"means-table", "FILE.csv", "The means and their errors, with a row for each value of the parameters."},
          estimates.table, written),
      row({"means-plot", "FILE.svg", "Draw the means against a parameter that varies."}, estimates.plot, written),
      row({"means-of", "NAME", "A mean or a derived quantity for those two to show. Repeatable. Default: all."},
          estimates.names, any_text()),
      row({"means-against", "NAME", "The parameter along that plot's x axis. Default: the one with the most values."},
          estimates.against, any_text())};
}

OptionGroup measurement_options(Outputs& outputs) {
  const auto written = file_name(Option::kWritten);
  const auto steps = whole<Index>(1, kMaxGenerations);
  OptionGroup group{
      "Measurements",
      {row({"stats", "FILE", "A CSV file of the population, the cells in each state, and the rule's observables."},
           outputs.stats, written),
       row({"stats-every", "N", "Generations between measurements: for its rows, for means and for stops. Default: 1."},
           outputs.stats_every, steps),
       row({"stats-per-decade", "N", "Instead, this many measurements for each factor of ten in the steps."},
           outputs.stats_per_decade, whole<Index>(1, simulation::kMaxPerDecade)),
       row({"plot", "FILE.svg", "Draw the statistics."}, outputs.plot, written)}};
  std::ranges::move(means_options(outputs.estimates), std::back_inserter(group.options));
  return group;
}

}  // namespace halocell::api
