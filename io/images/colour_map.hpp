// The colours of a picture of states or of values.
#pragma once

#include <functional>

#include "compiler/ir/field_program.hpp"
#include "compiler/ir/rule.hpp"
#include "io/images/png.hpp"
#include "plan/density.hpp"

namespace halocell::io {

/// Grey, from black for no live cell to white for all.
Picture grey_picture(const DensityMap& map);

/// Grey for a rule of two states that has no colours. Otherwise a pixel goes from the colour of state 0 towards the
/// mean colour of its live cells, as far as it would go towards white. `sum` gives the same window's map for any
/// weights.
Picture picture_of(const Rule& rule, const std::function<DensityMap(const StateWeights&)>& sum);

/// From dark violet at the low end of the range to yellow at its high end. A range that is even about 0 goes from blue
/// through white to red instead. NaN is magenta. Without a range, it is that of the values, made even if they have both
/// signs.
Picture coloured(const ValueMap& map, const std::optional<ValueRange>& range);

}  // namespace halocell::io
