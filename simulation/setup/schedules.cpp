// Settles a run's schedules from lists of points and from CSV files.
#include <fmt/ranges.h>

#include <cmath>

#include "compiler/ir/parameters.hpp"
#include "io/rasters/raster.hpp"
#include "io/tables/tables.hpp"
#include "plan/schedule_points.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

Schedule empty_schedule(const std::string& name, const Rule& rule) {
  const std::size_t index = index_named(rule.parameters(), name, "parameter", rule);
  const FieldRule* fields = as_field_rule(rule);
  return {.parameter = rule.parameters()[index].name,
          .is_whole = fields != nullptr && fields->program().parameters[index].type.kind != FieldType::kReal};
}

/// What lies between two values that the rule takes needs no check, unless it must be a whole number.
void check_values(const Schedule& schedule, const RulePointer& rule) {
  if (schedule.points.empty()) throw InputError("the schedule of {} has no values", schedule.parameter);
  const auto [lowest, highest] = std::ranges::minmax(schedule.points, {}, &Schedule::Knot::value);
  for (const auto& [generation, value] : schedule.is_whole ? schedule.points : std::vector{lowest, highest}) {
    const Parameter given{schedule.parameter, value};
    with_origin(fmt::format("the schedule at generation {}", generation),
                [&] { rules::with_parameters(rule, {given}); });
  }
}

Schedule listed_schedule(const std::string& text, const RulePointer& rule) {
  const auto [name, list] = split_named(text);
  Schedule schedule = empty_schedule(name, *rule);
  add_listed_points(list, schedule);
  check_values(schedule, rule);
  return schedule;
}

/// A blank cell is no point.
Schedule schedule_of_column(const io::Columns& table, std::size_t column, const std::string& name,
                            const ScheduleFile& source, const RulePointer& rule) {
  Schedule schedule = empty_schedule(name, *rule);
  for (std::size_t row = 0; row < table.values[column].size(); ++row) {
    if (table.is_blank(column, row)) continue;
    const std::pair point(table.number(*table.find("generation"), row), table.number(column, row));
    with_origin(table.origin(row), [&] { add_point(point.first, point.second, schedule); });
  }
  with_origin(source.file, [&] { check_values(schedule, rule); });
  return schedule;
}

/// Without a name, each column of numbers must be a parameter's, so that none is lost to a slip in its heading.
std::vector<Schedule> schedules_in(const ScheduleFile& source, const RulePointer& rule) {
  const io::Columns table = io::read_columns(source.file);
  if (!table.find("generation"))
    throw InputError("{} needs a column named generation, and has: {}", source.file, fmt::join(table.names, ", "));
  if (!source.name.empty()) {
    const std::string heading = source.part.empty() ? source.name : source.part.substr(1);
    const std::optional<std::size_t> column = table.find(heading);
    if (!column)
      throw InputError("{} has no column {}, only: {}", source.file, in_quotes(heading), fmt::join(table.names, ", "));
    return {schedule_of_column(table, *column, source.name, source, rule)};
  }
  std::vector<Schedule> all;
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    const std::string& name = table.names[column];
    if (name.empty() || lower_case(name) == "generation") continue;
    if (find_parameter(rule->parameters(), name) != nullptr) {
      all.push_back(schedule_of_column(table, column, name, source, rule));
    } else if (std::ranges::any_of(table.values[column], [](double value) { return !std::isnan(value); })) {
      throw InputError(
          "{0} has a column {1}, and {2} has no such parameter. To take only some columns, give each as "
          "--schedule NAME={0} or NAME={0}:COLUMN",
          source.file, in_quotes(name), rule->name());
    }
  }
  if (all.empty()) throw InputError("{} has no column that is named as a parameter of {}", source.file, rule->name());
  return all;
}

/// A checkpoint keeps only a digest of its schedules.
void check_not_forgotten(const ProblemRequest& request, const Setup& setup, const std::vector<Schedule>& schedules) {
  const io::CheckpointReader* input = input_checkpoint(setup);
  if (input == nullptr || request.steps == 0) return;
  for (const auto& [name, value] : setup.problem.rule->parameters()) {
    if (input->header().run.data.contains("schedule of " + name) && !is_set(request, name) &&
        std::ranges::count(schedules, name, &Schedule::parameter) == 0) {
      throw InputError("{0} ran with a schedule of {1}: give that --schedule again, or --param {1}=VALUE",
                       request.input->string(), name);
    }
  }
}

}  // namespace

ScheduleFile schedule_file(const std::string& text) {
  std::error_code ignored;
  const auto [name, rest] = split_named(text);
  if (name.empty() || std::filesystem::exists(text, ignored)) return {"", text, ""};
  const std::string file = io::raster_file(rest).string();
  const bool is_file =
      std::filesystem::exists(file, ignored) || rest.find_first_not_of("0123456789.,:+-eE ") != std::string::npos;
  return is_file && !parse_number<double>(split(rest, ":").front()) ? ScheduleFile{name, file, rest.substr(file.size())}
                                                                    : ScheduleFile{};
}

void add_schedules(const ProblemRequest& request, Setup& setup) {
  Problem& problem = setup.problem;
  std::vector<Schedule> all;
  for (const Sourced& given : request.schedules) {
    given.parse([&](const std::string& text) {
      const ScheduleFile source = schedule_file(text);
      if (!source.file.empty()) setup.spared.emplace_back(source.file);
      for (const Schedule& schedule : source.file.empty() ? std::vector{listed_schedule(text, problem.rule)}
                                                          : schedules_in(source, problem.rule)) {
        if (std::ranges::count(all, schedule.parameter, &Schedule::parameter) > 0)
          throw InputError("{} has more than one schedule", schedule.parameter);
        if (is_set(request, schedule.parameter))
          throw InputError("{} has a schedule, and so cannot be given with --param or --replicas too",
                           schedule.parameter);
        all.push_back(schedule);
      }
    });
  }
  check_not_forgotten(request, setup, all);
  std::ranges::sort(all, {}, &Schedule::parameter);
  for (const Schedule& schedule : all)
    problem.rule = rules::with_parameters(problem.rule, {{schedule.parameter, schedule.points.back().value}});
  problem.with_parameters = rules::with_parameters;
  problem.set_schedules(std::move(all));
}

}  // namespace halocell::simulation
