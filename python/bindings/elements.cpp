// Binds elements() and predict_elements(), which take arrays.
#include <halocell/elements.hpp>
#include <nanobind/stl/tuple.h>

#include "python/bindings/listener.hpp"
#include "python/bindings/owned_array.hpp"

namespace halocell::python {
namespace {

template <class Value>
using FlatArray = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The points, tetrahedra and prisms, and the coefficients. An array that is not given is empty.
using ElementArrays =
    std::tuple<FlatArray<double>, FlatArray<std::int64_t>, FlatArray<std::int64_t>, FlatArray<double>>;

void add_arrays(const ElementArrays& arrays, api::ElementsSpec& spec) {
  const auto& [points, tetrahedra, prisms, coefficients] = arrays;
  const auto span_of = [](const auto& array) { return std::span(array.data(), array.size()); };
  if (points.size() > 0) spec.arrays = {span_of(points), span_of(tetrahedra), span_of(prisms)};
  if (coefficients.size() > 0) spec.coefficient_array = span_of(coefficients);
}

nb::tuple assemble_elements(const PythonFlags& flags, const ElementArrays& arrays, bool keeps_local,
                            const api::Communicator& ranks, Listener& listener) {
  auto spec = api::from_flags<api::ElementsSpec>(flags_of(flags));
  add_arrays(arrays, spec);
  spec.keeps_local = keeps_local;
  api::ElementsResult result = [&] {
    const nb::gil_scoped_release released;
    return api::elements(spec, {ranks, &listener});
  }();
  return nb::make_tuple(api::Report{result.text, result.json, result.failure}, flat_array(result.matrix.row_starts),
                        flat_array(result.matrix.columns), flat_array(result.matrix.values), flat_array(result.load),
                        flat_array(result.nodes), flat_array(result.tags), flat_array(result.local));
}

api::Report forecast_elements(const PythonFlags& flags, const ElementArrays& arrays, Listener& listener) {
  auto spec = api::from_flags<api::ElementsPredictionSpec>(flags_of(flags));
  add_arrays(arrays, spec.run);
  const nb::gil_scoped_release released;
  return api::predict_elements(spec, {.reporter = &listener});
}

}  // namespace

void bind_elements(nb::module_& module) {
  module.def("elements", assemble_elements);
  module.def("predict_elements", forecast_elements);
}

}  // namespace halocell::python
