#include "io/checkpoint/run_identity.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "io/parameters_json.hpp"
#include "rules/catalogue.hpp"

namespace halocell::io {
namespace {

Parameters parameters_from(const nlohmann::json& json, std::string_view text) {
  if (!json.is_object() ||
      !std::all_of(json.begin(), json.end(), [](const auto& value) { return value.is_number(); })) {
    throw InputError("its parameters are {}, not a JSON object of numbers", in_quotes(text));
  }
  Parameters values;
  for (const auto& item : json.items()) values.push_back({item.key(), item.value().get<double>()});
  return values;
}

std::string replicas_text(const Problem& problem) {
  if (!problem.replicas) return {};
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Replica& replica : *problem.replicas) list.push_back(json_of(replica));
  return list.dump();
}

std::map<std::string, std::string> schedule_marks(const Problem& problem) {
  std::map<std::string, std::string> marks;
  for (const Schedule& schedule : problem.schedules) {
    std::string points;
    for (const auto& [generation, value] : schedule.points) points += fmt::format("{}:{},", generation, value);
    marks["schedule of " + schedule.parameter] =
        fmt::format("{} with digest {}", counted(std::ssize(schedule.points), "point"), digest(points));
  }
  return marks;
}

}  // namespace

int RunIdentity::planes() const { return planes_for(states); }

Index RunIdentity::replica_count() const {
  return std::max<Index>(std::ssize(nlohmann::json::parse(replicas, nullptr, false)), 1);
}

Parameters RunIdentity::stored_parameters() const {
  return parameters_from(nlohmann::json::parse(parameters, nullptr, false), parameters);
}

RulePointer RunIdentity::restored_rule(const Parameters& changed) const {
  Parameters values = stored_parameters();
  values.insert(values.end(), changed.begin(), changed.end());
  return rules::restore_rule(rule, rule_source, values);
}

std::vector<StoredReplica> RunIdentity::stored_replicas() const {
  const auto list = nlohmann::json::parse(replicas, nullptr, false);
  const auto is_replica = [](const nlohmann::json& item) {
    return item.contains("parameters") && item.contains("seed") && item["seed"].is_number_unsigned();
  };
  if (!list.is_array() || list.empty() ||
      std::ssize(list) * (dimensions == kAxes ? replica_size()[kZ] : 1) != grid.size[kZ] ||
      std::ssize(list) > kMaxReplicas || !std::all_of(list.begin(), list.end(), is_replica)) {
    throw InputError("its replicas are {}, not a JSON list of a seed and parameters for each", in_quotes(replicas));
  }
  std::vector<StoredReplica> all;
  all.reserve(list.size());
  for (const nlohmann::json& item : list) {
    all.push_back({item["seed"], parameters_from(item["parameters"], replicas)});
    if (item.contains("soup") && item["soup"].is_number()) all.back().soup = item["soup"].get<double>();
  }
  return all;
}

std::string RunIdentity::boundary_name() const {
  return plane ? format_rim(plane->rim) : format_boundaries(grid.boundaries, dimensions);
}

RunIdentity identity_of(const Problem& problem) {
  return {.rule = problem.rule->name(),
          .rule_source = std::string(problem.rule->source()),
          .parameters = json_of(problem.rule->parameters()).dump(),
          .states = problem.rule->states(),
          .dimensions = problem.dimensions(),
          .grid = {problem.size, problem.boundaries},
          .seed = problem.rule->is_random() ? problem.seed : 0,
          .replicas = replicas_text(problem),
          .fields = fields_of(*problem.rule),
          .plane = problem.plane,
          .data = schedule_marks(problem)};
}

std::vector<std::string> differences(const RunIdentity& found, const RunIdentity& wanted) {
  std::vector<std::string> list;
  const auto compare = [&](std::string_view what, const auto& part) {
    if (part(found) != part(wanted))
      list.push_back(fmt::format("its {} is {}, not {}", what, part(found), part(wanted)));
  };
  using Run = const RunIdentity&;
  compare("rule", [](Run run) { return run.rule; });
  compare("rule's source", [](Run run) { return "the text with digest " + digest(run.rule_source); });
  // Parameters are the same in any case, and the first release stored them in lower case.
  if (lower_case(found.parameters) != lower_case(wanted.parameters))
    compare("set of parameters", [](Run run) { return run.parameters; });
  compare("list of fields", [](Run run) { return run.fields.empty() ? "empty" : describe(run.fields); });
  compare("count of states", [](Run run) { return run.states; });
  if (!found.plane && !wanted.plane)
    compare("size", [](Run run) {
      return format_extents(run.replica_size(), run.replicas.empty() ? run.axes() : run.dimensions);
    });
  compare("boundary", [](Run run) { return run.boundary_name(); });
  compare("start", [](Run run) {
    return run.soup            ? fmt::format("a soup of density {}", *run.soup)
           : run.input.empty() ? "the rule's own"
                               : "an input " + run.input;
  });
  compare("seed", [](Run run) { return run.seed; });
  compare("set of replicas", [](Run run) {
    return run.replicas.empty()
               ? "none"
               : fmt::format("{} with digest {}", run.replica_count(), digest(lower_case(run.replicas)));
  });
  compare("first generation", [](Run run) { return run.start_generation; });
  std::map<std::string, std::string> data = found.data;
  data.insert(wanted.data.begin(), wanted.data.end());
  for (const auto& item : data)
    compare(item.first, [&](Run run) { return run.data.contains(item.first) ? run.data.at(item.first) : "none"; });
  return list;
}

}  // namespace halocell::io
