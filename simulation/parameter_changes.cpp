#include "simulation/parameter_changes.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/field_tile.hpp"
#include "rules/catalogue.hpp"

namespace halocell::simulation {
namespace {

/// Keys of RunIdentity::data.
constexpr const char* kFirstParameters = "first set of parameters";
constexpr const char* kLatestChange = "latest change of parameters";

/// Neighbours that had one rule and get the same values share a rule again, and those that get none keep theirs.
std::vector<RulePointer> changed_rules(const Problem& problem, const std::vector<Parameters>& values) {
  std::vector<RulePointer> rules(values.size());
  for (std::size_t z = 0; z < rules.size(); ++z) {
    const RulePointer own = problem.replica(static_cast<Index>(z)).rule;
    if (z > 0 && values[z] == values[z - 1] && own == (*problem.replicas)[z - 1].rule) {
      rules[z] = rules[z - 1];
      continue;
    }
    for (const Schedule& schedule : problem.schedules) {
      if (find_parameter(values[z], schedule.parameter) != nullptr)
        throw InputError("{} has a schedule, and so cannot be set", schedule.parameter);
    }
    rules[z] = rules::with_parameters(own, values[z]);
    if (rules[z]->parameters() == own->parameters()) rules[z] = own;
  }
  return rules;
}

bool can_be_open(const FieldRule& rule, const std::string& name) {
  if (std::ranges::find(rule.program().parameters, name, &FieldProgram::Parameter::name)->type.kind != FieldType::kReal)
    return false;
  try {
    as_field_rule(*rule.opened(name))->weights();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

io::RunIdentity with_parameters_of(io::RunIdentity first, const io::RunIdentity& now, const std::string& generation) {
  first.data[kFirstParameters] =
      first.parameters + (first.replicas.empty() ? "" : " in replicas with digest " + digest(first.replicas));
  first.data[kLatestChange] = generation;
  std::tie(first.parameters, first.replicas, first.fields) = std::tie(now.parameters, now.replicas, now.fields);
  return first;
}

}  // namespace

ParameterChange ParameterChanges::weigh(const Plan& plan, const std::vector<Parameters>& values) {
  const Problem& problem = plan.problem();
  const std::vector<RulePointer> rules = changed_rules(problem, values);
  ParameterChange change{problem};
  std::vector<std::string> names;
  for (Index z = 0; z < problem.replica_count(); ++z) {
    if (rules[z] == problem.replica(z).rule) continue;
    change.replicas.push_back(z);
    const Parameters before = problem.replica(z).rule->parameters();
    for (const Parameter& now : rules[z]->parameters()) {
      const bool is_known = std::ranges::count(names, now.name) + std::ranges::count(problem.steered, now.name) > 0;
      if (!is_known && std::ranges::count(before, now) == 0) names.push_back(now.name);
    }
  }
  if (change.replicas.empty()) return change;
  if (plan.fields() == nullptr || names.empty()) {
    change.problem.set_rules(rules);
  } else {
    open(plan, names, rules, change);
  }
  return change;
}

void ParameterChanges::open(const Plan& plan, const std::vector<std::string>& names,
                            const std::vector<RulePointer>& rules, ParameterChange& change) {
  Problem& problem = change.problem;
  const bool is_gates = plan.storage().bit_planes > 0;
  const Parameters shared = problem.shared_parameters();
  for (const std::string& name : names) {
    const bool opens = can_be_open(*plan.fields(), name);
    if (opens) problem.steered.push_back(name);
    // Those in which replicas differ are open already.
    change.needs_kernel = change.needs_kernel || !opens || (is_gates && find_parameter(shared, name) != nullptr);
  }
  problem.set_rules(rules);
  if (!change.needs_kernel) return;
  as_field_rule(*problem.rule)->weights();
  const bool stays_gates = problem.rule->lowering().planes() > 0;
  if (!is_gates || stays_gates || std::exchange(has_kept_gates_, true)) return;
  problem.steered = plan.problem().steered;
  problem.set_rules(rules);
  problem.rule->lowering();  // It may find a mistake.
}

std::function<Tile(const Tile&)> tile_converter(const Problem& problem, const Problem& changed) {
  const Fields before = fields_of(*problem.rule);
  if (before == fields_of(*changed.rule)) return {};
  return [before, rule = changed.rule](const Tile& tile) {
    const bool in_words = tile.patch().format().whole_words;
    const Tile words = in_words ? tile : in_other_format(tile, before);
    with_origin("the cells do not fit " + rule->title(), [&] { check_fields(words, *as_field_rule(*rule)); });
    return in_words ? tile : in_other_format(words, fields_of(*rule));
  };
}

void share_rules(const Problem& from, Problem& to) {
  std::tie(to.rule, to.replicas, to.steered) = std::tie(from.rule, from.replicas, from.steered);
}

io::RunIdentity as_steered(io::RunIdentity first, const Record& record) {
  if (!record.parameters_changed_at) return first;
  return with_parameters_of(std::move(first), io::identity_of(record.problem),
                            std::to_string(*record.parameters_changed_at));
}

io::RunIdentity steered_like(io::RunIdentity first, const io::RunIdentity& found) {
  const auto latest = found.data.find(kLatestChange);
  return latest == found.data.end() ? first : with_parameters_of(std::move(first), found, latest->second);
}

void resume_steered(const io::RunIdentity& found, Record& record) {
  record.parameters_changed_at.reset();
  if (!found.data.contains(kLatestChange)) return;
  Problem& problem = record.problem;
  std::vector<RulePointer> rules;
  if (found.replicas.empty()) rules = {rules::with_parameters(problem.rule, found.restored_rule({})->parameters())};
  for (const io::StoredReplica& each :
       found.replicas.empty() ? std::vector<io::StoredReplica>{} : found.stored_replicas()) {
    const bool is_as_before = !rules.empty() && rules.back()->parameters() == each.parameters;
    rules.push_back(is_as_before ? rules.back() : rules::with_parameters(problem.replica(0).rule, each.parameters));
  }
  if (std::ssize(rules) == problem.replica_count()) problem.set_rules(rules);
  record.parameters_changed_at = parse_integer(found.data.at(kLatestChange));
  if (std::ssize(rules) != problem.replica_count() || fields_of(*problem.rule) != found.fields ||
      !record.parameters_changed_at)
    throw InputError("the checkpoint's changed parameters do not go with its cells");
}

}  // namespace halocell::simulation
