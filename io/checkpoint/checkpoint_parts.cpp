#include "io/checkpoint/checkpoint_parts.hpp"

namespace halocell::io {

CheckpointParts CheckpointParts::of(const RunIdentity& run) {
  constexpr Index kMaxParts = Index{1} << 18;
  // About 2^15 words of each plane.
  constexpr std::array<Point, kAxes> kWords{{{32768, 1, 1}, {128, 256, 1}, {32, 32, 32}}};
  CheckpointParts parts{kWords.at(run.dimensions - 1), Box::of_size(run.grid.size)};
  parts.size[kX] *= run.format().word_cells();
  for (Point counts = parts.counts(); Box::of_size(counts).cells() > kMaxParts; counts = parts.counts()) {
    parts.size[std::ranges::max_element(counts) - counts.begin()] *= 2;
  }
  return parts;
}

Point CheckpointParts::counts() const {
  return {ceil_div(grid.high[kX], size[kX]), ceil_div(grid.high[kY], size[kY]), ceil_div(grid.high[kZ], size[kZ])};
}

void CheckpointParts::for_each(const Box& box, const std::function<void(Index, const Box&)>& visit) const {
  const Box within = box.intersection(grid);
  if (within.empty()) return;
  Box places;
  for (int axis = 0; axis < kAxes; ++axis) {
    places.low[axis] = within.low[axis] / size[axis];
    places.high[axis] = ceil_div(within.high[axis], size[axis]);
  }
  const Box all = Box::of_size(counts());
  for_each_point(places, [&](const Point& place) {
    const Point corner{place[kX] * size[kX], place[kY] * size[kY], place[kZ] * size[kZ]};
    visit(all.index_of(place), Box::of_size(size).shifted(corner).intersection(grid));
  });
}

}  // namespace halocell::io
