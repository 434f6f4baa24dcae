#include "workloads/elements/coefficients.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/sourced.hpp"
#include "io/arrays/npy_file.hpp"

namespace halocell::workloads::fem {

using scheme::kCoefficientCount;

Coefficients Coefficients::of_poisson(double source) {
  return {scheme::kPoisson, {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, source}};
}

Coefficients Coefficients::of(std::vector<double> values, Index elements) {
  const bool is_uniform = values.size() == kCoefficientCount;
  if (!is_uniform && std::ssize(values) != elements * kCoefficientCount) {
    throw InputError("the coefficients are {:.10g} sets of 14, and must be one set, or one for each of the {} elements",
                     real(std::ssize(values)) / kCoefficientCount, elements);
  }
  const Index bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); }) - values.begin();
  if (bad < std::ssize(values)) {
    throw InputError("the coefficient at [{}{}] is {}, and must be a finite number",
                     is_uniform ? "" : fmt::format("{}, ", bad / kCoefficientCount), bad % kCoefficientCount,
                     values[bad]);
  }
  if (!is_uniform) return {scheme::kVarying, std::move(values)};
  const bool is_poisson = values == of_poisson(values.back()).values;
  return {is_poisson ? scheme::kPoisson : scheme::kUniform, std::move(values)};
}

Coefficients Coefficients::read(const std::filesystem::path& path, Index elements) {
  const io::NpyFile file(path);
  if (file.is_structured()) file.fail("the array holds records, and must hold numbers");
  const std::vector<Index>& shape = file.shape();
  if (shape != std::vector<Index>{kCoefficientCount} && shape != std::vector<Index>{elements, kCoefficientCount}) {
    file.fail(
        fmt::format("the array's shape is ({}), and must be (14) or ({}, 14): A by rows, b, c and f, for all "
                    "elements or for each",
                    fmt::join(shape, ", "), elements));
  }
  const io::NpyFile::Sheet sheet = file.sheet(shape.size());
  if (sheet.size[kZ] != 1) file.fail("the array holds replicas, and not coefficients");
  const Box whole = Box::of_size(sheet.size);
  const int axis = file.line_axis(sheet);
  std::vector<double> values(whole.cells());
  file.for_each_line(sheet, whole, [&](Point at, const char* line) {
    for (; at[axis] < sheet.size[axis]; ++at[axis], line += sheet.item_bytes)
      values[whole.index_of(at)] = static_cast<double>(io::value_at(line, file.columns().front()));
  });
  return with_origin(path.string(), [&] { return of(std::move(values), elements); });
}

}  // namespace halocell::workloads::fem
