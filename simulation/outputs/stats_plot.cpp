// Draws a file of statistics.
#include <cmath>
#include <fstream>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/parameters.hpp"
#include "report/plot.hpp"
#include "simulation/observers/quantities.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::simulation {
namespace {

constexpr std::size_t kMaxLines = 7;

using Row = std::vector<double>;

/// Evenly spaced rows of however many there are, and the last.
class SomeRows {
 public:
  void add(const Row& row) {
    constexpr std::size_t kMaxRows = 2048;
    if (count_ > 0 && (count_ - 1) % spacing_ != 0) rows_.pop_back();
    if (rows_.size() == kMaxRows) {
      for (std::size_t i = 1; i < kMaxRows / 2; ++i) rows_[i] = std::move(rows_[2 * i]);
      rows_.resize(kMaxRows / 2);
      spacing_ *= 2;
    }
    rows_.push_back(row);
    ++count_;
  }

  report::Series curve(std::size_t column, std::string label, std::size_t colour) const {
    report::Series series{std::move(label), report::Series::kCurve, static_cast<int>(colour), {}};
    for (const Row& row : rows_) series.dots.push_back({row.front(), row.at(column), ""});
    return series;
  }

 private:
  std::vector<Row> rows_;
  Index count_ = 0;
  Index spacing_ = 1;
};

struct Readings {
  std::vector<std::string> names;
  std::vector<SomeRows> replicas;

  std::size_t column(const std::string& name) const { return std::ranges::find(names, name) - names.begin(); }
};

Readings read_table(const std::filesystem::path& path, const Problem& problem) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw InputError("cannot plot {}, which cannot be read", path.string());
  Readings table{split(line, ","), std::vector<SomeRows>(std::min<std::size_t>(problem.replica_count(), kMaxLines))};
  for (Row row; std::getline(file, line); row.clear()) {
    for (const std::string& cell : split(line, ",")) row.push_back(parse_number<double>(cell).value_or(NAN));
    row.resize(table.names.size() + 1);  // Without replicas, this last 0 stands for their column.
    const double replica = row[table.column("replica")];
    if (replica >= 0 && replica < static_cast<double>(table.replicas.size()))
      table.replicas[static_cast<std::size_t>(replica)].add(row);
  }
  return table;
}

/// What it differs in from the others.
std::string label_of(const Problem& problem, Index z) {
  if (!problem.replicas) return {};
  const Replica replica = problem.replica(z);
  const Parameters shared = problem.shared_parameters();
  Parameters own = replica.settings();
  std::erase_if(own, [&](const Parameter& parameter) { return std::ranges::count(shared, parameter) > 0; });
  const bool needs_seed = std::ranges::count_if(*problem.replicas, std::bind_front(&Replica::is_like, replica)) > 1;
  return trimmed(format_parameters(own) + (replica.input.empty() ? "" : " " + replica.input) +
                 (needs_seed ? fmt::format(" seed={}", replica.seed) : ""));
}

}  // namespace

void plot_stats(const Outputs& request, const Problem& problem) {
  const Readings table = read_table(*request.stats, problem);
  const auto scale = request.stats_per_decade > 0 ? report::Axis::kLog10 : report::Axis::kLinear;
  std::vector<std::string> charts;
  const auto add_chart = [&](const std::string& name, const std::vector<report::Series>& curves) {
    const bool positive = std::ranges::all_of(curves, [](const report::Series& curve) {
      return std::ranges::all_of(curve.dots, [](const report::Dot& dot) { return dot.y >= 0; });
    });
    charts.push_back(report::plot_svg(problem.rule->name() + ": " + name, {"generation", scale},
                                      {name, positive ? scale : report::Axis::kLinear}, curves));
  };
  const Quantities quantities(problem, request);
  std::vector<std::string> names = quantities.observed();
  for (const Schedule& schedule : problem.schedules) names.push_back(schedule.parameter);
  for (const std::string& name : names) {
    std::vector<report::Series> curves;
    curves.reserve(table.replicas.size());
    for (const SomeRows& rows : table.replicas) {
      curves.push_back(rows.curve(table.column(name), label_of(problem, std::ssize(curves)), curves.size()));
    }
    add_chart(name, curves);
  }
  std::vector<report::Series> states;
  for (std::size_t state = 1; state <= kMaxLines && !problem.replicas && !problem.has_fields(); ++state) {
    const std::size_t column = table.column(fmt::format("state_{}", state));
    if (column < table.names.size())
      states.push_back(table.replicas.front().curve(column, fmt::format("state {}", state), state - 1));
  }
  if (states.size() > 1) add_chart("cells", states);
  write_file(*request.plot, report::stacked_svg(charts));
}

}  // namespace halocell::simulation
