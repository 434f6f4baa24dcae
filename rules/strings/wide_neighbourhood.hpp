// The neighbourhoods of Larger than Life and HROT rules: what each cell around the middle adds to a count.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/weighted_shapes.hpp"

namespace halocell::rules {

class WideNeighbourhood {
 public:
  /// `spelling` is what follows the N of a rule string, in capitals and without spaces. Throws InputError.
  WideNeighbourhood(std::string_view spelling, int radius, int states);

  const std::string& spelling() const { return spelling_; }
  int radius() const { return radius_; }
  /// Along x, a triangular one reaches twice its radius.
  int reach() const { return letter() == 'L' ? 2 * radius_ : radius_; }
  /// Cells with an odd x + y see it upside down.
  bool is_triangular() const { return spelling_.back() == 'L'; }
  /// The middle cell has a weight like any other. If not, it is among cells() with a weight of 1, but is no neighbour.
  bool weighs_middle() const { return letter() == 'W' || letter() == 'G'; }
  /// Whether the M1 of a rule string adds 1 to the count of a live cell.
  bool heeds_m1() const { return letter() != 'W'; }
  /// A factor for each state. If there are none, only state 1 counts.
  const std::vector<int>& state_weights() const { return state_weights_; }

  /// Those whose weight is not 0, as a cell with an even x + y sees them.
  ir::WeightedCells cells() const;
  int largest_count() const;

 private:
  char letter() const { return spelling_.front(); }
  int weight(int x, int y) const;
  void read_marks(std::string_view digits);
  void read_weights(std::string_view digits, int states);

  std::string spelling_;
  int radius_;
  /// Of a custom or weighted one, in reading order.
  std::vector<int> weights_;
  std::vector<int> state_weights_;
};

}  // namespace halocell::rules
