#include "simulation/observers/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace halocell {

Index Schedule::after(Index step) const {
  if (per_decade == 0) return round_up(step + 1, every);
  constexpr double kLatest = 0x1p62;
  const auto points = static_cast<double>(per_decade);
  const auto k_before = static_cast<Index>(points * std::log10(static_cast<double>(std::max<Index>(step, 1))));
  for (Index k = k_before;; ++k) {
    const Index next = std::llround(std::min(std::pow(10.0, static_cast<double>(k) / points), kLatest));
    if (next > step) return next;
  }
}

Index Schedule::spacing(Index steps) const {
  if (per_decade == 0) return every;
  Index count = 1;
  for (Index step = after(0); step < steps; step = after(step)) ++count;
  return ceil_div(std::max<Index>(steps, 1), count);
}

}  // namespace halocell
