// The colours of a picture of states.
#pragma once

#include <functional>

#include "io/images/picture.hpp"
#include "plan/density.hpp"

namespace halocell::io {

/// Grey, from black for no live cell to white for all.
Picture grey_picture(const DensityMap& map);

/// Grey if there are no colours. Otherwise a pixel goes from the colour of state 0 towards the mean colour of its live
/// cells, as far as it would go towards white. `sum` gives the same window's map for any weights.
Picture picture_of(const std::vector<Colour>& colours, const std::function<DensityMap(const StateWeights&)>& sum);

}  // namespace halocell::io
