#include "simulation/checkpoint/redistribution.hpp"

#include <algorithm>
#include <deque>

#include "base/progress.hpp"

namespace halocell::simulation {
namespace {

/// Blocks that lie side by side and span the grid's width, and the bands of their rows.
struct BlockRow {
  Index first_block = 0;
  std::vector<Box> bands;
};

/// A band, and the block whose rank takes it.
struct Deal {
  Box band;
  Index taker_block;
};

int owner_of(const engine::Engine& engine, Index block) { return comm::rank_of(block, std::ssize(engine.blocks())); }

class Turn {
 public:
  explicit Turn(engine::Engine& engine)
      : engine_(engine), world_(engine.world()), partition_(engine.plan().partition()) {}

  /// Messages have no tags of their own, so all ranks must deal bands in one order. `into` is an empty tile of the
  /// band on the rank that takes it, and null on the others.
  void deal(const Deal& deal, Tile* into) {
    for (const Index block : partition_.blocks_meeting(deal.band)) {
      const int owner = owner_of(engine_, block);
      const std::size_t local = block % engine_.blocks().size();
      const Box part = deal.band.intersection(partition_.box(block));
      if (owner != world_.rank()) {
        if (into == nullptr) continue;
        Tile& tile = taken_.emplace_back(into, Tile(part, into->patch().format())).second;
        moving_.receive(world_.communicator(), owner, comm::kTileTag, std::as_writable_bytes(tile.words()));
      } else if (into == nullptr) {
        const Tile& tile = given_.emplace_back(engine_.read(local, part));
        moving_.send(world_.communicator(), owner_of(engine_, deal.taker_block), comm::kTileTag,
                     std::as_bytes(tile.words()));
      } else if (part == deal.band) {
        engine_.read(local, *into);
      } else {
        into->add(engine_.read(local, part));
      }
    }
  }

  void finish() {
    world_.wait(moving_, "the parts of a band");
    for (const auto& [band, part] : taken_) band->add(part);
  }

 private:
  engine::Engine& engine_;
  const comm::World& world_;
  const Partition& partition_;
  std::deque<std::pair<Tile*, Tile>> taken_;
  std::deque<Tile> given_;
  comm::Requests moving_;
};

/// Those in which this rank has a block.
std::vector<BlockRow> block_rows(const engine::Engine& engine) {
  const Partition& partition = engine.plan().partition();
  const Index across = partition.split()[kX];
  const Index owned = partition.blocks() / engine.world().size();
  const Index first_owned = engine.world().rank() * owned;
  std::vector<BlockRow> rows;
  for (Index first = round_down(first_owned, across); first < first_owned + owned; first += across) {
    rows.push_back({first, {}});
    for_each_band(partition.box(first).hull(partition.box(first + across - 1)), engine.plan().problem().format(),
                  [&](const Box& band) { rows.back().bands.push_back(band); });
    // Each block takes a stretch of this list. Of very long rows, that is then mostly the cells that it owns.
    std::ranges::stable_sort(rows.back().bands, {}, [](const Box& band) { return band.low[kX]; });
  }
  return rows;
}

/// In a turn, each block of those rows gets one band.
std::vector<std::vector<Deal>> turns_of(const engine::Engine& engine) {
  const Index across = engine.plan().partition().split()[kX];
  const std::vector<BlockRow> rows = block_rows(engine);
  Index most_bands = 0;
  for (const BlockRow& row : rows) most_bands = std::max<Index>(most_bands, std::ssize(row.bands));
  std::vector<std::vector<Deal>> turns(ceil_div(most_bands, across));
  for (Index done = 0; done < std::ssize(turns); ++done) {
    for (const BlockRow& row : rows) {
      const auto first_of = [&](Index block) { return ceil_div(block * std::ssize(row.bands), across); };
      for (Index i = 0; i < across; ++i) {
        if (first_of(i) + done < first_of(i + 1))
          turns[done].push_back({row.bands[first_of(i) + done], row.first_block + i});
      }
    }
  }
  return turns;
}

bool is_taken_here(const engine::Engine& engine, const Deal& deal) {
  return owner_of(engine, deal.taker_block) == engine.world().rank();
}

/// `tile_for` is asked for each band that this rank takes.
void take_turn(engine::Engine& engine, const std::vector<Deal>& deals,
               const std::function<Tile*(const Box&)>& tile_for) {
  Turn turn(engine);
  for (const Deal& deal : deals) turn.deal(deal, is_taken_here(engine, deal) ? tile_for(deal.band) : nullptr);
  turn.finish();
  ProgressListener::note_progress();
}

}  // namespace

void redistribute_bands(engine::Engine& engine, const TileSink& sink) {
  for (const std::vector<Deal>& deals : turns_of(engine)) {
    std::deque<Tile> taken;
    take_turn(engine, deals,
              [&](const Box& band) { return &taken.emplace_back(band, engine.plan().problem().format()); });
    std::ranges::for_each(taken, sink);
  }
}

std::vector<Box> own_bands(const engine::Engine& engine) {
  std::vector<Box> bands;
  for (const std::vector<Deal>& deals : turns_of(engine)) {
    for (const Deal& deal : deals) {
      if (is_taken_here(engine, deal)) bands.push_back(deal.band);
    }
  }
  return bands;
}

void copy_own_bands(engine::Engine& engine, std::span<Tile> tiles) {
  Tile* next = tiles.data();
  for (const std::vector<Deal>& deals : turns_of(engine))
    take_turn(engine, deals, [&](const Box& /*band*/) { return next++; });
}

}  // namespace halocell::simulation
