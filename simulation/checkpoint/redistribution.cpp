// Turns blocks into bands of whole rows, dealt evenly to the ranks. A band is one stretch of a file and shares no
// byte with another, wherever the blocks' sides fall.
#include <algorithm>
#include <deque>

#include "simulation/checkpoint/snapshot.hpp"

namespace halocell::simulation {
namespace {

/// Blocks that lie side by side and span the grid's width, and the bands of their rows.
struct BlockRow {
  Index first_block = 0;
  std::vector<Box> bands;
};

/// In a turn, each block of a row gets one band.
class Turn {
 public:
  explicit Turn(engine::Engine& engine)
      : engine_(engine),
        world_(engine.world()),
        partition_(engine.plan().partition()),
        blocks_per_rank_(partition_.blocks() / world_.size()) {}

  /// Messages have no tags of their own, so all ranks must deal bands in one order.
  void deal(const Box& band, Index taker_block) {
    const int taker = comm::rank_of(taker_block, blocks_per_rank_);
    const CellFormat& format = engine_.plan().problem().format();
    if (taker == world_.rank()) taken_.push_back({band, {}});
    for (const Index block : partition_.blocks_meeting(band)) {
      const int owner = comm::rank_of(block, blocks_per_rank_);
      const Box part = band.intersection(partition_.box(block));
      if (owner == world_.rank()) {
        std::deque<Tile>& tiles = taker == owner ? taken_.back().parts : given_;
        const Tile& tile = tiles.emplace_back(engine_.read(block % blocks_per_rank_, part));
        if (taker != owner) moving_.send(world_.communicator(), taker, comm::kTileTag, std::as_bytes(tile.words()));
      } else if (taker == world_.rank()) {
        Tile& tile = taken_.back().parts.emplace_back(part, format);
        moving_.receive(world_.communicator(), owner, comm::kTileTag, std::as_writable_bytes(tile.words()));
      }
    }
  }

  void finish(const TileSink& sink) {
    world_.wait(moving_, "the parts of a band");
    for (const Band& band : taken_) {
      if (band.parts.size() == 1) {
        sink(band.parts.front());
        continue;
      }
      Tile whole(band.box, engine_.plan().problem().format());
      for (const Tile& part : band.parts) whole.add(part);
      sink(whole);
    }
  }

 private:
  struct Band {
    Box box;
    std::deque<Tile> parts;
  };

  engine::Engine& engine_;
  const comm::World& world_;
  const Partition& partition_;
  Index blocks_per_rank_;
  std::deque<Band> taken_;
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

}  // namespace

void redistribute_bands(engine::Engine& engine, const TileSink& sink) {
  const Index across = engine.plan().partition().split()[kX];
  const std::vector<BlockRow> rows = block_rows(engine);
  Index most_bands = 0;
  for (const BlockRow& row : rows) most_bands = std::max<Index>(most_bands, std::ssize(row.bands));
  for (Index done = 0; done < ceil_div(most_bands, across); ++done) {
    Turn turn(engine);
    for (const BlockRow& row : rows) {
      const auto first_of = [&](Index block) { return ceil_div(block * std::ssize(row.bands), across); };
      for (Index i = 0; i < across; ++i) {
        if (first_of(i) + done < first_of(i + 1)) turn.deal(row.bands[first_of(i) + done], row.first_block + i);
      }
    }
    turn.finish(sink);
  }
}

}  // namespace halocell::simulation
