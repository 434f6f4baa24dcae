// Takes cells from one engine to the next on the same devices, which may have another grid, other cuts or another
// kernel. The first may be gone before the second is made.
#pragma once

#include "engine/engine.hpp"

namespace halocell::engine {

struct Move {
  /// A shift along x by a multiple of this keeps every run of cells whole.
  static constexpr Index kGrain = 128;

  /// The cells that go, on the old grid, and what is added to their coordinates.
  Box box;
  Point shift{};
  /// For cells whose fields change. It may throw InputError.
  std::function<Tile(const Tile&)> convert = {};

  /// Those that a block of the new plan gets, on the old grid.
  Box share_of(const Plan& to, Index block) const {
    return box.intersection(to.partition().box(block).shifted(shift * -1));
  }
  /// Whether they can wait on the devices, and need not pass through the host.
  bool suits_devices(const Plan& from, const Plan& to) const;
};

class Handover {
 public:
  enum class Place { kDevices, kHost };

  /// Collective. Each cell goes straight to its new owner, and waits there. `from` keeps its own.
  Handover(Engine& from, const Plan& to, const Move& move, Place place);

  /// To an engine of that plan, which may be the first one.
  void give(Engine& to) const;
  /// After all else, if its rules and layers are the same. It then need not look through all its cells.
  void tell_what_is_restless(Engine& to) const;

 private:
  /// A new block's share, on its device and in the old coordinates.
  struct Parcel {
    Box box;
    Patch patch;
    Buffer buffer;
  };

  /// The bands that go to another rank or come from it, each with its block on this rank, in an order that both know.
  using Routes = std::map<int, std::vector<std::pair<std::size_t, Box>>>;

  void take_within_rank(Engine& from, std::size_t source, std::size_t target, const Box& part);
  void exchange(Engine& from, const Routes& sends, const Routes& receives);
  Tile read(Engine& from, std::size_t block, const Box& band) const;
  void keep(Engine& from, std::size_t block, Tile tile);

  Move move_;
  std::optional<Restless> restless_;
  /// Of the tiles that it reads, and the one that sets their size.
  CellFormat format_;
  CellFormat band_format_;
  /// One for each block, or else tiles on the host.
  std::vector<Parcel> parcels_;
  std::vector<Tile> tiles_;
};

}  // namespace halocell::engine
