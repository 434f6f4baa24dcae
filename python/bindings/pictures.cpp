// Binds a simulation's pictures and films. The flags of a run say what they show.
#include <halocell/simulation.hpp>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include "python/bindings/bindings.hpp"

namespace halocell::python {
namespace {

/// A copy, with red, green and blue last.
nb::object array_of_colours(std::vector<std::uint8_t>& rgb, std::vector<std::size_t> shape) {
  shape.push_back(3);
  return nb::ndarray<nb::numpy, std::uint8_t>(rgb.data(), shape.size(), shape.data()).cast(nb::rv_policy::copy);
}

nb::object pixels_of(api::Picture& picture) {
  return array_of_colours(picture.rgb,
                          {static_cast<std::size_t>(picture.height), static_cast<std::size_t>(picture.width)});
}

/// The frames, one below another.
nb::object stacked_frames(const api::Film& film) {
  api::Picture all;
  {
    const nb::gil_scoped_release released;
    film.play([&](const api::Picture& frame) {
      all.width = frame.width;
      all.height += frame.height;
      all.rgb.insert(all.rgb.end(), frame.rgb.begin(), frame.rgb.end());
    });
  }
  return pixels_of(all);
}

}  // namespace

api::View view_of(const PythonFlags& flags) {
  const api::Outputs asked = api::from_flags<api::RunSpec>(flags_of(flags)).outputs;
  return {asked.window, asked.picture_size, asked.show, asked.colour_range, asked.style};
}

void bind_pictures(nb::module_& module) {
  using api::Film;
  using api::Picture;
  nb::class_<Picture>(module, "Picture")
      .def_prop_ro("rgb", pixels_of)
      .def_ro("cells", &Picture::cells)
      .def_prop_ro("range",
                   [](const Picture& picture) -> nb::object {
                     if (!picture.range) return nb::none();
                     return nb::make_tuple(picture.range->front(), picture.range->back());
                   })
      .def_prop_ro("scale",
                   [](Picture& picture) { return array_of_colours(picture.scale, {picture.scale.size() / 3}); });
  nb::class_<Film>(module, "Film")
      .def("__init__", [](Film* film, const PythonFlags& flags) { new (film) Film(view_of(flags)); })
      .def("add", &Film::add, WithoutGil())
      .def("frames", &Film::frames)
      .def("stacked", stacked_frames)
      .def("save", [](const Film& film, const nb::bytes& file) {
        const std::filesystem::path path = text_of(file);
        const nb::gil_scoped_release released;
        film.save(path);
      });
  module.def("picture", [](api::Simulation& simulation, const PythonFlags& flags) {
    const api::View view = view_of(flags);
    const nb::gil_scoped_release released;
    return simulation.picture(view);
  });
  module.def("rank_of", [](const api::Simulation& simulation) { return simulation.communicator().rank(); });
}

}  // namespace halocell::python
