// Fields, layers and tables, to and from any array that has DLPack or the buffer protocol.
#include <halocell/arrays.hpp>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include <algorithm>

#include "python/bindings/bindings.hpp"

namespace halocell::python {
namespace {

using Axes = std::vector<std::int64_t>;
using DlpackCode = nb::dlpack::dtype_code;

constexpr std::array<std::pair<DlpackCode, char>, 5> kNumberKinds{{{DlpackCode::Bool, 'b'},
                                                                   {DlpackCode::Int, 'i'},
                                                                   {DlpackCode::UInt, 'u'},
                                                                   {DlpackCode::Float, 'f'},
                                                                   {DlpackCode::Bfloat, 'B'}}};

/// A part of an array of the simulation's.
struct ArrayWindow {
  std::string name;
  Axes corner;
  Axes shape;
  /// For each axis, whether the caller's array has it too. Those that it lacks are 1 long.
  std::vector<bool> kept;
  /// It lies in a block of this rank's, and the other ranks take no part.
  bool is_own;
};

[[noreturn]] void refuse_array(const std::string& why) { throw api::Error(why, true, true); }

std::string shape_text(const Axes& shape) { return nb::repr(nb::tuple(nb::cast(shape))).c_str(); }

api::NumberType number_type_of(const nb::dlpack::dtype& type) {
  for (const auto& [code, kind] : kNumberKinds) {
    if (type.code == static_cast<std::uint8_t>(code) && type.lanes == 1 && type.bits % 8 == 0)
      return {kind, type.bits / 8};
  }
  refuse_array("an array's values must be bools, integers, or real numbers of 16 to 64 bits");
}

/// Lines the array's last axes up with the window's, as NumPy does. With `repeats`, one that is 1 long or is missing
/// serves for any length.
template <class Array>
api::ArrayView array_view(const Array& array, const ArrayWindow& window, bool repeats) {
  api::ArrayView view{const_cast<void*>(array.data()), number_type_of(array.dtype()), window.shape,
                      Axes(window.shape.size())};
  if (array.device_type() == nb::device::cuda::value || array.device_type() == nb::device::cuda_managed::value) {
    view.gpu = array.device_id();
  } else if (array.device_type() != nb::device::cpu::value) {
    refuse_array("an array must lie in the host's memory, or on an NVIDIA GPU");
  }
  const Axes given(array.shape_ptr(), array.shape_ptr() + array.ndim());
  Axes wanted;
  std::size_t left = given.size();
  bool fits = true;
  for (std::size_t axis = window.shape.size(); axis-- > 0;) {
    if (!window.kept.at(axis)) continue;
    wanted.insert(wanted.begin(), window.shape[axis]);
    const std::int64_t length = left > 0 ? given[--left] : 1;
    fits = fits && (length == window.shape[axis] || length == 1);
    if (length > 1) view.strides[axis] = array.stride(left) * view.type.bytes;
  }
  while (left > 0) fits = given[--left] == 1 && fits;
  if (repeats ? !fits : given != wanted)
    refuse_array("an array of shape " + shape_text(given) + " does not fit the shape " + shape_text(wanted) + " of " +
                 window.name);
  return view;
}

/// Bad input in a rank's own block leaves no other rank waiting.
template <class Work>
auto on_own_blocks(const Work& work) {
  try {
    return work();
  } catch (const api::Error& error) {
    throw api::Error(error.what(), error.is_bad_input(), error.is_bad_input());
  }
}

void read_array(api::Arrays& arrays, const ArrayWindow& window, const nb::ndarray<>& to) {
  const api::ArrayView view = array_view(to, window, false);
  const nb::gil_scoped_release released;
  if (!window.is_own) return arrays.read(window.name, view, window.corner);
  on_own_blocks([&] { arrays.read_own(window.name, view, window.corner); });
}

void write_array(api::Arrays& arrays, const ArrayWindow& window, const nb::ndarray<nb::ro>& from) {
  const api::ArrayView view = array_view(from, window, true);
  const nb::gil_scoped_release released;
  if (!window.is_own) return arrays.write(window.name, view, window.corner);
  on_own_blocks([&] { arrays.write_own(window.name, view, window.corner); });
}

/// An array in C order on a GPU.
struct GpuValues {
  api::GpuBuffer buffer;
  std::vector<std::size_t> shape;
  api::NumberType type;
  int gpu;
  std::size_t bytes;
};

GpuValues allocate_values(api::Arrays& arrays, int gpu, const std::string& name,
                          const std::vector<std::size_t>& shape) {
  const api::NumberType type = arrays.info(name).type;
  std::size_t bytes = type.bytes;
  for (const std::size_t side : shape) bytes *= side;
  return {arrays.allocate(gpu, bytes), shape, type, gpu, bytes};
}

/// The capsule keeps the memory.
nb::ndarray<> capsule_of(const GpuValues& values) {
  const DlpackCode code =
      std::ranges::find(kNumberKinds, values.type.kind, &std::pair<DlpackCode, char>::second)->first;
  return {values.buffer.data(),
          values.shape.size(),
          values.shape.data(),
          nb::find(values),
          nullptr,
          {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * values.type.bytes), 1},
          nb::device::cuda::value,
          values.gpu};
}

void copy_to_host(const GpuValues& values, const nb::ndarray<nb::c_contig, nb::device::cpu>& to) {
  if (to.nbytes() != values.bytes) refuse_array("the two arrays differ in their size");
  const nb::gil_scoped_release released;
  values.buffer.copy_to_host(to.data());
}

void bind_descriptions(nb::module_& module) {
  nb::class_<api::ArrayInfo>(module, "ArrayInfo")
      .def_ro("name", &api::ArrayInfo::name)
      .def_ro("elements", &api::ArrayInfo::elements)
      .def_ro("range", &api::ArrayInfo::range)
      .def_prop_ro("kind",
                   [](const api::ArrayInfo& info) {
                     return std::array{"field", "layer", "table"}.at(static_cast<int>(info.kind));
                   })
      .def_prop_ro("dtype",
                   [](const api::ArrayInfo& info) { return info.type.kind + std::to_string(info.type.bytes); });
  nb::class_<api::RuleArrays>(module, "RuleArrays")
      .def_ro("dimensions", &api::RuleArrays::dimensions)
      .def_prop_ro("arrays", [](const api::RuleArrays& all) { return all.arrays; });
  nb::class_<api::OwnBlock>(module, "OwnBlock")
      .def_ro("corner", &api::OwnBlock::corner)
      .def_ro("shape", &api::OwnBlock::shape)
      .def_ro("gpu", &api::OwnBlock::gpu);
  module.def("arrays_of", [](const PythonFlags& given) {
    const api::Flags flags = flags_of(given);
    const nb::gil_scoped_release released;
    return api::arrays_of(api::from_flags<api::RunSpec>(flags).problem);
  });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  bind_descriptions(module);
  nb::class_<ArrayWindow>(module, "ArrayWindow").def(nb::init<std::string, Axes, Axes, std::vector<bool>, bool>());
  nb::class_<GpuValues>(module, "GpuValues")
      .def_prop_ro("address",
                   [](const GpuValues& values) { return reinterpret_cast<std::uintptr_t>(values.buffer.data()); })
      .def("capsule", &capsule_of)
      .def("copy_to_host", &copy_to_host, nb::arg().noconvert());
  nb::class_<api::Arrays>(module, "Arrays")
      .def(nb::init<api::Simulation&>())
      .def("of_rule", &api::Arrays::list)
      .def("shape", &api::Arrays::shape, WithoutGil())
      .def(
          "own_blocks", [](const api::Arrays& arrays) { return on_own_blocks([&] { return arrays.own_blocks(); }); },
          WithoutGil())
      .def("first_gpu", &api::Arrays::first_gpu)
      .def("allocate", &allocate_values, WithoutGil())
      .def("read", &read_array, nb::arg(), nb::arg().noconvert())
      .def("write", &write_array, nb::arg(), nb::arg().noconvert());
}

}  // namespace halocell::python
