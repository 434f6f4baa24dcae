#include "engine/samples.hpp"

#include <bit>

#include "engine/engine.hpp"

namespace halocell::engine {
namespace {

/// The first column or row of the box at which a pixel starts.
Index first_sampled(const Box& box, const DensityMap& map, int axis) {
  return map.window.low[axis] + round_up(box.low[axis] - map.window.low[axis], map.scale);
}

}  // namespace

void add_samples(const Tile& tile, DensityMap& map) {
  const Box& box = tile.box();
  for (Index y = first_sampled(box, map, kY); y < box.high[kY]; y += map.scale) {
    const Index row = (y - map.window.low[kY]) / map.scale * map.width;
    for (Index x = first_sampled(box, map, kX); x < box.high[kX]; x += map.scale)
      map.counts[row + (x - map.window.low[kX]) / map.scale] = tile.at(x, y, box.low[kZ]);
  }
}

ValueMap sampled_states(const DensityMap& map) {
  return {map.width, map.height, {map.counts.begin(), map.counts.end()}};
}

// A cell has one owner and all others give 0, so the sum over blocks and ranks keeps its bits.
ValueMap Engine::samples(const Box& window, Index longest_side, int quantity) {
  constexpr int kFirstCell = -1;
  DensityMap map(window, longest_side);
  if (field_sums_) prepare_fields();
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Block& block = *blocks_[i];
    const Box part = window.intersection(block.owned());
    if (part.empty()) continue;
    if (field_sums_) {
      const std::vector<std::uint64_t> bits =
          block.fields()->draw(block.stream(), block.stored(part), map, quantity, kFirstCell);
      auto next = bits.begin();
      for_each_point(map.pixels_of(part),
                     [&](const Point& pixel) { map.counts[pixel[kY] * map.width + pixel[kX]] += *next++; });
      continue;
    }
    const Index rows = map.scale == 1 ? part.extent(kY) : 1;
    for (Index y = first_sampled(part, map, kY); y < part.high[kY]; y += std::max(map.scale, rows)) {
      for_each_band(Box::rectangle(part.low[kX], y, part.extent(kX), rows).slice(part.low[kZ]),
                    [&](const Box& band) { add_samples(read(i, band), map); });
    }
  }
  world_.sum(map.counts);
  if (!field_sums_) return sampled_states(map);
  world_.agree([&] { check_faults(); });
  ValueMap values{map.width, map.height, std::vector<double>(map.counts.size())};
  std::ranges::transform(map.counts, values.values.begin(),
                         [](std::uint64_t bits) { return std::bit_cast<double>(bits); });
  return values;
}

}  // namespace halocell::engine
