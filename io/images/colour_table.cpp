#include "io/images/colour_table.hpp"

#include <span>

namespace halocell::io {
namespace {

struct ColourGroup {
  explicit ColourGroup(std::span<Colour> all) : members(all) {
    for (std::size_t each = 0; each < Colour{}.size(); ++each) {
      const auto [low, high] = std::ranges::minmax(all, {}, [&](const Colour& colour) { return colour[each]; });
      if (high[each] - low[each] <= width) continue;
      part = each;
      width = high[each] - low[each];
      middle = (low[each] + high[each]) / 2;
    }
  }

  std::span<Colour> members;
  /// Along the part in which they differ most.
  std::size_t part = 0;
  int width = 0;
  int middle = 0;
};

}  // namespace

ColourTable::ColourTable(const Film& film) : slots_(std::size_t{1} << 24) {
  std::vector<Colour> distinct;
  film.play([&](const Picture& frame) {
    for (Index pixel = 0; pixel < frame.pixels(); ++pixel) {
      const Colour colour = frame.at(pixel);
      std::uint32_t& count = slots_[slot_of(colour)];
      if (count == 0) distinct.push_back(colour);
      if (count < UINT32_MAX) ++count;
    }
  });
  std::vector<ColourGroup> groups{ColourGroup(distinct)};
  while (groups.size() < std::min<std::size_t>(kSize, distinct.size())) {
    ColourGroup& widest = *std::ranges::max_element(groups, {}, &ColourGroup::width);
    const std::span<Colour> upper = std::ranges::partition(
        widest.members, [&](const Colour& colour) { return colour[widest.part] <= widest.middle; });
    widest = ColourGroup(widest.members.first(widest.members.size() - upper.size()));
    groups.emplace_back(upper);
  }
  for (const ColourGroup& group : groups) {
    const Colour commonest =
        std::ranges::max(group.members, {}, [&](const Colour& each) { return slots_[slot_of(each)]; });
    for (const Colour& each : group.members) slots_[slot_of(each)] = static_cast<std::uint32_t>(colours_.size());
    colours_.push_back(commonest);
  }
}

}  // namespace halocell::io
