// The weights of a convolution, as numbers.
#pragma once

#include <vector>

#include "compiler/ir/neighbourhood.hpp"

namespace halocell {

class Weights {
 public:
  /// `values` are those of the offsets up to `box`, in reading order.
  Weights(const Offset& box, std::vector<double> values);

  /// Of those that are not 0.
  const Offset& reach() const { return reach_; }
  double at(const Offset& offset) const;
  /// Whether those at dx and -dx are all equal.
  bool is_mirrored() const { return is_mirrored_; }
  /// Of those that are not 0.
  int count() const { return count_; }

 private:
  Offset box_;
  std::vector<double> values_;
  Offset reach_;
  bool is_mirrored_ = true;
  int count_ = 0;
};

/// In reading order.
template <class Visit>
void for_each_offset(const Offset& reach, const Visit& visit) {
  for (int z = -reach.z; z <= reach.z; ++z) {
    for (int y = -reach.y; y <= reach.y; ++y) {
      for (int x = -reach.x; x <= reach.x; ++x) visit(Offset{x, y, z});
    }
  }
}

}  // namespace halocell
