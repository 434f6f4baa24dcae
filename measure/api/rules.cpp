// describe_rules(): the rules that have a name, and what a rule compiles to.
#include <fmt/ranges.h>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "model/automaton/rule_summary.hpp"
#include "model/presets.hpp"
#include "rules/built_in.hpp"
#include "rules/catalogue.hpp"
#include "rules/named_rules.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kOtherRules = R"(
Any other rule goes by its string or its file:
  B36/S23, 23/36, B2/S34H, B13/S012V    Life-like
  B2-a/S12, B2o/S2m34H, MAP...          Isotropic, and any of two states on 3 x 3 cells
  B36/S23History, LifeSuper             Any of those with the suffix History, Super or Investigator
  345/2/4, B2/S345/C4                   Generations
  R5,C0,M1,S34..58,B34..45,NM           Larger than Life
  R2,C0,S6-9,11,B7-8,NN                 HROT, with lists of counts
  M0,8,4,3,...  MS,D0;8;4;3;...         Margolus's blocks
  NW1,NN2,...,RS3,RB4, WeightedGen,...  MCell's Weighted Life and Weighted Generations
  R1/T3/C3/NM, R2/T4/C5/NM/GH           Cyclic, and Greenberg-Hastings
  W30                                   Wolfram's, in one dimension
  3D4,5/5, 3D0..6/1,3F                  Totalistic, in three dimensions
  FILE.rule, or NAME with --rule-dir    Golly's tables and trees, also FILE.table and FILE.tree
  FILE.hpp, FILE.py                     Your own, in C++ or Python. It is a program, and runs with your rights
)";

struct Entry {
  std::string_view name;
  std::string_view summary;
  /// With its parameters at their defaults.
  RulePointer rule;
  std::vector<ParameterRange> parameters;
};

std::vector<Entry> entries() {
  std::vector<Entry> all;
  for (const rules::NamedRule& rule : rules::named_rules())
    all.push_back({rule.name, rule.summary, rules::parse_rule(rule.name), {}});
  for (const rules::BuiltInRule& rule : rules::built_in_rules()) {
    all.push_back({rule.name, rule.summary, rules::parse_rule(rule.name), rule.parameters});
  }
  return all;
}

/// Null for a rule of fields.
Json states_of(const Rule& rule) { return as_field_rule(rule) == nullptr ? Json(rule.states()) : Json(); }

std::string parameter_lines(const std::vector<ParameterRange>& ranges) {
  std::string text;
  for (const ParameterRange& range : ranges) {
    text += fmt::format("  --param {} ({}){}{}\n", range.name, format_range(range), range.meaning.empty() ? "" : ": ",
                        range.meaning);
  }
  return text;
}

std::string data_lines(const FieldProgram& program) {
  std::string text;
  for (const Field& layer : program.layers) text += fmt::format("  --layer {} ({})\n", layer.name, layer.type.name());
  for (const FieldProgram::Table& table : program.tables)
    text += fmt::format("  --table {} ({}[{}])\n", table.name, table.type.name(), fmt::join(table.shape, "]["));
  return text;
}

std::string list_as_json() {
  Json list = Json::array();
  for (const Entry& entry : entries()) {
    Json parameters = Json::array();
    for (const ParameterRange& range : entry.parameters) {
      parameters.push_back({{"name", range.name},
                            {"default", range.default_value},
                            {"low", range.low},
                            {"high", range.high},
                            {"meaning", range.meaning}});
    }
    list.push_back({{"name", entry.name},
                    {"rule", entry.rule->name()},
                    {"states", states_of(*entry.rule)},
                    {"dimensions", entry.rule->dimensions()},
                    {"summary", entry.summary},
                    {"parameters", parameters}});
  }
  return json_text(list);
}

std::string list_as_text() {
  std::string text;
  for (const Entry& entry : entries()) {
    const std::string spelling = entry.rule->name() == entry.name ? "" : entry.rule->name();
    text += fmt::format("{:<20}{:<34}{}\n", entry.name, spelling, entry.summary);
    text += parameter_lines(entry.parameters);
  }
  return text + std::string(kOtherRules);
}

std::string_view bound_of(const model::RuleSummary& summary) {
  return summary.logic_bound <= summary.memory_bound ? "logic" : "memory";
}

Json obstacle_as_json(const Rule& rule, const ir::Obstacle& obstacle) {
  const FieldProgram::Place place = as_field_rule(rule)->program().place_of(obstacle.line);
  return {{"file", place.header.empty() ? rule.name() : place.header}, {"line", place.line}, {"cause", obstacle.cause}};
}

Json summary_as_json(const Rule& rule, const model::RuleSummary& summary, const model::Machine& machine) {
  Json fields = Json::array();
  for (const Field& field : fields_of(rule)) fields.push_back(field.declaration());
  return {{"rule", rule.name()},
          {"states", states_of(rule)},
          {"fields", fields},
          {"dimensions", rule.dimensions()},
          {"reach", rule.reach()},
          {"skeleton", summary.kernel},
          {"obstacle", summary.obstacle ? obstacle_as_json(rule, *summary.obstacle) : Json()},
          {"planes", summary.planes},
          {"gates", summary.gates},
          {"table_bytes", summary.table_bytes},
          {"fused_generations", summary.config.fused_steps},
          {"machine", machine.name},
          {"estimate", machine.estimate},
          {"bound_by", bound_of(summary)},
          {"logic_bound_cells_per_second", summary.logic_bound},
          {"memory_bound_cells_per_second", summary.memory_bound},
          {"forecast_cells_per_second", summary.forecast}};
}

std::string kernel_lines(const Rule& rule, const model::RuleSummary& summary) {
  const FieldRule* rule_in_cpp = as_field_rule(rule);
  const std::string fields =
      rule_in_cpp == nullptr
          ? ""
          : fmt::format(
                "fields    {}: {} a cell\n{}", describe(rule_in_cpp->fields()),
                summary.cell_bits % 8 == 0 ? counted(summary.cell_bits / 8, "byte") : counted(summary.cell_bits, "bit"),
                parameter_lines(parameter_ranges(rule_in_cpp->program())) + data_lines(rule_in_cpp->program()));
  if (const std::optional<ir::Obstacle>& obstacle = summary.obstacle) {
    return fmt::format("kernel    fields, {} a generation\n          a cell at a time, since {} {}\n{}",
                       counted(std::ssize(rule_in_cpp->program().stages()), "phase"),
                       rule_in_cpp->place_of(obstacle->line), obstacle->cause, fields);
  }
  const std::string table =
      summary.table_bytes > 0 ? ", and a table of " + format_bytes(static_cast<double>(summary.table_bytes)) : "";
  return fmt::format("kernel    {}, {} a pass\nplanes    {}\ngates     {} for each word of 32 cells{}\n{}",
                     summary.kernel, counted(summary.config.fused_steps, "generation"), summary.planes, summary.gates,
                     table, fields);
}

std::string summary_as_text(const Rule& rule, const model::RuleSummary& summary, const model::Machine& machine) {
  return fmt::format(
      "{}: {}{}, reach {}\n{}"
      "rate      on one {} of {}{}, in cells/s: bound by {}\n"
      "          logic allows {:.3g}, memory allows {:.3g}, the forecast is {:.3g}\n",
      rule.title(), as_field_rule(rule) == nullptr ? fmt::format("{} states, ", rule.states()) : "",
      dimensional(rule.dimensions()), rule.reach(), kernel_lines(rule, summary), machine.is_gpu() ? "GPU" : "core",
      machine.name, machine.estimate ? " (an estimate)" : "", bound_of(summary), summary.logic_bound,
      summary.memory_bound, summary.forecast);
}

}  // namespace

Options options_of(RulesSpec& spec) {
  return {{"Rules",
           {row({"rule", "RULE", "Show what this compiles to. Plain arguments are rules too.", Option::kPositional},
                spec.rules.names, any_text()),
            rule_dir_option(spec.rules.rule_dirs), parameter_option(spec.rules.parameters),
            row({"machine", "FILE", "The profile or preset that the rates are for. Default: h100-infiniband."},
                spec.machine, any_text())}},
          general_options()};
}

Report describe_rules(const RulesSpec& spec) {
  return translating_errors(1, [&]() -> Report {
    const Flags flags = to_flags(spec);
    const std::vector<RulePointer> rules = rules_of(spec.rules, flags);
    if (rules.empty()) return {list_as_text(), list_as_json()};
    const model::Machine machine = find_flag(flags, "machine") != nullptr
                                       ? required_machine({}, flags, Backend::kAuto)
                                       : model::machine_preset(RulesSpec{}.machine).value();
    Json list = Json::array();
    std::vector<std::string> texts;
    for (const RulePointer& rule : rules) {
      const model::RuleSummary summary = model::summarise(machine, rule);
      kernels::check_compiles(model::plan_for(machine, {model::large_problem(machine, rule)}));
      list.push_back(summary_as_json(*rule, summary, machine));
      texts.push_back(summary_as_text(*rule, summary, machine));
    }
    return {fmt::format("{}", fmt::join(texts, "\n")), json_text(list)};
  });
}

}  // namespace halocell::api
