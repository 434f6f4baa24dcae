#include "report/tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "model/scaling.hpp"

namespace halocell::report {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
std::string signed_percent(const std::optional<double>& error) {
  return error ? fmt::format("{:+.1f}%", 100 * *error) : "-";
}

std::string format_hours(double hours) {
  return hours >= 100 && hours < 1e7 ? fmt::format("{:.0f}", hours) : fmt::format("{:.3g}", hours);
}

/// The words that rows would repeat, each under a letter.
class Footnotes {
 public:
  explicit Footnotes(const std::vector<model::Forecast>& rows) {
    const auto add = [&](const std::string& note) {
      if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
    };
    for (const model::Forecast& row : rows) add(notes_of(row).front());
    for (const model::Forecast& row : rows) std::ranges::for_each(notes_of(row), add);
  }

  std::string marks_of(const model::Forecast& row) const {
    const std::vector<std::string> own = notes_of(row);
    std::string marks;
    for (std::size_t i = 0; i < notes_.size(); ++i) marks += std::ranges::count(own, notes_[i]) > 0 ? mark(i) : "";
    return marks;
  }

  std::string text() const {
    std::string text;
    for (std::size_t i = 0; i < notes_.size(); ++i) text += fmt::format("  {}  {}\n", mark(i), notes_[i]);
    return text;
  }

 private:
  static std::vector<std::string> notes_of(const model::Forecast& row) {
    std::vector<std::string> notes{"bound by " + row.bottleneck};
    for (const std::string& what : row.unmeasured) notes.push_back("unmeasured: " + what);
    return notes;
  }

  /// a to z, then a1 to z1, and so on.
  static std::string mark(std::size_t i) {
    return static_cast<char>('a' + i % 26) + (i < 26 ? "" : std::to_string(i / 26));
  }

  std::vector<std::string> notes_;
};

bool network_matters(const std::vector<model::Forecast>& rows) {
  return std::ranges::any_of(
      rows, [](const model::Forecast& row) { return row.half_bandwidth_seconds > 1.01 * row.step_seconds; });
}

/// Nothing where the rows are all of one size, or nothing is stepped.
std::optional<std::string> where_devices_stop_paying(const std::vector<model::Forecast>& unsorted) {
  const std::vector<model::Forecast> rows = model::possible_rows(unsorted);
  const auto devices = [&](std::size_t i) { return rows[i].job.placement.devices(); };
  if (devices(0) == devices(rows.size() - 1) || rows.front().job.problem.steps == 0) return std::nullopt;
  const std::size_t last = model::last_that_pays(rows);
  if (last + 1 == rows.size())
    return fmt::format("More devices pay all the way to {}.", counted(devices(last), "device"));
  if (model::speed_up(rows[last], rows[last + 1]) <= 1)
    return fmt::format("More devices stop paying after {}: on {}, the whole run is no quicker.", devices(last),
                       devices(last + 1));
  return fmt::format(
      "More devices stop paying after {}: on {}, each does under half of what it did on {}, over the whole run.",
      devices(last), devices(last + 1), devices(0));
}

/// The causes that each take 2% of the stepping or more, the greatest first.
std::string losses_of(const model::Forecast& row) {
  std::vector<std::pair<double, std::string_view>> losses{
      {row.parts.compute_seconds - row.ideal_seconds, "smaller blocks, which fill a device less well"}};
  for (const model::TimeParts::Name& name :
       std::span(model::TimeParts::kNames).subspan(1, model::TimeParts::kSteppingParts - 1))
    losses.emplace_back(row.parts.*name.member, name.words);
  std::ranges::sort(losses, std::greater());
  std::vector<std::string> texts;
  for (const auto& [seconds, words] : losses) {
    if (seconds > 0.02 * row.step_seconds)
      texts.push_back(fmt::format("{} ({:.0f}%)", words, 100 * seconds / row.step_seconds));
  }
  return fmt::format("{}", fmt::join(texts, "; "));
}

/// Of the first rows on which the stepping, and the whole run, lose much.
void explain_efficiency(const std::vector<model::Forecast>& unsorted, std::vector<std::string>& remarks) {
  constexpr double kPoor = 0.8;
  const std::vector<model::Forecast> rows = model::possible_rows(unsorted);
  if (rows.size() == 1 || rows.front().job.problem.steps == 0) return;
  const auto devices = [](const model::Forecast& row) { return counted(row.job.placement.devices(), "device"); };
  const auto slow = std::ranges::find_if(
      rows, [](const model::Forecast& row) { return row.efficiency() < kPoor && !losses_of(row).empty(); });
  if (slow != rows.end())
    remarks.push_back(fmt::format("Efficiency first falls under {:.0f}% on {}, where stepping is lost to {}.",
                                  100 * kPoor, devices(*slow), losses_of(*slow)));
  const auto idle = std::ranges::find_if(
      rows, [](const model::Forecast& row) { return row.step_seconds < kPoor * row.total_seconds; });
  if (idle == rows.end()) return;
  const double start = idle->parts.startup_seconds + idle->parts.compile_seconds;
  remarks.push_back(fmt::format("On {}, {} takes {:.0f}% of the whole run, and more devices hardly shorten that.",
                                devices(*idle), start > idle->parts.output_seconds ? "start-up" : "output",
                                100 * std::max(start, idle->parts.output_seconds) / idle->total_seconds));
}

/// Each row's layout and stepping time, and then its line of `rest`.
Table with_layouts(const std::vector<model::Forecast>& rows, const Table& rest) {
  Table table{{"nodes", "devices", "grid", "split", "depth", "stepping"}};
  const bool weak = model::grid_varies(rows);
  for (const model::Forecast& row : rows) {
    const model::Job& job = row.job;
    table.push_back({std::to_string(job.placement.nodes()), std::to_string(job.placement.devices()),
                     weak ? format_extents(job.problem.replica_size(), job.problem.dimensions()) : "",
                     format_split(*job.layout.split, job.problem), std::to_string(*job.layout.halo_depth),
                     format_seconds(row.step_seconds)});
  }
  for (std::size_t i = 0; i < table.size(); ++i) table[i].insert(table[i].end(), rest[i].begin(), rest[i].end());
  return without_empty_columns(table);
}

}  // namespace

Table table_of(const std::vector<model::Forecast>& rows) {
  Table table{{"90% range", "net /2, x2", "whole run", "eff.", "memory", "GPU-h", "node-h", "grade", "notes"}};
  const Footnotes notes(rows);
  const bool network = network_matters(rows);
  for (const model::Forecast& row : rows) {
    const auto changes = [&](double a, double b) {
      if (row.step_seconds <= 0) return std::string();
      return fmt::format("{:+.0f}% {:+.0f}%", 100 * (a / row.step_seconds - 1), 100 * (b / row.step_seconds - 1));
    };
    table.push_back(
        {changes(row.low_seconds, row.high_seconds),
         network && row.half_bandwidth_seconds ? changes(*row.half_bandwidth_seconds, *row.double_bandwidth_seconds)
                                               : "",
         format_seconds(row.total_seconds), fmt::format("{:.0f}%", 100 * row.efficiency()),
         format_bytes(static_cast<double>(row.bytes_per_device)) + (row.fits ? "" : "!"),
         row.gpu_hours > 0 ? format_hours(row.gpu_hours) : "", row.gpu_hours > 0 ? "" : format_hours(row.node_hours),
         std::string(name_of(row.grade)), notes.marks_of(row)});
  }
  return with_layouts(rows, table);
}

Table wide_table_of(const std::vector<model::Forecast>& rows) {
  Table table{{"nodes", "devices", "grid", "whole run", "90% range", "speed-up", "stepping", "its efficiency",
               "GPU-hours", "node-hours", "memory each"}};
  const model::Forecast first = model::possible_rows(rows).front();
  const bool weak = model::grid_varies(rows);
  for (const model::Forecast& row : rows) {
    const model::Job& job = row.job;
    table.push_back({std::to_string(job.placement.nodes()), std::to_string(job.placement.devices()),
                     weak ? format_extents(job.problem.replica_size(), job.problem.dimensions()) : "",
                     format_seconds(row.total_seconds),
                     format_seconds(row.low_total_seconds) + " to " + format_seconds(row.high_total_seconds),
                     format_hours(model::speed_up(first, row)), format_seconds(row.step_seconds),
                     fmt::format("{:.0f}%", 100 * row.efficiency()),
                     row.gpu_hours > 0 ? format_hours(row.gpu_hours) : "", format_hours(row.node_hours),
                     format_bytes(static_cast<double>(row.bytes_per_device)) + (row.fits ? "" : " TOO MUCH")});
  }
  return without_empty_columns(table);
}

Table causes_of(const std::vector<model::Forecast>& rows) {
  Table table{{"devices", "grade", "split", "depth", "bound by", "stepping lost to"}};
  for (const model::Forecast& row : rows) {
    table.push_back({std::to_string(row.job.placement.devices()), std::string(name_of(row.grade)),
                     format_split(*row.job.layout.split, row.job.problem), std::to_string(*row.job.layout.halo_depth),
                     row.bottleneck, losses_of(row)});
  }
  return without_empty_columns(table);
}

std::string remark_on_ranges(const std::vector<model::Forecast>& rows) {
  const auto [fewest, most] = std::ranges::minmax(rows | std::views::transform(&model::Forecast::own_misses));
  if (most == 0)
    return fmt::format("The ranges are those that halocell ships, until {} such runs have finished here.",
                       model::kMinMisses);
  return fmt::format("{} ranges come from {} runs that finished here.", fewest > 0 ? "The" : "Some of the", most);
}

std::string describe(const model::Cost& cost) {
  const bool on_gpus = cost.gpu_hours > 0;
  return fmt::format("{} {}-hours (90% range: {} to {})", format_hours(on_gpus ? cost.gpu_hours : cost.node_hours),
                     on_gpus ? "GPU" : "node", format_hours(cost.low_hours), format_hours(cost.high_hours));
}

Table table_of(const std::vector<model::Case>& cases) {
  Table table{{"job", "steps", "measured", "forecast", "error", "in range", "whole run", "communication", "if ideal",
               "record"}};
  for (const model::Case& each : cases) {
    table.push_back({model::describe(each.forecast.job), std::to_string(each.forecast.job.problem.steps),
                     format_seconds(each.step_seconds), format_seconds(each.forecast.step_seconds),
                     signed_percent(each.step_error()), each.in_range() ? "yes" : "no",
                     signed_percent(each.total_error()), signed_percent(each.communication_error()),
                     signed_percent(each.ideal_error()), each.source});
  }
  return without_empty_columns(table);
}

Table summary_of(const model::Validation& validation) {
  Table table{{"error of", "cases", "median", "90th percentile", "worst"}};
  const auto add = [&](const std::string& name, const model::Errors& of) {
    if (of.count > 0)
      table.push_back({name, std::to_string(of.count), percent(of.median), percent(of.p90), percent(of.worst)});
  };
  add("stepping", validation.step);
  if (validation.by_kind.size() > 1) {
    for (const auto& [kind, errors] : validation.by_kind) add("stepping: " + kind, errors);
  }
  add("the whole run", validation.total);
  add("communication alone", validation.communication);
  add("assuming ideal scaling", validation.ideal);
  return table;
}

std::string remark_on(const model::Validation& validation) {
  return fmt::format("The 90% range holds {:.0f}% of the runs. {} of {} are bound by communication or launches.",
                     100 * validation.share_in_range,
                     std::ranges::count_if(validation.cases, &model::Case::bound_by_communication),
                     validation.cases.size());
}

std::vector<std::string> remarks_on_set_aside(const model::Validation& validation) {
  std::vector<std::string> remarks;
  remarks.reserve(validation.set_aside.size());
  for (const model::Case& each : validation.set_aside) {
    remarks.push_back(fmt::format("{} is no test of the model, since {}. It stepped for {}, against a forecast of {}.",
                                  each.source, *each.departure, format_seconds(each.step_seconds),
                                  format_seconds(each.forecast.step_seconds)));
  }
  return remarks;
}

std::string to_text(const model::Validation& validation) {
  std::string text;
  if (!validation.cases.empty())
    text = fmt::format("{}\n{}{}\n", aligned(table_of(validation.cases)), aligned(summary_of(validation)),
                       remark_on(validation));
  for (const std::string& remark : remarks_on_set_aside(validation)) text += remark + '\n';
  return text;
}

std::string to_text(const std::vector<model::Forecast>& rows) {
  const bool all_fit = std::ranges::all_of(rows, &model::Forecast::fits);
  return aligned(table_of(rows)) + Footnotes(rows).text() + (all_fit ? "" : "  !  does not fit in memory\n");
}

std::vector<std::string> remarks_on(const model::Machine& machine, const std::vector<model::Forecast>& rows) {
  std::vector<std::string> remarks;
  if (machine.estimate) {
    remarks.push_back(fmt::format("This machine is an estimate from published figures: {} was measured.",
                                  machine.probes.empty() ? "none of it" : "only the probed block"));
  }
  if (std::ranges::any_of(rows, [](const model::Forecast& row) { return row.half_bandwidth_seconds.has_value(); }) &&
      !network_matters(rows)) {
    remarks.emplace_back("Half or double the network's bandwidth changes the stepping by under 1%.");
  }
  if (!rows.empty() && rows.front().job.problem.plane) {
    remarks.push_back(
        fmt::format("The pattern is unbounded. These times and bytes are for its fastest possible growth, and most "
                    "patterns take far less.{}",
                    rows.front().likely_step_seconds ? "" : " --probe gives a likely time."));
  }
  for (const model::Forecast& row : rows) {
    if (!row.likely_step_seconds) continue;
    remarks.push_back(
        fmt::format("A trial left out cells that cannot change. On {}, the stepping is likely to take {}, not {}.",
                    counted(row.job.placement.devices(), "device"), format_seconds(*row.likely_step_seconds),
                    format_seconds(row.step_seconds)));
  }
  explain_efficiency(rows, remarks);
  if (const auto remark = where_devices_stop_paying(rows)) remarks.push_back(*remark);
  if (rows.size() == 1) {
    std::vector<std::string> parts;
    for (const model::TimeParts::Name& name : model::TimeParts::kNames) {
      const double seconds = rows.front().parts.*name.member;
      if (seconds > 1e-6 * rows.front().total_seconds)
        parts.push_back(fmt::format("{} {}", name.words, format_seconds(seconds)));
    }
    remarks.push_back(fmt::format("Parts: {}.", fmt::join(parts, ", ")));
  }
  return remarks;
}

}  // namespace halocell::report
