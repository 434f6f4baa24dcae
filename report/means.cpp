#include "report/means.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "report/plot.hpp"

namespace halocell::report {
namespace {

/// Empty if the row lacks it.
std::string setting_of(const MeansRow& row, const std::string& name) {
  const auto found = std::ranges::find_if(row.settings, [&](const auto& setting) { return setting.first == name; });
  return found != row.settings.end() ? found->second : "";
}

/// A size counts as its first side.
std::optional<double> number_of(const MeansRow& row, const std::string& name) {
  const std::string text = setting_of(row, name);
  return parse_number<double>(name == "size" ? text.substr(0, text.find('x')) : text);
}

const MeansRow::Mean* find_mean(const MeansRow& row, const std::string& key) {
  const auto found = std::ranges::find(row.means, key, &MeansRow::Mean::key);
  return found != row.means.end() && std::isfinite(found->mean) ? &*found : nullptr;
}

void add_if_new(const std::string& name, std::vector<std::string>& names) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::vector<std::string> setting_names(const std::vector<MeansRow>& rows) {
  std::vector<std::string> names;
  for (const MeansRow& row : rows) {
    for (const auto& setting : row.settings) add_if_new(setting.first, names);
  }
  return names;
}

std::size_t count_values(const std::vector<MeansRow>& rows, const std::string& name) {
  std::set<std::string> values;
  for (const MeansRow& row : rows) values.insert(setting_of(row, name));
  return values.size();
}

/// The places of the rows on each curve, under its label.
using Curves = std::vector<std::pair<std::string, std::vector<std::size_t>>>;

Curves curves_of(const std::vector<MeansRow>& rows, const std::string& axis) {
  std::vector<std::string> others = setting_names(rows);
  std::erase_if(others, [&](const std::string& name) { return name == axis || count_values(rows, name) < 2; });
  Curves curves;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::string label;
    for (const std::string& name : others) label += fmt::format("{}={} ", name, setting_of(rows[i], name));
    const auto [place, is_new] = places.emplace(label, curves.size());
    if (is_new) curves.push_back({trimmed(label), {}});
    curves[place->second].second.push_back(i);
  }
  return curves;
}

Dot dot_of_mean(double x, const MeansRow::Mean& mean) {
  const std::string error = mean.error ? fmt::format("+- {:.2g}", *mean.error) : "(no error: " + mean.withheld + ")";
  return {x, mean.mean, fmt::format("{}: {:.7g} {}", x, mean.mean, error), mean.error};
}

std::string csv_row(const MeansRow& row, const std::vector<std::string>& settings,
                    const std::vector<std::string>& keys) {
  std::string text;
  for (const std::string& name : settings) {
    const std::string value = setting_of(row, name);
    text += (value.empty() || parse_number<double>(value) ? value : csv_text(value)) + ",";
  }
  text += fmt::format("{},{},", row.seeds, row.samples);
  std::vector<std::string> reasons;
  for (const std::string& key : keys) {
    const MeansRow::Mean* mean = find_mean(row, key);
    text += fmt::format("{},{},", mean != nullptr ? fmt::to_string(mean->mean) : "",
                        mean != nullptr && mean->error ? fmt::to_string(*mean->error) : "");
    if (mean == nullptr || !mean->error)
      reasons.push_back(key + ": " + (mean != nullptr ? mean->withheld : "undefined"));
  }
  return text + (reasons.empty() ? "" : csv_text(fmt::to_string(fmt::join(reasons, "; ")))) + "\n";
}

}  // namespace

std::vector<std::string> chosen_means(const std::vector<MeansRow>& rows, const std::vector<std::string>& names) {
  std::vector<std::string> all;
  std::vector<std::string> chosen;
  for (const MeansRow& row : rows) {
    for (const MeansRow::Mean& mean : row.means) {
      add_if_new(mean.key, all);
      if (names.empty() && !mean.is_moment) add_if_new(mean.key, chosen);
    }
  }
  for (const std::string& list : names) {
    for (const std::string& name : split(list, ",")) {
      const auto found = std::ranges::find(all, lower_case(name), lower_case);
      // Runs that ended within their burn-in do not tell which means they would have had.
      if (found == all.end() && !all.empty())
        throw InputError("there is no mean of {}, only of: {}", in_quotes(name), fmt::join(all, ", "));
      add_if_new(all.empty() ? name : *found, chosen);
    }
  }
  return chosen;
}

std::string chosen_axis(const std::vector<MeansRow>& rows, const std::string& name) {
  std::vector<std::string> varied = setting_names(rows);
  std::erase_if(varied, [&](const std::string& each) {
    return count_values(rows, each) < 2 ||
           !std::ranges::all_of(rows, [&](const MeansRow& row) { return number_of(row, each).has_value(); });
  });
  if (varied.empty()) {
    throw InputError("a plot of means needs a parameter that takes several values, as from --replicas param.NAME=LIST");
  }
  if (name.empty())
    return std::ranges::max(varied, {}, [&](const std::string& each) { return count_values(rows, each); });
  const auto found = std::ranges::find(varied, replaced(lower_case(name), "param.", ""), lower_case);
  if (found == varied.end())
    throw InputError("means cannot be plotted against {}, only against: {}", in_quotes(name), fmt::join(varied, ", "));
  return *found;
}

std::string means_csv(const std::vector<MeansRow>& rows, const std::vector<std::string>& names) {
  const std::vector<std::string> keys = chosen_means(rows, names);
  const std::vector<std::string> settings = setting_names(rows);
  std::string text;
  for (const std::string& name : settings) text += csv_heading(name) + ",";
  text += "seeds,samples,";
  for (const std::string& key : keys) text += fmt::format("{},{},", csv_heading(key), csv_heading(key + ".error"));
  text += "withheld\n";
  for (const MeansRow& row : rows) text += csv_row(row, settings, keys);
  return text;
}

std::string means_svg(const std::vector<MeansRow>& rows, const std::vector<std::string>& names,
                      const std::string& against) {
  const std::string axis = chosen_axis(rows, against);
  const Curves curves = curves_of(rows, axis);
  const std::string rule = count_values(rows, "rule") == 1 ? setting_of(rows.front(), "rule") + ": " : "";
  std::vector<std::string> charts;
  for (const std::string& key : chosen_means(rows, names)) {
    std::vector<Series> all;
    for (const auto& [label, places] : curves) {
      Series series{label, Series::kMeans, static_cast<int>(all.size()), {}};
      for (const std::size_t place : places) {
        if (const MeansRow::Mean* mean = find_mean(rows[place], key))
          series.dots.push_back(dot_of_mean(*number_of(rows[place], axis), *mean));
      }
      std::ranges::stable_sort(series.dots, {}, &Dot::x);
      all.push_back(std::move(series));
    }
    charts.push_back(plot_svg(rule + key, {axis, Axis::kFitted}, {key, Axis::kFitted}, all));
  }
  return stacked_svg(charts);
}

}  // namespace halocell::report
