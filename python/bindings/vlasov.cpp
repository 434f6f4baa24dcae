// Binds vlasov(), which unlike the other commands takes and gives arrays.
#include <halocell/vlasov.hpp>

#include "python/bindings/listener.hpp"
#include "python/bindings/owned_array.hpp"

namespace halocell::python {
namespace {

using ParticleRows = nb::ndarray<const double, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

template <class Row>
nb::object array_of_rows(std::vector<Row> rows) {
  const std::size_t count = rows.size();
  return owned_array<double>(std::move(rows), {count, sizeof(Row) / sizeof(double)});
}

nb::tuple evolve_cluster(const PythonFlags& flags, const std::optional<ParticleRows>& start, bool keeps_particles,
                         const api::Communicator& ranks, Listener& listener) {
  auto spec = api::from_flags<api::VlasovSpec>(flags_of(flags));
  if (start) spec.start.array = {reinterpret_cast<const api::VlasovParticle*>(start->data()), start->shape(0)};
  spec.outputs.keeps_particles = keeps_particles;
  api::VlasovResult result = [&] {
    const nb::gil_scoped_release released;
    return api::vlasov(spec, {ranks, &listener});
  }();
  return nb::make_tuple(api::Report{result.text, result.json, result.failure},
                        result.particles.empty() ? nb::none() : array_of_rows(std::move(result.particles)),
                        array_of_rows(std::move(result.fields)), array_of_rows(std::move(result.history)));
}

}  // namespace

void bind_vlasov(nb::module_& module) {
  module.def("vlasov", evolve_cluster, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace halocell::python
