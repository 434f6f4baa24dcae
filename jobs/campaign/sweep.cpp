#include "jobs/campaign/sweep.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "base/error.hpp"
#include "base/named_list.hpp"

namespace halocell::jobs {

Flag Axis::flag(const std::string& value) const {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos) return {name, value};
  return {name.substr(0, dot), name.substr(dot + 1) + "=" + value};
}

bool Axis::covers(const Flag& other) const {
  const Flag start = flag("");
  return other.name == start.name && other.value.value_or("").starts_with(start.value.value_or(""));
}

Axis parse_axis(const std::string& text) {
  NamedList list = parse_named_list("--vary", text);
  return {std::move(list.name), std::move(list.values)};
}

std::vector<std::vector<std::string>> combinations(const std::vector<Axis>& axes) {
  std::vector<std::vector<std::string>> all(1);
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.name, &Axis::name) > 1) throw InputError("--vary {} is given twice", axis.name);
    if (all.size() * axis.values.size() > kMaxCases) throw InputError("a sweep may have at most {} cases", kMaxCases);
    std::vector<std::vector<std::string>> longer;
    for (const std::vector<std::string>& start : all) {
      for (const std::string& value : axis.values) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<std::vector<std::size_t>> pack(const std::vector<double>& seconds, std::size_t tasks) {
  std::vector<std::size_t> longest_first(seconds.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, std::greater{}, [&](std::size_t place) { return seconds[place]; });

  std::vector<std::vector<std::size_t>> packed(std::min(tasks, seconds.size()));
  using Load = std::tuple<double, std::size_t, std::size_t>;  // Seconds, cases, and which task.
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (std::size_t task = 0; task < packed.size(); ++task) lightest.emplace(0, 0, task);
  for (const std::size_t place : longest_first) {
    const auto [load, count, task] = lightest.top();
    lightest.pop();
    packed[task].push_back(place);
    lightest.emplace(load + seconds[place], count + 1, task);
  }
  return packed;
}

}  // namespace halocell::jobs
