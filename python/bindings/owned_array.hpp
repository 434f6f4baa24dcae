// Hands a vector to NumPy.
#pragma once

#include <nanobind/ndarray.h>

#include "python/bindings/bindings.hpp"

namespace halocell::python {

/// The array takes the items over, with no copy. Each is one or more Numbers.
template <class Number, class Item>
nb::object owned_array(std::vector<Item> items, std::initializer_list<std::size_t> shape) {
  auto held = std::make_unique<std::vector<Item>>(std::move(items));
  const nb::capsule owner(held.get(), [](void* each) noexcept { delete static_cast<std::vector<Item>*>(each); });
  return nb::ndarray<nb::numpy, Number>(held.release()->data(), shape, owner).cast();
}

/// The same with one axis, or None for no values. It leaves the vector empty.
template <class Value>
nb::object flat_array(std::vector<Value>& values) {
  const std::size_t count = values.size();
  return count == 0 ? nb::none() : owned_array<Value>(std::move(values), {count});
}

}  // namespace halocell::python
