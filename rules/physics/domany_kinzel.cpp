#include "rules/physics/domany_kinzel.hpp"

#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"

namespace halocell::rules {

State DomanyKinzel::next(const Neighbourhood& cells) const {
  const int count = cells(-1) + cells(1);
  return count > 0 && cells.site().random({}) < threshold_of(count == 1 ? p1_ : p2_) ? 1 : 0;
}

Lowering DomanyKinzel::lower() const {
  RowBuilder builder;
  const Signal cells = builder.planes(1).front();
  const Signals draws = builder.call(Routine::kChances, {}, 2);
  const Signal left = cells.at({-1});
  const Signal right = cells.at({1});
  return {builder.finish({select(left ^ right, draws[0], left & right & draws[1])}, 0)};
}

}  // namespace halocell::rules
