// Between a caller's array and a block's copy of a layer, which has ghost cells that are never exchanged.
#include "engine/arrays/transfer.hpp"

namespace halocell::engine {
namespace {

/// Places along one axis of a layer's store, which show the grid's cells source, source + step, and so on.
struct ShownCells {
  Index first = 0;
  Index count = 0;
  Index source = 0;
  Index step = 1;
};

/// Those that show the window.
std::vector<ShownCells> shown_along(int axis, const Box& store, const Box& window, const Problem& problem) {
  const Index size = problem.replica_size()[axis];
  std::vector<ShownCells> all;
  const auto add_ghosts = [&](Index first, Index end) {
    for (Index at = first; at < end; ++at) {
      const std::optional<Index> source = source_of(at, size, problem.boundaries[axis]);
      if (!source || *source < window.low[axis] || *source >= window.high[axis]) continue;
      ShownCells* last = all.empty() || all.back().first + all.back().count != at ? nullptr : &all.back();
      if (last != nullptr && last->count == 1) last->step = *source - last->source;
      if (last == nullptr || last->source + last->count * last->step != *source)
        last = &all.emplace_back(ShownCells{at, 0, *source});
      ++last->count;
    }
  };
  add_ghosts(store.low[axis], std::min<Index>(store.high[axis], 0));
  if (const Box inner = store.intersection(window); inner.extent(axis) > 0)
    all.push_back({inner.low[axis], inner.extent(axis), inner.low[axis]});
  add_ghosts(std::max(store.low[axis], size), store.high[axis]);
  return all;
}

/// The same values, at each place of the store that shows them.
std::vector<BoxValues> images_of(const BoxValues& values, const Box& store, const Problem& problem) {
  std::vector<BoxValues> images;
  for (const ShownCells& z : shown_along(kZ, store, values.box, problem)) {
    for (const ShownCells& y : shown_along(kY, store, values.box, problem)) {
      for (const ShownCells& x : shown_along(kX, store, values.box, problem)) {
        BoxValues image = values.within(Box::of_size({1, 1, 1}).shifted({x.source, y.source, z.source}));
        image.box = Box::of_size({x.count, y.count, z.count}).shifted({x.first, y.first, z.first});
        const kernel::Triple strides = image.array.strides;
        image.array.strides = {strides.x * x.step, strides.y * y.step, strides.z * z.step};
        images.push_back(image);
      }
    }
  }
  return images;
}

/// Gives `use` the block's values of a box, in the device's memory, and takes them back if it `changes` them.
void with_stored_values(Block& block, const StoredArray& stored, Box box, bool changes, ArrayDevice& device,
                        const std::function<void(const BoxValues&)>& use) {
  const BoxValues store = BoxValues{block.layer_box()}.dense_at(block.layer_values(stored.index), stored.type());
  if (device.shares_memory_with(block)) return use(store);
  // It is widened until each band lies together.
  for (int axis = box.extent(kZ) > 1 ? kY : box.extent(kY) > 1 ? kX : -1; axis >= 0; --axis)
    box.low[axis] = store.box.low[axis], box.high[axis] = store.box.high[axis];
  in_bands(store.within(box), [&](const BoxValues& band) {
    const Index bytes = band.dense_bytes(stored.type());
    const BoxValues staged = band.dense_at(device.room_to_stage(bytes), stored.type());
    device.copy(staged.array.first, band.array.first, bytes, &block);
    use(staged);
    if (changes) device.copy(band.array.first, staged.array.first, bytes, &block);
  });
}

void convert_overlap(const BoxValues& from, const BoxValues& to, ArrayDevice& device) {
  if (const BoxValues part = from.within(to.box); !part.box.empty()) device.convert(part, to.within(part.box).array);
}

}  // namespace

void read_layer(Block& block, const StoredArray& stored, const BoxValues& to, ArrayDevice& device) {
  with_stored_values(block, stored, to.box, false, device,
                     [&](const BoxValues& held) { convert_overlap(held, to, device); });
}

void write_layer(const Problem& problem, Block& block, const StoredArray& stored, const BoxValues& from,
                 ArrayDevice& device) {
  block.written_layers()[stored.index].reset();
  const std::vector<BoxValues> images = images_of(from, block.layer_box(), problem);
  Box hull;
  for (const BoxValues& image : images) hull = hull.hull(image.box);
  if (hull.empty()) return;
  with_stored_values(block, stored, hull, true, device, [&](const BoxValues& held) {
    for (const BoxValues& image : images) convert_overlap(image, held, device);
  });
}

}  // namespace halocell::engine
