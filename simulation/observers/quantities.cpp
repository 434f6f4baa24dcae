#include "simulation/observers/quantities.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "base/sourced.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "rules/catalogue.hpp"
#include "simulation/formulas/stop_condition.hpp"

namespace halocell::simulation {
namespace {

/// A series takes 2 kB in each replica.
constexpr std::size_t kMaxSeries = 64;
constexpr std::size_t kMaxDerived = 64;

/// Users may type a name in any case.
template <class List>
auto find_named(const List& list, std::string_view name) {
  return std::ranges::find(list, lower_case(name), [](const auto& each) { return lower_case(each.name); });
}

}  // namespace

Quantities::Quantities(const Problem& problem, const Outputs& request) : observables_(problem.rule->observables()) {
  take_parameters(problem);
  for (const Schedule& schedule : problem.schedules)
    scheduled_.push_back(find_named(settings_.front(), schedule.parameter) - settings_.front().cbegin());
  add_inputs();
  if (const FieldRule* rule = as_field_rule(*problem.rule)) {
    for (const FieldProgram::Derived& each : rule->program().derived)
      with_origin(rule->place_of(each.line), [&] { derive(each.name, each.formula); });
  }
  for (const std::string& text : request.estimates.derived) {
    with_origin("--derive " + in_quotes(text), [&] {
      const std::string name = trimmed(text.substr(0, text.find('=')));
      if (name.empty() || leading_name(name) != name || text.find('=') == std::string::npos)
        throw InputError("it must be NAME=FORMULA, with a name of letters, digits and _");
      derive(name, plain_text(text.substr(text.find('=') + 1)));
      if (graph_[derived_.back().id].level == FormulaGraph::kMeans && !request.burn_in)
        throw InputError("a mean needs --burn-in N, the steps before its first sample");
    });
  }
  for (const std::string& text : request.stops.when) add_condition(text);
  list_series();
}

void Quantities::take_parameters(const Problem& changed) {
  problem_ = changed;
  settings_.clear();
  for (Index z = 0; z < changed.replica_count(); ++z) settings_.push_back(changed.replica(z).settings());
}

// Of two with one name the first counts, so a rule's own come first.
void Quantities::add_inputs() {
  using enum FormulaGraph::Level;
  for (const Observable& observable : observables_) {
    inputs_.push_back(
        {observable.name, kSample, [value = observable.value](const Moment& now) { return value(*now.histogram); }});
  }
  for (std::size_t i = 0; i < settings_.front().size(); ++i)
    inputs_.push_back({settings_.front()[i].name, kConstant, [i](const Moment& now) { return now.settings[i].value; }});
  inputs_.push_back({"population", kSample, [](const Moment& now) { return real(now.histogram->population()); }});
  inputs_.push_back({"density", kSample, [](const Moment& now) { return now.histogram->density(); }});
  inputs_.push_back({"generation", kSample, [](const Moment& now) { return real(now.generation); }});
  // An unbounded pattern's cells are those of its live box.
  inputs_.push_back(
      {"cells", problem_.plane ? kSample : kConstant, [cells = problem_.replica_cells()](const Moment& now) {
         return real(now.histogram != nullptr ? now.histogram->cells : cells);
       }});
  inputs_.push_back({"pi", kConstant, [](const Moment&) { return std::numbers::pi; }});
  for (int state = 0; !problem_.has_fields() && state < problem_.rule->states(); ++state) {
    inputs_.push_back({fmt::format("state_{}", state), kSample,
                       [state](const Moment& now) { return real(now.histogram->states[state]); }});
  }
}

Quantities::Id Quantities::named(const std::string& name) {
  if (const auto derived = find_named(derived_, name); derived != derived_.end()) return derived->id;
  const auto input = find_named(inputs_, name);
  if (input == inputs_.end())
    throw InputError("{} has no {}. It has: {}", problem_.rule->name(), in_quotes(name), known_names());
  return graph_.input(input->name, input - inputs_.cbegin(), input->level);
}

std::string Quantities::known_names() const {
  const int states = problem_.has_fields() ? 0 : problem_.rule->states();
  std::vector<std::string> names;
  for (const Input& input : std::span(inputs_).first(inputs_.size() - states)) {
    if (std::ranges::count(names, input.name) == 0) names.push_back(input.name);
  }
  if (states > 0) names.push_back("state_0 to " + inputs_.back().name);
  for (const Named& each : derived_) names.push_back(each.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

bool Quantities::is_taken(const std::string& name) const {
  const auto has_response = [&](const Observable& each) {
    return find_named(each.responses, name) != each.responses.end();
  };
  constexpr std::array kKeysAndColumns{"samples", "burn_in", "replica", "seed", "soup", "input"};
  return find_named(inputs_, name) != inputs_.end() || find_named(derived_, name) != derived_.end() ||
         std::ranges::any_of(observables_, has_response) || std::ranges::count(kKeysAndColumns, lower_case(name)) > 0;
}

void Quantities::derive(const std::string& name, std::string_view formula) {
  if (is_taken(name)) throw InputError("the name {} already has a meaning: take another", name);
  if (derived_.size() == kMaxDerived) throw InputError("a run may have at most {} derived quantities", kMaxDerived);
  derived_.push_back({name, parse_formula(formula, std::bind_front(&Quantities::named, this), graph_)});
}

void Quantities::add_condition(const std::string& text) {
  const StopCondition condition = parse_stop_condition(text);
  with_origin("--stop-when " + in_quotes(text), [&] {
    const Id id = named(condition.name);
    if (graph_[id].level == FormulaGraph::kMeans)
      throw InputError("{} is made of means, and a run can stop only at what one measurement has", condition.name);
    conditions_.push_back({condition.text(), graph_.call(condition.comparison, {id, graph_.number(condition.value)})});
  });
}

void Quantities::list_series() {
  for (const Observable& observable : observables_) observed_.push_back(observable.name);
  for (const Named& each : derived_) {
    if (graph_[each.id].level != FormulaGraph::kMeans) observed_.push_back(each.name);
  }
  for (const std::string& name : observed_) series_.push_back(named(name));
  for (const Schedule& schedule : problem_.schedules) series_.push_back(named(schedule.parameter));
  const std::size_t listed = series_.size();
  for (Id id = 0; id < graph_.size(); ++id) {
    const FormulaGraph::Node& node = graph_[id];
    if (node.kind == FormulaGraph::Node::kMean && std::ranges::count(series_, node.operands.front()) == 0)
      series_.push_back(node.operands.front());
  }
  if (series_.size() - listed > kMaxSeries)
    throw InputError("formulas may take the means of at most {} different things", kMaxSeries);
  std::vector<Id> roots = series_;
  for (const Named& condition : conditions_) roots.push_back(condition.id);
  sample_order_ = graph_.needed(roots);
}

Quantities::Sample Quantities::sample(const Histogram& histogram, Index replica, Index generation) const {
  const Parameters changed = scheduled_.empty() ? Parameters{} : problem_.as_scheduled(settings_[replica], generation);
  const Moment now{&histogram, scheduled_.empty() ? settings_[replica] : changed, generation};
  std::vector<double> values;
  graph_.evaluate(
      sample_order_, [&](const FormulaGraph::Node& node) { return inputs_[node.index].value(now); }, values);
  const auto met = std::ranges::find_if(conditions_, [&](const Named& each) { return values[each.id] == 1; });
  Sample sample{std::vector<double>(series_.size()), met != conditions_.end() ? met->name : std::string_view()};
  std::ranges::transform(series_, sample.series.begin(), [&](Id id) { return values[id]; });
  return sample;
}

std::vector<std::string> Quantities::added_columns() const {
  std::vector<std::string> names(observed_.begin() + std::ssize(observables_), observed_.end());
  for (const Schedule& schedule : problem_.schedules) names.push_back(schedule.parameter);
  return names;
}

std::span<const double> Quantities::added_values(const Sample& sample) const {
  return std::span(sample.series).first(observed_.size() + scheduled_.size()).subspan(observables_.size());
}

std::vector<std::string> Quantities::series_keys() const {
  std::vector<std::string> keys(series_.size());
  std::ranges::transform(series_, keys.begin(), [&](Id id) { return graph_[id].key; });
  return keys;
}

Parameters Quantities::mean_settings(Chains chains, Index replica) const {
  Parameters settings = settings_[replica];
  for (std::size_t i = 0; i < scheduled_.size(); ++i)
    settings[scheduled_[i]].value = mean_of_series(chains, observed_.size() + i);
  return settings;
}

MeanEstimate Quantities::estimate(const Named& derived, Chains chains, const Parameters& settings,
                                  const Sampling& sampling) const {
  const std::vector<Id> order = graph_.needed({&derived.id, 1});
  std::vector<SeriesUse> uses;
  std::map<Id, std::size_t> places;
  for (const Id id : order) {
    if (graph_[id].kind != FormulaGraph::Node::kMean) continue;
    const auto [place, is_new] = places.emplace(graph_[id].operands.front(), uses.size());
    if (is_new)
      uses.push_back({static_cast<std::size_t>(std::ranges::find(series_, place->first) - series_.begin()), false});
    uses[place->second].has_odd_powers |= graph_[id].index % 2 != 0;
  }
  std::vector<double> values;
  const auto value = [&](std::span<const Moments> means) {
    const auto leaf = [&](const FormulaGraph::Node& node) {
      if (node.kind == FormulaGraph::Node::kInput) return inputs_[node.index].value({.settings = settings});
      return means[places.at(node.operands.front())][node.index - 1];
    };
    graph_.evaluate(order, std::ref(leaf), values);
    return values[derived.id];
  };
  return estimate_of_means(derived.name, chains, uses, value, sampling);
}

std::vector<MeanEstimate> Quantities::estimates(Chains chains, Index replica, const Sampling& sampling) const {
  if (std::ranges::all_of(chains, [](const RunningMeans* chain) { return chain->samples() == 0; })) return {};
  const Parameters settings = mean_settings(chains, replica);
  RulePointer rule = problem_.replica(replica).rule;
  // A built-in rule's responses go by its parameters too.
  if (!scheduled_.empty() && !problem_.has_fields())
    rule = rules::with_parameters(rule, {settings.begin(), settings.begin() + std::ssize(rule->parameters())});
  std::vector<Observable> observables = rule->observables();
  for (std::size_t i = observables.size(); i < observed_.size(); ++i) observables.push_back({observed_[i], {}});
  std::vector<MeanEstimate> all = estimates_of(chains, observables, sampling);
  for (const Named& each : derived_) {
    if (graph_[each.id].level == FormulaGraph::kMeans) all.push_back(estimate(each, chains, settings, sampling));
  }
  return all;
}

}  // namespace halocell::simulation
