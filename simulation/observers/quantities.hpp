// All that a run works out from its measurements: the rule's observables, the quantities that the rule or --derive
// derives from those, and the conditions of --stop-when.
#pragma once

#include "simulation/formulas/formula_graph.hpp"
#include "simulation/observers/error_bars.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

/// A series is a number that each sample has, and whose powers are summed for means. In order, the series are the
/// rule's observables, the derived quantities that have no mean() in them, the scheduled parameters, and whatever else
/// stands inside a mean().
class Quantities {
 public:
  /// Throws InputError for a formula or a condition that is wrong.
  Quantities(const Problem& problem, const Outputs& request);

  struct Sample {
    std::vector<double> series;
    /// The first of the conditions that holds, or an empty text.
    std::string_view condition;
  };

  /// The same problem with other parameters.
  void take_parameters(const Problem& changed);

  Sample sample(const Histogram& histogram, Index replica, Index generation) const;
  bool needs_bonds() const { return std::ranges::any_of(observables_, &Observable::needs_bonds); }
  /// Of the first two kinds of series.
  const std::vector<std::string>& observed() const { return observed_; }
  /// Of the second and the third, which a file of statistics has after the rule's observables.
  std::vector<std::string> added_columns() const;
  std::span<const double> added_values(const Sample& sample) const;
  /// For each series, a name that stays the same in any run that has it.
  std::vector<std::string> series_keys() const;

  /// Of chains that are all like this replica's. None before a sample.
  std::vector<MeanEstimate> estimates(Chains chains, Index replica, const Sampling& sampling) const;

 private:
  using Id = FormulaGraph::Id;

  /// Between samples, there is no histogram and the parameters are means.
  struct Moment {
    const Histogram* histogram = nullptr;
    const Parameters& settings;
    Index generation = 0;
  };
  struct Input {
    std::string name;
    FormulaGraph::Level level;
    std::function<double(const Moment&)> value;
  };
  struct Named {
    std::string name;
    Id id = 0;
  };

  void add_inputs();
  Id named(const std::string& name);
  std::string known_names() const;
  bool is_taken(const std::string& name) const;
  void derive(const std::string& name, std::string_view formula);
  void add_condition(const std::string& text);
  void list_series();
  Parameters mean_settings(Chains chains, Index replica) const;
  MeanEstimate estimate(const Named& derived, Chains chains, const Parameters& settings,
                        const Sampling& sampling) const;

  Problem problem_;
  std::vector<Observable> observables_;
  /// For each replica.
  std::vector<Parameters> settings_;
  /// The place of each schedule's parameter among those.
  std::vector<std::size_t> scheduled_;
  std::vector<Input> inputs_;
  FormulaGraph graph_;
  std::vector<Named> derived_;
  std::vector<Named> conditions_;
  std::vector<std::string> observed_;
  std::vector<Id> series_;
  std::vector<Id> sample_order_;
};

}  // namespace halocell::simulation
