#include "report/figures.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <set>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "model/scaling.hpp"
#include "report/plot.hpp"
#include "report/tables.hpp"

namespace halocell::report {
namespace {

using model::Forecast;
using Quantity = std::function<double(const Forecast&)>;

class Study {
 public:
  Study(const std::vector<Forecast>& rows, const std::vector<model::Case>& measured)
      : rows_(rows), measured_(measured) {}

  std::vector<Series> times() const {
    std::vector<Series> all{band("90% range", &Forecast::low_total_seconds, &Forecast::high_total_seconds),
                            line("ideal from one device", Series::kDashed, kGrey, &Forecast::ideal_seconds),
                            stepping(&Forecast::step_seconds),
                            line("whole run", Series::kLine, kBlue, &Forecast::total_seconds),
                            dots([](const model::Case& each) { return each.total_seconds; })};
    if (std::ranges::any_of(rows_,
                            [](const Forecast& row) { return row.half_bandwidth_seconds > 1.01 * row.step_seconds; })) {
      all.push_back(line("stepping at half the network's bandwidth", Series::kDashed, kOrange,
                         [](const Forecast& row) { return row.half_bandwidth_seconds.value_or(row.step_seconds); }));
    }
    return all;
  }

  std::vector<Series> speed_ups() const {
    const Forecast& first = rows_.front();
    const auto whole = [&](const Forecast& row) { return model::speed_up(first, row); };
    return {
        line("ideal", Series::kDashed, kGrey, [&](const Forecast& row) { return processors(row) / processors(first); }),
        stepping([&](const Forecast& row) {
          return whole(row) * first.step_seconds / first.total_seconds * row.total_seconds / row.step_seconds;
        }),
        line("whole run", Series::kLine, kBlue, whole), dots([&](const model::Case& each) {
          return whole(each.forecast) * each.forecast.total_seconds / each.total_seconds;
        })};
  }

  /// An error in the kernel's speed would move the ideal too, so only the links widen this band.
  std::vector<Series> efficiencies() const {
    const auto share = [](double Forecast::*seconds) {
      return [seconds](const Forecast& row) { return row.*seconds > 0 ? 100 * row.ideal_seconds / row.*seconds : 100; };
    };
    const auto ideal_for = [&](const model::Case& each) {
      const auto row = std::ranges::find(rows_, each.forecast.job.problem.size,
                                         [](const Forecast& of) { return of.job.problem.size; });
      return model::grid_varies(rows_) && row != rows_.end() ? row->ideal_seconds : each.forecast.ideal_seconds;
    };
    return {
        band("links half to twice as quick", share(&Forecast::worst_link_seconds), share(&Forecast::best_link_seconds)),
        line("ideal", Series::kDashed, kGrey, [](const Forecast& /*row*/) { return 100; }),
        stepping(share(&Forecast::step_seconds)),
        line("whole run", Series::kLine, kBlue, share(&Forecast::total_seconds)),
        dots([&](const model::Case& each) { return 100 * ideal_for(each) / each.step_seconds; }, "measured stepping")};
  }

  bool counts_gpus() const { return rows_.front().gpu_hours > 0; }

  std::vector<Series> costs() const {
    const auto hours = [&](const Forecast& row, double seconds) {
      return (counts_gpus() ? row.gpu_hours : row.node_hours) * seconds / row.total_seconds;
    };
    const auto of = [&](double Forecast::*seconds) {
      return [&hours, seconds](const Forecast& row) { return hours(row, row.*seconds); };
    };
    return {band("90% range", of(&Forecast::low_total_seconds), of(&Forecast::high_total_seconds)),
            line("whole run", Series::kLine, kBlue, of(&Forecast::total_seconds)),
            dots([&](const model::Case& each) { return hours(each.forecast, each.total_seconds); })};
  }

 private:
  static double processors(const Forecast& row) {
    return real(row.job.placement.devices()) * row.job.placement.processors;
  }
  static Dot dot_of(const Forecast& row, double y) {
    return {real(row.job.placement.devices()), y, model::describe(row.job)};
  }

  Series line(const std::string& label, Series::Style style, Hue hue, const Quantity& y) const {
    Series series{label, style, hue, {}};
    for (const Forecast& row : rows_) series.dots.push_back(dot_of(row, y(row)));
    return series;
  }

  /// Nothing where the whole run's line would hide it.
  Series stepping(const Quantity& y) const {
    const auto is_all = [](const Forecast& row) { return row.step_seconds > 0.99 * row.total_seconds; };
    return std::ranges::all_of(rows_, is_all) ? Series{} : line("stepping alone", Series::kLine, kGreen, y);
  }

  Series band(const std::string& label, const Quantity& low, const Quantity& high) const {
    if (std::ranges::all_of(rows_, [&](const Forecast& row) { return low(row) == high(row); })) return {};
    Series series = line(label, Series::kBand, kBlue, high);
    std::ranges::reverse_copy(line(label, Series::kBand, kBlue, low).dots, std::back_inserter(series.dots));
    return series;
  }

  Series dots(const std::function<double(const model::Case&)>& y,
              const std::string& label = "measured whole run") const {
    Series series{label, Series::kDots, kRed, {}};
    for (const model::Case& each : measured_) series.dots.push_back(dot_of(each.forecast, y(each)));
    return series;
  }

  const std::vector<Forecast>& rows_;
  const std::vector<model::Case>& measured_;
};

std::string hardware_of(const model::Machine& machine, const Forecast& largest) {
  const Placement& placement = largest.job.placement;
  const std::string node =
      machine.is_gpu() ? fmt::format("{} x {}", placement.devices_per_node() / placement.slices, machine.device.name)
                       : fmt::format("{} of {}", counted(machine.device.processors, "core"), machine.device.name);
  std::string text = fmt::format("Each node has {}, used by {}", node, counted(placement.ranks_per_node, "rank"));
  if (placement.slices > 1) text += fmt::format(" and cut into {} slices each", placement.slices);
  if (placement.nodes() == 1) return text + ".";
  const model::Link& link = machine.interconnect.links.at({placement.between_ranks, model::Locality::kNetwork});
  return text + fmt::format(", and {:g} x {}/s of network with a latency of {} by {}.",
                            machine.interconnect.ports_per_node, format_bytes(link.bytes_per_second()),
                            format_seconds(link.seconds(0)),
                            placement.between_ranks == TransportKind::kNccl ? "NCCL" : "MPI");
}

/// Its axis is logarithmic if the values span more than a factor of ten.
std::string plot_wide(const std::string& title, const Axis& x, const std::string& label,
                      const std::vector<Series>& all) {
  double least = HUGE_VAL;
  double most = 0;
  for (const Series& series : all) {
    for (const Dot& dot : series.dots) least = std::min(least, dot.y), most = std::max(most, dot.y);
  }
  return plot_svg(title, x, {label, most > 10 * least ? Axis::kLog10 : Axis::kLinear}, all);
}

std::string plot_times(const std::string& title, const Axis& x, double longest_seconds, std::vector<Series> all) {
  const auto [unit, seconds] = longest_seconds > 7200  ? std::pair("hours", 3600)
                               : longest_seconds > 300 ? std::pair("minutes", 60)
                                                       : std::pair("seconds", 1);
  for (Series& series : all) {
    for (Dot& dot : series.dots) dot.y /= seconds;
  }
  return plot_wide(title, x, unit, all);
}

std::filesystem::path converter() {
  if (const auto program = find_program("rsvg-convert")) return *program;
  throw InputError(
      "--figures needs rsvg-convert for its PNG files: install Debian's librsvg2-bin or conda-forge's librsvg");
}

}  // namespace

std::string describe(const Problem& problem) {
  return fmt::format("{} on {}, {}", problem.rule->title(),
                     format_extents(problem.replica_size(), problem.dimensions()), counted(problem.steps, "step"));
}

std::vector<Figure> scaling_figures(const std::string& title, const std::vector<Forecast>& rows,
                                    const std::vector<model::Case>& measured) {
  const Study study(rows, measured);
  const Axis devices{rows.back().job.placement.slices > 1 ? "devices"
                     : study.counts_gpus()                ? "GPUs"
                                                          : "ranks",
                     Axis::kLog2};
  const std::string hours = study.counts_gpus() ? "GPU-hours" : "node-hours";
  return {{"time", plot_times(rows.size() > 1 ? title : "Time", devices,
                              std::ranges::max(rows, {}, &Forecast::total_seconds).total_seconds, study.times())},
          {"speed-up",
           plot_svg("Speed-up", devices,
                    {"times the rate on " + counted(rows.front().job.placement.devices(), "device"), Axis::kLog10},
                    study.speed_ups())},
          {"efficiency", plot_svg("Efficiency", devices, {"% of ideal scaling from one device"}, study.efficiencies())},
          {"cost", plot_wide("Cost", devices, hours, study.costs())}};
}

std::string caption_of(const model::Machine& machine, const std::vector<Forecast>& all_rows) {
  const std::vector<Forecast> rows = model::possible_rows(all_rows);
  std::set<std::string_view> grades;
  std::vector<std::string> unmeasured;
  for (const Forecast& row : rows) {
    grades.insert(name_of(row.grade));
    std::ranges::copy_if(row.unmeasured, std::back_inserter(unmeasured), [&](const std::string& what) {
      return std::ranges::count(unmeasured, what) + std::ranges::count(machine.overridden, what) == 0;
    });
  }
  std::string text =
      fmt::format("Forecast ({}) for {}{}, on {}. {}", fmt::join(grades, " and "), describe(rows.front().job.problem),
                  model::grid_varies(rows) ? ", and growing with the devices" : "", machine.name,
                  hardware_of(machine, rows.back()));
  if (!rows.front().fits) text += " The grid fits in the memory of none of these machines.";
  if (rows.size() < all_rows.size()) text += " Machines with too little memory for the grid are left out.";
  if (!machine.assumptions.empty()) text += fmt::format(" Assumed: {}.", fmt::join(machine.assumptions, "; "));
  if (!unmeasured.empty()) text += fmt::format(" Not measured: {}.", fmt::join(unmeasured, "; "));
  return text + " " + remark_on_ranges(rows);
}

void check_figures(const std::filesystem::path& folder) {
  converter();
  std::error_code ignored;
  check_writable(std::filesystem::is_directory(folder, ignored) ? folder / "caption.txt" : folder);
  if (std::filesystem::exists(folder, ignored) && !std::filesystem::is_directory(folder, ignored))
    throw InputError("{} is not a folder", folder.string());
}

void write_figures(const std::filesystem::path& folder, const model::Machine& machine,
                   const std::vector<Forecast>& rows, const std::vector<model::Case>& measured) {
  std::error_code left_to_the_writes;
  std::filesystem::create_directory(folder, left_to_the_writes);
  write_file(folder / "caption.txt", caption_of(machine, rows) + "\n");
  for (const auto& [stem, svg] : scaling_figures(model::grid_varies(rows) ? "Weak scaling" : "Strong scaling",
                                                 model::possible_rows(rows), measured)) {
    const std::filesystem::path path = std::filesystem::absolute(folder / (stem + ".svg"));
    write_file(path, stacked_svg({svg}));
    const ProgramResult png = run_program(converter(), {"--zoom", "3", path.string()});
    if (!png.succeeded) throw Failure("rsvg-convert could not draw {}: {:.500}", path.string(), png.err);
    write_file(folder / (stem + ".png"), png.out);
  }
}

}  // namespace halocell::report
