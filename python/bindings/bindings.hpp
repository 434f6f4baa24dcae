// What the files of the extension halocell._core share. It checks little: the package's Python code stands between it
// and users, and sees to it that one thread at a time uses a simulation.
#pragma once

#include <halocell/context.hpp>
#include <halocell/options.hpp>
#include <halocell/pictures.hpp>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace halocell::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Values are bytes, as the names of files are.
using PythonFlags = std::vector<std::pair<std::string, nb::bytes>>;

inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline api::Flags flags_of(const PythonFlags& given) {
  api::Flags flags;
  for (const auto& [name, value] : given) flags.push_back({name, text_of(value)});
  return flags;
}

/// A message may quote a file's name or its contents, which need not be UTF-8.
inline nb::str readable(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

/// What the flags of a run say of its pictures.
api::View view_of(const PythonFlags& flags);

void bind_arrays(nb::module_& module);
void bind_checkpoint(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_pictures(nb::module_& module);
void bind_context(nb::module_& module);
void bind_simulation(nb::module_& module);
void bind_turn(nb::module_& module);
void bind_vlasov(nb::module_& module);
void bind_divide(nb::module_& module);
void bind_elements(nb::module_& module);

}  // namespace halocell::python
