// The options of statistics, means and stops.
#include "simulation/options/run_options.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::api {

std::vector<Option> ending_options(Outputs& outputs) {
  return {row({"burn-in", "N", "Take means, with errors, of what is measured after this many steps."}, outputs.burn_in,
              whole<Index>(0, kMaxGenerations)),
          row({"stop-on-extinction", "", "End when no cell is alive."}, outputs.stops.on_extinction, on_or_off()),
          row({"stop-on-period", "N", "End when the cells come back within this many generations."},
              outputs.stops.longest_period, whole<Index>(1, simulation::kLongestPeriod))};
}

OptionGroup measurement_options(Outputs& outputs) {
  const auto written = file_name(Option::kWritten);
  const auto steps = whole<Index>(1, kMaxGenerations);
  return {
      "Measurements",
      {row({"stats", "FILE", "A CSV file of the population, the cells in each state, and the rule's observables."},
           outputs.stats, written),
       row({"stats-every", "N", "Generations between measurements: for its rows, for means and for stops. Default: 1."},
           outputs.stats_every, steps),
       row({"stats-per-decade", "N", "Instead, this many measurements for each factor of ten in the steps."},
           outputs.stats_per_decade, whole<Index>(1, simulation::kMaxPerDecade)),
       row({"plot", "FILE.svg", "Draw the statistics."}, outputs.plot, written)}};
}

}  // namespace halocell::api
