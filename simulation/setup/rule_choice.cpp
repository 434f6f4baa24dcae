// Settles a run's rule and its parameters from what the user gave and what the input remembers.
#include "base/digest.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/patterns/rle.hpp"
#include "rules/golly/rule_file.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

bool may_embed_rules(const std::filesystem::path& input) {
  const std::string start = first_bytes(input);
  return !start.empty() && !start.starts_with(io::kNpyMagic) && !start.starts_with(kHdf5Magic);
}

RulePointer look_up(const Sourced& rule, const ProblemRequest& request) {
  const Sourced name = io::part_rule(rule).rule;
  rules::RuleOptions options = request.rule_options;
  if (request.input) {
    const bool is_name = rules::is_plain_rule_name(name.text) && !rules::is_rule_path(name.text);
    if (const RulePointer own =
            is_name && may_embed_rules(*request.input) ? io::embedded_rule(*request.input, name.text) : nullptr)
      return rules::with_parameters(own, options.parameters);
    options.folders.insert(options.folders.begin(),
                           request.input->has_parent_path() ? request.input->parent_path() : ".");
  }
  options.takes_paths = request.rule.has_value();
  return name.parse([&](const std::string& text) { return rules::find_rule(text, options); });
}

/// The very rule that the input was written under, which the user has not named.
RulePointer look_up_again(const io::StoredRule& stored, const ProblemRequest& request) {
  const Sourced name{stored.name, request.input->string()};
  if (stored.digest.empty())
    return name.parse(
        [&](const std::string& text) { return rules::restore_rule(text, "", request.rule_options.parameters); });
  RulePointer rule = look_up(name, request);
  if (digest(rule->source()) == stored.digest) return rule;
  throw InputError(
      "{0} was written under another table than the {1} that is found now. Name a .rule file of that table with "
      "--rule, or to go on under this one, give --rule {1}",
      name.origin, stored.name);
}

/// A value that was set, for a parameter that is gone, may be meant for one that is new.
void check_not_renamed(const io::StoredRule& stored, const Parameters& present, const ProblemRequest& request) {
  const auto gone = std::ranges::find_if(
      stored.defaults, [&](const Parameter& each) { return find_parameter(present, each.name) == nullptr; });
  const auto added = std::ranges::find_if(present, [&](const Parameter& each) {
    return find_parameter(stored.parameters, each.name) == nullptr && !is_set(request, each.name);
  });
  if (gone == stored.defaults.end() || added == present.end()) return;
  throw InputError("{} ran with {} set. The rule has no such parameter now, and a new one, {}: give --param {}=VALUE",
                   request.input->string(), gone->name, added->name, added->name);
}

/// For a pattern that a run has left, without a word of what its parameters were.
void check_parameters_are_given(const Rule& rule, const ProblemRequest& request) {
  const Parameters all = rule.parameters();
  if (all.empty() || std::ranges::any_of(all, [&](const Parameter& each) { return is_set(request, each.name); }))
    return;
  throw InputError(
      "{} does not say which parameters and seed {} ran with: give its --param and --seed, or for the defaults --rule "
      "{}",
      request.input->string(), rule.name(), rule.name());
}

}  // namespace

bool is_set(const ProblemRequest& request, const std::string& name) {
  return find_parameter(request.rule_options.parameters, name) != nullptr ||
         std::ranges::count(request.replicas, lower_case(name),
                            [](const Sourced& list) { return replica_axis_name(list.text); }) > 0;
}

Parameters carried_over(const io::StoredRule& stored, const Rule& rule, const ProblemRequest& request) {
  if (stored.parameters.empty()) return {};
  const Parameters defaults = rules::default_parameters(rule);
  const bool both_are_programs = !stored.digest.empty() && !rule.source().empty();
  if (both_are_programs) check_not_renamed(stored, defaults, request);
  Parameters carried;
  for (const Parameter& parameter : stored.parameters) {
    const Parameter* present = find_parameter(defaults, parameter.name);
    if (present == nullptr || is_set(request, parameter.name)) continue;
    const bool was_default = find_parameter(stored.defaults, parameter.name) == nullptr;
    if (was_default && present->value != parameter.value) {
      throw InputError(
          "{0} ran with {1} at its default of {2}, and the default of {3} is {4}: give --param {1}={2} or --param "
          "{1}={4}",
          request.input->string(), present->name, parameter.value, rule.name(), present->value);
    }
    carried.push_back(parameter);
  }
  return carried;
}

RulePointer rule_before_input(const ProblemRequest& request) {
  if (request.rule) return look_up(*request.rule, request);
  const std::optional<io::Provenance> provenance = request.input ? io::array_provenance(*request.input) : std::nullopt;
  return provenance ? look_up_again(provenance->rule, request) : nullptr;
}

RulePointer choose_rule(RulePointer known, const ProblemRequest& request, const Setup& setup) {
  const Parameters& given = request.rule_options.parameters;
  const io::PatternHeader header = setup.pattern ? setup.pattern->header() : io::PatternHeader{};
  std::optional<io::StoredRule> stored;
  if (header.provenance) stored = header.provenance->rule;
  if (const io::CheckpointReader* checkpoint = input_checkpoint(setup)) {
    const io::RunIdentity& run = checkpoint->header().run;
    const auto restored = [&](const Parameters& changed) {
      return with_origin(request.input->string(), [&] { return run.restored_rule(changed); });
    };
    if (!known) return restored(given);
    // Replicas bring their own.
    if (run.replicas.empty() && !known->parameters().empty() && run.parameters != "{}")
      stored = io::stored_rule_of(*restored({}));
  }
  if (!known && !header.rule) known = rules::find_rule("Life", {.parameters = given});
  if (!known) {
    const bool as_written = stored && stored->name == io::part_rule(*header.rule).rule.text;
    known = as_written ? look_up_again(*stored, request) : look_up(*header.rule, request);
    if (!stored && header.generation > 0 && request.steps > 0) check_parameters_are_given(*known, request);
  }
  const bool solid = request.size ? split(request.size->text, "xX").size() == kAxes : header.dimensions == kAxes;
  if (solid && known->name() == "ising" && known->source().empty()) known = rules::restore_rule("ising3d", "", given);
  if (!stored) return known;
  const Parameters carried = carried_over(*stored, *known, request);
  return with_origin(request.input->string(), [&] { return rules::with_parameters(known, carried); });
}

}  // namespace halocell::simulation
