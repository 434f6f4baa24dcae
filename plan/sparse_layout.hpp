// The geometry of a round that steps only some boxes of a block.
#pragma once

#include "plan/plan.hpp"

namespace halocell {

/// A box of the grid, and how far from there it lies in a store.
struct Piece {
  Box box;
  Point shift{};
};

/// Boxes that are stepped in one store, each with a margin of its own.
struct Excerpt {
  Part part;
  std::vector<Piece> pieces;
};

struct Arrangement {
  /// In the order of their stores.
  std::vector<Excerpt> excerpts;
  Index bytes = 0;
};

class SparseLayout {
 public:
  /// The plan must outlive this.
  SparseLayout(const Plan& plan, const Box& owned);

  const Plan& plan() const { return plan_; }
  const Box& owned() const { return owned_; }
  /// Its kernel steps only whole rows.
  bool spans_rows() const { return spans_rows_; }
  /// Narrow boxes can lie side by side in a store, and so fill a vector or a warp, as the rule is the same everywhere.
  bool packs() const { return packs_; }

  /// A small box that its kernel can step, somewhere else for each number.
  Box sample(std::uint64_t number, Index generations) const;
  /// Its own cells that restless boxes, its own or another block's, can change in so many generations. They are in
  /// boxes that its kernel can step.
  std::vector<Box> reached_from(std::span<const Box> restless, Index generations) const;
  /// Whether that may go as far as a halo, or the cells that fill one.
  bool nears_edge(const Box& restless, Index generations) const;

  Arrangement arrange(std::span<const Box> boxes, Index generations) const;
  /// Into pieces whose stores have at most so many bytes. Nothing if even a small one's has more.
  std::optional<std::vector<Box>> cut_to_fit(const Box& box, Index generations, Index bytes) const;

 private:
  Box steppable(Box box) const;

  const Plan& plan_;
  Box owned_;
  bool spans_rows_;
  bool packs_;
  /// Of a sample, and the least of a piece that is cut to fit.
  Point small_;
};

/// Adds the box's images on a torus, within `bounds`.
void add_images(const Problem& problem, Box box, const Box& bounds, std::vector<Box>& images);

}  // namespace halocell
