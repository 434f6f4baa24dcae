#include "compiler/ir/weights.hpp"

#include <algorithm>
#include <cstdlib>

namespace halocell {

Weights::Weights(const Offset& box, std::vector<double> values) : box_(box), values_(std::move(values)) {
  for_each_offset(box, [&](const Offset& offset) {
    if (at(offset) == 0) return;
    ++count_;
    is_mirrored_ = is_mirrored_ && at(offset) == at({-offset.x, offset.y, offset.z});
    reach_ = {std::max(reach_.x, std::abs(offset.x)), std::max(reach_.y, std::abs(offset.y)),
              std::max(reach_.z, std::abs(offset.z))};
  });
}

double Weights::at(const Offset& offset) const {
  const Offset place = offset + box_;
  return values_[(place.z * (2 * box_.y + 1) + place.y) * (2 * box_.x + 1) + place.x];
}

}  // namespace halocell
