#include "plan/plane.hpp"

namespace halocell {
namespace {

Index speed_of_light(const Problem& problem) { return std::max(problem.rule->reach(), 1); }

}  // namespace

Point fastest_growth(const Problem& problem) {
  constexpr std::array kWidest{Index{1} << 34, Index{1} << 25, Index{1} << 16};
  constexpr std::array kWidestOfFields{Index{1} << 34, Index{1} << 19, Index{1} << 12};
  const Index widest = (problem.has_fields() ? kWidestOfFields : kWidest).at(problem.dimensions() - 1);
  Point growth = problem.reach(std::min(problem.steps + 1, widest / speed_of_light(problem)));
  if (problem.plane && problem.plane->rim) growth[problem.plane->rim->axis] = 0;
  return growth;
}

Box box_on_plane(const Problem& problem) { return problem.grid().shifted(problem.plane->corner); }

Problem on_plane(Problem problem, const Box& box) {
  problem.size = box.size();
  problem.plane->corner = box.low;
  return problem;
}

Problem at_start(const Problem& problem) {
  if (!problem.plane) return problem;
  const Box start = box_on_plane(problem).grown(fastest_growth(problem) * -1);
  return start.empty() ? problem : on_plane(problem, start);
}

// A grid with this on every side takes hardly longer than an empty one, and the pattern is looked for seldom enough.
Index GridFit::least_room() const {
  constexpr std::array<Index, kAxes> kOnHost{1024, 32, 8};
  constexpr std::array<Index, kAxes> kOnGpu{16384, 512, 32};
  const Index cells = (device == DeviceKind::kCuda ? kOnGpu : kOnHost).at(problem.dimensions() - 1);
  return std::max(cells,
                  2 * std::clamp<Index>(layout.halo_depth.value_or(0), 2, kDeepestHalo) * speed_of_light(problem));
}

Index GridFit::usual_room(int axis) const {
  return std::max(std::max(least_room(), live.extent(axis) / 32) / thrift, 3 * speed_of_light(problem));
}

Box GridFit::grid() const {
  const Index most = (std::min(problem.steps, kLongestSide) + 1) * speed_of_light(problem);
  Box box = live;
  const int last_axis = problem.is_endless(problem.dimensions() - 1) ? problem.dimensions() - 1 : kX;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (!problem.is_endless(axis)) continue;
    // Each grid is a quarter longer than the last, so that all moves together cost a few times the last one.
    const Index ahead = std::max(live.extent(axis) / 4, 2 * least_room()) / thrift;
    const Index down = earlier.empty() ? 1 : std::max<Index>(earlier.low[axis] - live.low[axis], 0);
    const Index up = earlier.empty() ? 1 : std::max<Index>(live.high[axis] - earlier.high[axis], 0);
    const auto room = [&](Index growth) {
      const double share = real(growth) / real(std::max<Index>(down + up, 1));
      return std::min(usual_room(axis) + static_cast<Index>(real(ahead) * share), most);
    };
    box.low[axis] -= room(down);
    box.low[axis] = round_down(box.low[axis], problem.rule->period());  // An odd cell stays an odd one.
    box.high[axis] += room(up);

    // A halo that goes round thin blocks many times has too many pieces.
    const Index blocks = layout.split ? (*layout.split)[axis] : axis == last_axis ? layout.blocks : 1;
    const Index thickness = layout.halo_depth ? least_room() / 16 : 1;
    box.high[axis] =
        std::max(box.high[axis], box.low[axis] + std::min(blocks, layout.blocks) * std::max<Index>(thickness, 1));
  }
  return box;
}

Index GridFit::fewest_steps() const {
  Index room = kLongestSide;
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    if (problem.is_endless(axis)) room = std::min(room, usual_room(axis));
  }
  return std::max<Index>(room / 2 / speed_of_light(problem), 1);
}

}  // namespace halocell
