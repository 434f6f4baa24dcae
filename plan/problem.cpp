#include "plan/problem.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"

namespace halocell {

Parameters Replica::settings() const {
  Parameters all = rule->parameters();
  if (soup) all.push_back({"soup", *soup});
  return all;
}

Parameters Problem::scheduled(Index generation) const {
  Parameters values;
  for (const Schedule& schedule : schedules) values.push_back({schedule.parameter, schedule.at(generation)});
  return values;
}

Parameters Problem::as_scheduled(Parameters parameters, Index generation) const {
  for (const Schedule& schedule : schedules) {
    const auto found = std::ranges::find(parameters, schedule.parameter, &Parameter::name);
    if (found != parameters.end()) found->value = schedule.at(generation);
  }
  return parameters;
}

std::vector<Replica> Problem::replicas_at(Index generation) const {
  std::vector<Replica> all(replica_count());
  for (Index number = 0; number < replica_count(); ++number) {
    const Replica own = replica(number);
    const bool is_as_before = number > 0 && own.rule == (*replicas)[number - 1].rule;
    all[number] = {schedules.empty() ? own.rule
                   : is_as_before    ? all[number - 1].rule
                                     : with_parameters(own.rule, as_scheduled(own.rule->parameters(), generation)),
                   own.seed};
  }
  return all;
}

void Problem::set_schedules(std::vector<Schedule> all) {
  schedules = std::move(all);
  for (const Schedule& schedule : schedules) {
    if (const FieldRule* fields = as_field_rule(*rule)) rule = fields->opened(schedule.parameter);
  }
}

void Problem::set_replicas(std::vector<Replica> all) {
  rule = all.front().rule;
  if (const FieldRule* fields = as_field_rule(*rule)) {
    std::vector<RulePointer> rules(all.size());
    std::ranges::transform(all, rules.begin(), &Replica::rule);
    rule = fields->among(rules);
  }
  seed = all.front().seed;
  size[kZ] = (dimensions() == kAxes ? replica_depth() : 1) * std::ssize(all);
  replicas = std::make_shared<const std::vector<Replica>>(std::move(all));
  set_schedules(schedules);
}

void Problem::set_rules(const std::vector<RulePointer>& rules) {
  if (replicas) {
    std::vector<Replica> all = *replicas;
    for (std::size_t z = 0; z < all.size(); ++z) all[z].rule = rules[z];
    set_replicas(std::move(all));
  } else {
    rule = rules.front();
    set_schedules(schedules);
  }
  for (const std::string& name : steered) rule = as_field_rule(*rule)->opened(name);
}

std::vector<Index> Problem::along_axes(const Point& extents, Index depth) const {
  if (is_stacked()) return {extents[kX], extents[kY], depth, extents[kZ] / depth};
  std::vector<Index> numbers(extents.begin(), extents.begin() + dimensions());
  if (replicas) numbers.push_back(extents[kZ]);
  return numbers;
}

Point Problem::split_of(std::span<const Index> numbers) const {
  Point split{1, 1, 1};
  std::copy_n(numbers.begin(), dimensions(), split.begin());
  if (is_stacked() && split[kZ] != 1)
    throw InputError("a replica is not cut along z: give AxBx1xR, with R blocks along the replicas");
  if (std::ssize(numbers) > dimensions()) split[kZ] = numbers.back();
  return split;
}

Point Problem::reach(Index generations) const {
  Point reach{};
  std::fill_n(reach.begin(), ghost_axes(), generations * rule->reach());
  return reach;
}

Parameters Problem::shared_parameters() const {
  Parameters shared = rule->parameters();
  for (Index z = 0; replicas && z < replica_count(); ++z) {
    const Parameters own = replica(z).rule->parameters();
    std::erase_if(shared, [&](const Parameter& parameter) { return std::ranges::count(own, parameter) == 0; });
  }
  return shared;
}

bool Problem::shares_seed() const {
  return !replicas || std::ranges::count(*replicas, seed, &Replica::seed) == replica_count();
}

Box Problem::live_box() const {
  constexpr Index kEndless = Index{1} << 60;
  Point margin{};
  for (int axis = 0; axis < dimensions(); ++axis) margin[axis] = is_dead(axis) ? 0 : kEndless;
  return grid().grown(margin);
}

bool Problem::has_dead_edge() const { return is_dead(kX) || is_dead(kY) || is_dead(kZ); }

std::string Problem::boundary_name() const {
  return plane ? format_rim(plane->rim) : format_boundaries(boundaries, dimensions());
}

CellFormat cell_format(const Fields& fields) {
  return is_ranged(fields) ? CellFormat{planes_before(fields)} : CellFormat::of_words(words_before(fields));
}

CellFormat narrowed_format(const Fields& fields) {
  CellFormat format = cell_format(fields);
  int plane = 0;
  for (const Field& field : format.whole_words ? fields : Fields{}) {
    for (const int end = plane + field.words(); plane < std::min(end, 64); ++plane) {
      if (field.type.bytes < 4)
        (field.type.bytes == 1 ? format.byte_planes : format.half_planes) |= std::uint64_t{1} << plane;
    }
  }
  return format;
}

CellFormat Problem::format() const { return has_fields() ? cell_format(fields_of(*rule)) : CellFormat{rule->planes()}; }

bool Problem::has_fields() const { return as_field_rule(*rule) != nullptr; }

Index Problem::packed_bytes() const {
  return format().whole_words ? grid().cells() * packed_cell_bytes(fields_of(*rule))
                              : ceil_div(grid().cells(), 8) * format().planes;
}

void check_limits(const Problem& problem) {
  if (problem.steps < 0 || problem.steps > kMaxGenerations) {
    throw InputError("steps must be between 0 and 2^61, not {}", problem.steps);
  }
  const std::string size = format_extents(problem.replica_size(), problem.dimensions());
  Index room = kMaxCells;
  for (const Index side : problem.size) {
    if (side < 1 || side > kLongestSide) throw InputError("each side of a grid must be from 1 to 2^36, not {}", size);
    room /= side;
  }
  if (room == 0) throw InputError("a grid of {} is past the limit of 2^54 cells", size);
  if (problem.has_fields() && problem.grid().cells() > kMaxFieldCells) {
    throw InputError("a grid of {} is past the limit of 2^42 cells for a C++ rule", size);
  }
}

std::string format_point(const Point& point, int dimensions) {
  return fmt::format("{}", fmt::join(point.begin(), point.begin() + dimensions, ", "));
}

std::string_view dimensional(int dimensions) {
  constexpr std::array kWords{"one-dimensional", "two-dimensional", "three-dimensional"};
  return kWords.at(dimensions - 1);
}

void check_period(const Problem& problem) {
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (problem.is_endless(axis) && !problem.has_fields()) continue;  // No signal goes round.
    if (!problem.wraps(axis) || problem.replica_size()[axis] % problem.rule->period() == 0) continue;
    const int period = problem.rule->period();
    throw InputError("{} updates {}, which does not fit round a torus of {}: each side that wraps must be {}",
                     problem.rule->name(), problem.has_fields() ? "its cells in a pattern" : "a checkerboard",
                     format_extents(problem.replica_size(), problem.dimensions()),
                     period == 2 ? "even" : fmt::format("a multiple of {}", period));
  }
}

std::string format_extents(const Point& extents, int dimensions) {
  return fmt::format("{}", fmt::join(extents.begin(), extents.begin() + dimensions, "x"));
}

Point parse_extents(std::string_view text, int dimensions, std::string_view what) {
  const std::vector<std::string> parts = split(text, "xX");
  Point extents{1, 1, 1};
  if (std::ssize(parts) != dimensions) {
    throw InputError("{} {} must be {}{}, one for each axis of the rule, like {}", what, in_quotes(text),
                     counted(dimensions, "number"), dimensions > 1 ? " joined by x" : "",
                     format_extents({4, 2, 2}, dimensions));
  }
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::optional<Index> extent = parse_integer(parts[axis]);
    if (!extent || *extent < 1 || *extent > kLongestSide) {
      throw InputError("{} {}: {} is not a whole number from 1 to 2^36", what, in_quotes(text), in_quotes(parts[axis]));
    }
    extents[axis] = *extent;
  }
  return extents;
}

std::string format_split(const Point& split, const Problem& problem) {
  return fmt::format("{}", fmt::join(problem.along_axes(split), "x"));
}

Point parse_split(std::string_view text, const Problem& problem) {
  const int dimensions = problem.dimensions();
  const std::size_t last =
      problem.replicas && std::ssize(split(text, "xX")) == dimensions + 1 ? text.find_last_of("xX") : text.size();
  const Point blocks = parse_extents(text.substr(0, last), dimensions, "split");
  std::vector<Index> numbers(blocks.begin(), blocks.begin() + dimensions);
  if (last < text.size()) numbers.push_back(parse_extents(text.substr(last + 1), 1, "split")[kX]);
  return problem.split_of(numbers);
}

}  // namespace halocell
