// Lets the first rank read any part of the grid, a tile at a time, so that no rank ever holds the whole.
#include <deque>

#include "engine/tiles.hpp"

namespace halocell::engine {
namespace {

void serve(Engine& engine) {
  const comm::World& world = engine.world();
  const std::vector<Box> owned = engine.owned_boxes();
  // An empty box means that the root has finished.
  for (Box wanted = world.broadcast_value(Box{}); !wanted.empty(); wanted = world.broadcast_value(Box{})) {
    for (std::size_t i = 0; i < owned.size(); ++i) {
      const Box part = wanted.intersection(owned[i]);
      if (part.empty()) continue;
      const Tile tile = engine.read(i, part);
      comm::Requests sent;
      sent.send(world.communicator(), 0, comm::kTileTag, std::as_bytes(tile.words()));
      world.wait(sent, "the first rank to take a tile");
    }
  }
}

Tile fetch(Engine& engine, const Box& wanted) {
  const comm::World& world = engine.world();
  const Partition& partition = engine.plan().partition();
  const Index blocks_per_rank = partition.blocks() / world.size();
  const CellFormat& format = engine.plan().problem().format();
  world.broadcast_value(wanted);
  std::deque<Tile> parts;
  comm::Requests received;
  for (const Index block : partition.blocks_meeting(wanted)) {
    const Box part = wanted.intersection(partition.box(block));
    if (block < blocks_per_rank) {
      parts.push_back(engine.read(block, part));
    } else {
      received.receive(world.communicator(), comm::rank_of(block, blocks_per_rank), comm::kTileTag,
                       std::as_writable_bytes(parts.emplace_back(part, format).words()));
    }
  }
  world.wait(received, "a tile");
  Tile tile(wanted, format);
  for (const Tile& part : parts) tile.add(part);
  return tile;
}

}  // namespace

void read_on_root(Engine& engine, const std::function<void(const TileSource&)>& reader) {
  const comm::World& world = engine.world();
  std::exception_ptr refusal;
  if (world.is_root()) {
    try {
      reader([&](const Box& wanted) { return fetch(engine, wanted); });
    } catch (const InputError&) {
      refusal = std::current_exception();
    }
    world.broadcast_value(Box{});
  } else {
    serve(engine);
  }
  world.agree([&] {
    if (refusal) std::rethrow_exception(refusal);
  });
}

}  // namespace halocell::engine
