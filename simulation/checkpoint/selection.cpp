#include "simulation/checkpoint/selection.hpp"

#include <cstring>

#include "base/error.hpp"
#include "plan/field_tile.hpp"

namespace halocell::simulation {
namespace {

bool rise_within(const api::Places& places, Index side) {
  if (!places.listed.empty())
    return std::ranges::is_sorted(places.listed) && places.listed.front() >= 0 && places.listed.back() < side;
  return places.count == 0 || (places.count > 0 && places.step > 0 && places.first >= 0 && places.first < side &&
                               places.count - 1 <= (side - 1 - places.first) / places.step);
}

}  // namespace

Selection::Selection(const std::array<api::Places, kAxes>& places, const Point& size) : places_(places) {
  Index room = kMaxCells;
  for (int axis = 0; axis < kAxes; ++axis) {
    if (!rise_within(places[axis], size[axis]))
      throw InputError("the places along {} must rise, from 0 to at most {}", "xyz"[axis], size[axis] - 1);
    all_.high[axis] = places[axis].size();
    room /= std::max<Index>(all_.high[axis], 1);
  }
  if (room == 0) throw InputError("there are more places than a grid may have cells");
}

Index Selection::count_before(int axis, Index place) const {
  const api::Places& places = places_[axis];
  if (!places.listed.empty()) return std::ranges::lower_bound(places.listed, place) - places.listed.begin();
  return place <= places.first ? 0 : std::min((place - places.first - 1) / places.step + 1, places.count);
}

std::vector<Box> Selection::boxes_of(const io::CheckpointParts& parts) const {
  if (all_.empty()) return {};
  std::vector<Box> boxes{parts.grid};
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    std::vector<Box> cut;
    for (const Box& box : boxes) {
      for (Index i = 0, end = -1; i < all_.high[axis]; i = count_before(axis, end)) {
        const Index start = round_down(places_[axis][i], parts.size[axis]);
        if (start != end) cut.emplace_back(box).low[axis] = start;
        end = cut.back().high[axis] = std::min(start + parts.size[axis], box.high[axis]);
      }
    }
    boxes = std::move(cut);
  }
  return boxes;
}

void Selection::gather(const Tile& tile, const Fields& fields, std::size_t field, std::span<std::byte> values) const {
  const Box& box = tile.box();
  Box held;
  for (int axis = 0; axis < kAxes; ++axis) {
    held.low[axis] = count_before(axis, box.low[axis]);
    held.high[axis] = count_before(axis, box.high[axis]);
  }
  if (held.empty()) return;
  // States are unpacked a row at a time, and fields all at once.
  const Index bytes = fields.empty() ? 1 : fields[field].bytes();
  std::vector<std::byte> unpacked(fields.empty() ? box.extent(kX) : box.cells() * bytes);
  if (!fields.empty()) read_field(tile, fields, field, {unpacked.data(), bytes});
  const api::Places& along = places_[kX];
  const Index run = along.listed.empty() && along.step == 1 ? held.extent(kX) : 1;
  for_each_row(held, [&](Index j, Index k) {
    const Point start{box.low[kX], places_[kY][j], places_[kZ][k]};
    if (fields.empty())
      tile.read_row(start[kY], start[kZ], {reinterpret_cast<State*>(unpacked.data()), unpacked.size()});
    const std::byte* row = &unpacked[fields.empty() ? 0 : box.index_of(start) * bytes];
    for (Index i = held.low[kX]; i < held.high[kX]; i += run)
      std::memcpy(&values[all_.index_of({i, j, k}) * bytes], row + (along[i] - start[kX]) * bytes, run * bytes);
  });
}

}  // namespace halocell::simulation
