// Finds the fastest config of any kernel, by moving to the fastest neighbour until none is clearly faster.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <future>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::tune {

/// The seconds for one unit of work: the least of three short tries, since what disturbs one only ever slows it. `time`
/// does so many units, and gives its seconds.
inline double sample_unit_seconds(const std::function<double(Index units)>& time, double guess_seconds) {
  constexpr double kTrySeconds = 0.04;
  const Index units = std::max<Index>(std::llround(kTrySeconds / guess_seconds), 1);
  return std::min({time(units), time(units), time(units)}) / real(units);
}

template <class Config>
class Search {
 public:
  virtual ~Search() = default;

  /// Gives the winner. No config is begun after `seconds`.
  Config climb(Config best, double seconds, Reporter& reporter) {
    constexpr double kClearlyFaster = 1.015;
    const Stopwatch started;
    const auto has_time = [&] { return started.seconds() < seconds; };
    for (double best_rate = rate(best); has_time();) {
      const std::vector<Config> near = untried_neighbours(best);
      compile_all(near, has_time);
      const Config* fastest = nullptr;
      for (double highest = best_rate; const Config& config : near) {
        if (!has_time()) break;
        reporter.progress(std::llround(started.seconds()), std::llround(seconds) + 1);
        if (reporter.wants_interrupt()) throw api::Interrupted("interrupted");
        if (const double found = rate(config); found > highest) std::tie(highest, fastest) = std::pair(found, &config);
      }
      if (fastest == nullptr) break;

      // The fastest of many is partly the luckiest, so the two meet again.
      const double needed = kClearlyFaster * rate(best);
      best_rate = rate(*fastest);
      if (best_rate < needed) break;
      best = *fastest;
    }
    reporter.progress(1, 1);
    return best;
  }

 private:
  virtual std::vector<Config> untried_neighbours(const Config& config) = 0;
  /// It is called from several threads at once.
  virtual void compile(const Config& config) const = 0;
  /// Work in a second, or 0 for one that must not win.
  virtual double rate(const Config& config) = 0;

  /// Side by side, and all before any is timed, which they would disturb.
  void compile_all(const std::vector<Config>& configs, const std::function<bool()>& has_time) const {
    std::deque<std::future<void>> compiling;
    for (const Config& config : configs) {
      if (compiling.size() >= allowed_cpus().size()) compiling.front().get(), compiling.pop_front();
      if (has_time()) compiling.push_back(std::async(std::launch::async, [&] { compile(config); }));
    }
    for (std::future<void>& each : compiling) each.get();
  }
};

}  // namespace halocell::tune
