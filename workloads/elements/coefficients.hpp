// The equation's coefficients: Poisson's, one set for all elements, or a set for each.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "workloads/elements/shapes.hpp"

namespace halocell::workloads::fem {

/// All that make one throw InputError for a wrong shape, or a number that is not finite.
struct Coefficients {
  static Coefficients of_poisson(double source);
  static Coefficients of(std::vector<double> values, Index elements);
  static Coefficients read(const std::filesystem::path& path, Index elements);

  /// A by rows, b, c and f.
  std::span<const double> of_element(Index element) const {
    const Index first = equation == scheme::kVarying ? element * scheme::kCoefficientCount : 0;
    return std::span(values).subspan(first, scheme::kCoefficientCount);
  }

  scheme::Equation equation = scheme::kPoisson;
  std::vector<double> values;
};

}  // namespace halocell::workloads::fem
