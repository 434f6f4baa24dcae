// Devices on some ranks, and the checks that must hold on any of them: CPUs or GPUs, alone or under MPI.
#pragma once

#include "engine/engine.hpp"
#include "tests/support/naive_grid.hpp"
#include "tests/support/naive_rule.hpp"

namespace halocell::test {

/// Problems and layouts to draw at random.
struct Draws {
  int count = 1;
  /// How many rules to draw from, Life first. Each costs a compilation.
  int rules = 5;
  Index widest = 200;
  Index tallest = 60;
  std::optional<KernelConfig> config;
  std::uint64_t first_seed = 0;
};

/// Every call is collective. A failure is never fatal, so that the ranks stay in step.
class Rig {
 public:
  Rig(DeviceKind backend, int slices, const comm::World& world = {}, TransportKind transport = TransportKind::kAuto);

  /// Every way to lay the blocks out.
  std::vector<Point> splits(int dimensions = 2) const;
  std::unique_ptr<engine::Engine> simulate(const Problem& problem, const Layout& layout, bool graphs = true,
                                           engine::Skips skips = engine::Skips::kNever) const;

  /// The halo test, on every split: with halos that overlap the work, that end at dead edges, and that are
  /// deeper than a block.
  void expect_right_halos() const;
  /// Compares every cell with the naive grid's.
  void expect_naive_cells(const Draws& draws) const;
  /// The same for a rule of any dimensions, on every split, with sizes, edges and depths drawn at random.
  void expect_naive_cells(const NaiveRule& rule, std::uint64_t seed) const;

 private:
  void expect_naive_cells(const Draws& draws, std::uint64_t seed) const;

  comm::World world_;
  TransportChoice transport_;
  Devices devices_;
};

void write_cells(engine::Engine& engine, const NaiveGrid& grid);
/// Of the blocks that this rank owns.
void expect_cells(engine::Engine& engine, const NaiveGrid& expected);
void expect_cells(engine::Engine& engine, const CellArray& expected);

}  // namespace halocell::test
