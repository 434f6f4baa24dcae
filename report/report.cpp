#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "model/scaling.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"
#include "report/tables.hpp"

namespace halocell::report {
namespace {

std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", escaped(text)); }

std::string html_table(const Table& table) {
  // Only a cell that may hold a rule's string or a path can break within a word.
  constexpr std::size_t kLongLetters = 24;
  std::string markup = "<table>\n";
  for (const auto& row : table) {
    markup += "<tr>";
    for (const std::string& cell : row)
      markup += fmt::format("<{0}{1}>{2}</{0}>", &row == &table.front() ? "th" : "td",
                            cell.size() > kLongLetters ? R"( class="long")" : "", escaped(cell));
    markup += "</tr>\n";
  }
  return markup + "</table>\n";
}

std::string markup_of(const std::vector<Figure>& figures) {
  std::string markup;
  for (const Figure& figure : figures) markup += figure.svg;
  return markup;
}

std::string parts_plot(const std::string& title, std::size_t count, const std::vector<model::Forecast>& rows,
                       const std::function<std::string(const model::Forecast&)>& label) {
  std::vector<std::string> names;
  for (const model::TimeParts::Name& name : std::span(model::TimeParts::kNames).first(count))
    names.emplace_back(name.words);
  std::vector<Bar> bars;
  for (const model::Forecast& row : rows) {
    Bar& bar = bars.emplace_back(
        Bar{label(row),
            {},
            format_seconds(count == model::TimeParts::kSteppingParts ? row.step_seconds : row.total_seconds)});
    for (const model::TimeParts::Name& name : std::span(model::TimeParts::kNames).first(count))
      bar.parts.push_back(row.parts.*name.member);
  }
  return shares_svg(title, names, bars);
}

/// A dot for each case, and a line where `exact` says that a dot of no error would lie.
std::vector<Series> scatter(const std::vector<model::Case>& cases,
                            const std::function<Dot(const model::Case&)>& dot_for,
                            const std::function<double(double x)>& exact) {
  std::vector<Series> series{{"exact", Series::kDashed, kGrey, {}},
                             {"one device", Series::kDots, kBlue, {}},
                             {"several", Series::kDots, kRed, {}}};
  for (const model::Case& each : cases) {
    Dot& dot = series[each.forecast.job.placement.devices() == 1 ? 1 : 2].dots.emplace_back(dot_for(each));
    dot.note = model::describe(each.forecast.job);
  }
  const auto x_of = [&](const model::Case& each) { return dot_for(each).x; };
  for (const double x : {x_of(std::ranges::min(cases, {}, x_of)), x_of(std::ranges::max(cases, {}, x_of))}) {
    series.front().dots.push_back({x, exact(x), ""});
  }
  return series;
}

/// A sweep's runs all last about as long, so stepping is shown for each generation.
std::string agreement_plots(const std::vector<model::Case>& cases) {
  const auto generation = [](const model::Case& each) {
    const auto steps = static_cast<double>(each.forecast.job.problem.steps);
    return Dot{1e6 * each.step_seconds / steps, 1e6 * each.forecast.step_seconds / steps, ""};
  };
  const auto error = [&](const model::Case& each) { return Dot{generation(each).x, 100 * each.step_error(), ""}; };
  const auto whole = [](const model::Case& each) { return Dot{each.total_seconds, each.forecast.total_seconds, ""}; };
  const Axis measured{"measured (microseconds a generation)", Axis::kLog10};
  return plot_svg("Stepping: forecast against measured", measured,
                  {"forecast (microseconds a generation)", Axis::kLog10}, scatter(cases, generation, std::identity())) +
         plot_svg("Stepping: the error", measured, {"% over the measured time"},
                  scatter(cases, error, [](double /*x*/) { return 0.0; })) +
         plot_svg("The whole run: forecast against measured", {"measured (seconds)", Axis::kLog10},
                  {"forecast (seconds)", Axis::kLog10}, scatter(cases, whole, std::identity()));
}

/// Cases that differ only in their devices make a study. Where several have one count, the curve takes the quickest.
std::string study_plots(const std::vector<model::Case>& cases, model::Scaling scaling) {
  std::map<std::string, std::vector<model::Case>> studies;
  for (const model::Case& each : cases) {
    const model::Job& job = each.forecast.job;
    const std::string title = scaling == model::Scaling::kStrong
                                  ? "Strong scaling: " + describe(job.problem)
                                  : fmt::format("Weak scaling: {}, {:.3g} cells a device, {}", job.problem.rule->name(),
                                                static_cast<double>(job.problem.grid().cells()) /
                                                    static_cast<double>(job.placement.devices()),
                                                counted(job.problem.steps, "step"));
    studies[fmt::format("{} (devices of {})", title, job.placement.processors)].push_back(each);
  }
  std::string markup;
  for (auto& [title, study] : studies) {
    std::ranges::sort(study, {}, [](const model::Case& each) {
      return std::pair(each.forecast.job.placement.devices(), each.forecast.step_seconds);
    });
    std::vector<model::Forecast> rows;
    for (const model::Case& each : study) {
      if (rows.empty() || rows.back().job.placement.devices() < each.forecast.job.placement.devices())
        rows.push_back(each.forecast);
      if (scaling == model::Scaling::kWeak) rows.back().ideal_seconds = rows.front().ideal_seconds;
    }
    if (rows.size() > 1) markup += markup_of(scaling_figures(title, rows, study));
  }
  return markup;
}

}  // namespace

std::string scaling_report(const model::Machine& machine, const std::vector<model::Forecast>& rows,
                           const std::vector<model::Case>& measured) {
  const auto devices = [](const model::Forecast& row) { return std::to_string(row.job.placement.devices()); };
  const bool weak = model::grid_varies(rows);
  std::string body = fmt::format(
      "<figure>\n{}<figcaption>{}</figcaption>\n</figure>\n",
      markup_of(scaling_figures(weak ? "Weak scaling" : "Strong scaling", model::possible_rows(rows), measured)),
      escaped(caption_of(machine, rows)));
  for (const std::string& remark : remarks_on(machine, rows)) body += paragraph(remark);
  body += html_table(wide_table_of(rows)) + html_table(causes_of(rows)) + "<h2>Where the time goes</h2>\n";
  body += parts_plot("The stepping's parts, by devices", model::TimeParts::kSteppingParts, rows, devices);
  body += parts_plot("The whole run's parts, by devices", model::TimeParts::kNames.size(), rows, devices);
  if (!measured.empty()) body += "<h2>Measured</h2>\n" + html_table(table_of(measured));
  return html_page("Forecast for " + machine.name, body);
}

std::string validation_report(const model::Machine& machine, const model::Validation& validation) {
  const std::vector<model::Case>& cases = validation.cases;
  std::vector<model::Forecast> rows(cases.size());
  std::ranges::transform(cases, rows.begin(), &model::Case::forecast);
  std::string body;
  for (const std::string& remark : remarks_on_set_aside(validation)) body += paragraph(remark);
  if (cases.empty()) return html_page("The model against " + machine.name, body);
  body += html_table(summary_of(validation)) + paragraph(remark_on(validation));
  body += study_plots(cases, model::Scaling::kStrong) + study_plots(cases, model::Scaling::kWeak);
  body += agreement_plots(cases);
  body += parts_plot("The stepping's parts, as forecast", model::TimeParts::kSteppingParts, rows,
                     [](const model::Forecast& row) { return model::describe(row.job); });
  body += "<h2>Cases</h2>\n" + paragraph("An error is the forecast over the measurement, less 1.") +
          html_table(table_of(cases));
  return html_page("The model against " + machine.name, body);
}

}  // namespace halocell::report
