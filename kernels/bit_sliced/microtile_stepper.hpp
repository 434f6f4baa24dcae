// Steps a block on one core by following what changes from generation to generation, in microtiles. For thin streams of
// gliders that is far less work than any boxes around them.
#pragma once

#include "device/jit/host_compiler.hpp"
#include "kernels/bit_sliced/templates/microtile.hpp"
#include "kernels/common/templates/view.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

class MicrotileStepper {
 public:
  struct Round {
    /// A block's store, with its ghost cells up to date. Only the cells that it owns are changed.
    kernel::View cells;
    Box stored;
    Box owned;
    /// They hold every stored cell that will differ after two generations. Without them it goes on from the last round,
    /// since which nothing may have touched the store or the memory.
    std::optional<std::span<const Box>> restless;
    /// An even number.
    Index generations = 0;
    /// For the microtiles. It starts at a cache line.
    std::span<std::byte> memory;
  };

  struct Result {
    /// False if the memory was too little, and then no cell has changed.
    bool is_done = false;
    Index used_bytes = 0;
    Index cell_updates = 0;
    /// They hold every owned cell that differs from two generations earlier.
    std::vector<Box> changing = {};
  };

  /// The module, which has the rule, must outlive this.
  MicrotileStepper(const Plan& plan, const HostModule& module);

  /// Of a microtile.
  const Point& size() const { return size_; }
  Result advance(const Round& round);

 private:
  using Tile = kernel::Microtile;

  Tile& tile(Word place) const { return first_[place]; }
  Word* cells_of(Word place, int parity) const;
  Box box_of(const Tile& tile) const;

  /// With the cells of the round's first generation and of the next. 0 if there is no room.
  Word find_or_load(int column, int row, int slice);
  Word load(int column, int row, int slice);
  Word allocate(Word lines);
  /// Copies what a step reads of the cells in and around a microtile into it and into those that are set aside.
  void gather(Word place);
  template <int Words>
  void gather_within(Word place, const Box& box);
  bool link(Word place);
  void grow_index();
  Word& slot_of(int column, int row, int slice);

  bool list_restless(std::span<const Box> restless);
  /// From `list_` and `stirred_`, lists those that the next step must compute.
  bool list_stirred();
  std::vector<Box> changing_boxes() const;
  void write_back() const;

  void (*step_)(const kernel::MicrotileStep*);
  Box live_;
  int planes_;
  int words_;
  Point size_;
  /// In a row of a torus that is stored without margins along x. Otherwise 0.
  int columns_around_;
  /// In cache lines: a microtile with its cells, and a mask for its edges.
  Word tile_lines_;
  Word mask_lines_;

  const Round* round_ = nullptr;
  Tile* first_ = nullptr;
  Index used_lines_ = 0;
  /// A hash table of the microtiles that are loaded, and those among them that have been stepped.
  std::vector<Word> index_;
  Index loaded_ = 0;
  /// Since they were first loaded.
  Word steps_ = 0;
  std::vector<Word> linked_;
  std::vector<Word> list_;
  std::vector<Word> next_list_;
  std::vector<Word> stirred_;
  std::vector<Word> changes_;
};

}  // namespace halocell::kernels
