// Binds divide(), which takes and gives arrays.
#include <halocell/divide.hpp>

#include "python/bindings/listener.hpp"
#include "python/bindings/owned_array.hpp"

namespace halocell::python {
namespace {

using DividendRows = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using DivisorList = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

api::LongIntegers integers_in(const DividendRows& rows) {
  const auto count = static_cast<std::int64_t>(rows.shape(0));
  if (rows.dtype() == nb::dtype<std::uint32_t>())
    return {std::span(static_cast<const std::uint32_t*>(rows.data()), rows.size()), count};
  if (rows.dtype() != nb::dtype<std::uint64_t>()) throw nb::type_error("the words must be uint32 or uint64");
  return {std::span(static_cast<const std::uint64_t*>(rows.data()), rows.size()), count};
}

nb::object array_of_words(api::DivisionWords words) {
  return std::visit([](auto& all) { return flat_array(all); }, words);
}

nb::tuple divide_numbers(const PythonFlags& flags, const std::optional<DividendRows>& dividends,
                         const std::optional<DivisorList>& divisors, bool keeps_quotients,
                         const api::Communicator& ranks, Listener& listener) {
  auto spec = api::from_flags<api::DivisionSpec>(flags_of(flags));
  if (dividends) spec.array = integers_in(*dividends);
  if (divisors) spec.divisor_array = std::span(divisors->data(), divisors->size());
  spec.keeps_quotients = keeps_quotients;
  api::DivisionResult result = [&] {
    const nb::gil_scoped_release released;
    return api::divide(spec, {ranks, &listener});
  }();
  return nb::make_tuple(api::Report{result.text, result.json, result.failure},
                        array_of_words(std::move(result.quotients)), array_of_words(std::move(result.remainders)),
                        result.shape);
}

}  // namespace

void bind_divide(nb::module_& module) {
  module.def("divide", divide_numbers, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace halocell::python
