// Binds the reading of checkpoints, for halocell.open.
#include <halocell/checkpoint.hpp>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include "python/bindings/listener.hpp"

namespace halocell::python {

void bind_checkpoint(nb::module_& module) {
  using api::CheckpointFile;
  using Bytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<api::Places>(module, "Places")
      .def(nb::init<std::int64_t, std::int64_t, std::int64_t, std::vector<std::int64_t>>());
  nb::class_<CheckpointFile>(module, "CheckpointFile")
      .def("__init__",
           [](CheckpointFile* file, const nb::bytes& name) {
             const std::filesystem::path path = text_of(name);
             const nb::gil_scoped_release released;
             new (file) CheckpointFile(path);
           })
      .def("header", &CheckpointFile::header)
      .def("read", [](const CheckpointFile& file, const std::string& field, const std::array<api::Places, 3>& places,
                      const Bytes& values, Listener& listener) {
        const nb::gil_scoped_release released;
        file.read(field, places, std::as_writable_bytes(std::span(values.data(), values.size())), &listener);
      });
}

}  // namespace halocell::python
