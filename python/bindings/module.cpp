// The extension halocell._core.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <halocell/messages.hpp>

NB_MODULE(_core, module) { module.def("version", &halocell::api::version); }
