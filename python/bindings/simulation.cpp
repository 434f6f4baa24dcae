// Binds the Simulation, and observers that call Python.
#include <halocell/simulation.hpp>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/variant.h>

#include "python/bindings/listener.hpp"

namespace halocell::python {
namespace {

using api::Simulation;
using Values = std::map<std::string, double>;

/// `target` refers to the user's function only weakly, since Python's collector cannot see what C++ holds.
class PythonObserver final : public api::Observer {
 public:
  PythonObserver(nb::object target, std::string name, Listener& listener)
      : target_(std::move(target)), name_(std::move(name)), listener_(listener) {}

  void observe(Simulation& /*simulation*/) override {
    const nb::gil_scoped_acquire gil;
    has_ended_ = target_.attr("_observe")().is(Py_True) || has_ended_;
  }
  bool ends_run() const override { return has_ended_; }
  std::string name() const override { return name_; }
  std::string state() const override {
    std::string text;
    listener_.speak([&] { text = nb::cast<std::string>(target_.attr("_save")(has_ended_)); });
    return text;
  }
  void restore(const std::string& text) override {
    listener_.speak([&] { has_ended_ = target_.attr("_restore")(readable(text)).is(Py_True); });
  }

 private:
  nb::object target_;
  std::string name_;
  Listener& listener_;
  bool has_ended_ = false;
};

Simulation open_simulation(const PythonFlags& given, bool keeps_statistics, const api::Communicator& ranks,
                           Listener& listener) {
  const api::Flags flags = flags_of(given);
  const nb::gil_scoped_release released;
  const auto spec = api::from_flags<api::RunSpec>(flags);
  return Simulation::open(spec, {ranks, &listener},
                          {.endless = api::find_flag(spec.given, "steps") == nullptr,
                           .keeps_statistics = keeps_statistics || spec.outputs.stats.has_value(),
                           .needs_start = false});
}

void save_as(Simulation& simulation, const nb::bytes& file, const PythonFlags& picture_flags) {
  const std::filesystem::path path = text_of(file);
  const api::View view = view_of(picture_flags);
  const nb::gil_scoped_release released;
  picture_flags.empty() ? simulation.save(path) : simulation.save(path, view);
}

nb::dict statistics_of(Simulation& simulation) {
  const std::vector<api::Column> columns = [&] {
    const nb::gil_scoped_release released;
    return simulation.statistics();
  }();
  nb::dict table;
  for (const api::Column& column : columns) table[readable(column.name)] = column.values;
  return table;
}

std::vector<Values> observables_by_replica(Simulation& simulation) {
  std::vector<Values> all;
  for (api::Result& result : simulation.record().results) all.push_back(std::move(result.observables));
  return all;
}

void bind_description(nb::module_& module) {
  using api::Description;
  nb::class_<Description>(module, "Description")
      .def_prop_ro("rule", [](const Description& description) { return readable(description.rule); })
      .def_ro("boundary", &Description::boundary)
      .def_ro("dimensions", &Description::dimensions)
      .def_ro("replicas", &Description::replicas)
      .def_ro("scheduled", &Description::scheduled)
      .def_ro("first_generation", &Description::first_generation)
      .def_ro("last_generation", &Description::last_generation)
      .def_ro("backend", &Description::backend)
      .def_ro("device", &Description::device)
      .def_ro("kernel", &Description::kernel)
      .def_ro("stopped_by", &Description::stopped_by)
      .def_ro("ranks", &Description::ranks)
      .def_ro("devices", &Description::devices);
}

void bind_observers(nb::module_& module) {
  nb::class_<api::Trigger>(module, "Trigger")
      .def_static("every", &api::Trigger::every)
      .def_static("per_decade", &api::Trigger::per_decade)
      .def_static("every_seconds", &api::Trigger::every_seconds)
      .def_static("at_end", &api::Trigger::at_end);
  nb::class_<PythonObserver>(module, "Observer")
      .def(nb::init<nb::object, std::string, Listener&>(), nb::keep_alive<1, 4>());
}

}  // namespace

void bind_simulation(nb::module_& module) {
  bind_description(module);
  bind_observers(module);
  nb::class_<Simulation>(module, "Simulation")
      .def_static("open", open_simulation, nb::keep_alive<0, 4>())
      .def(
          "close", [](Simulation& simulation) { const Simulation ended(std::move(simulation)); }, WithoutGil())
      .def(
          "add",
          [](Simulation& simulation, const std::shared_ptr<PythonObserver>& observer, const api::Trigger& trigger) {
            simulation.add(observer, trigger);
          },
          WithoutGil())
      .def("remove", [](Simulation& simulation, const PythonObserver& observer) { simulation.remove(observer); })
      .def("advance", &Simulation::advance, WithoutGil())
      .def(
          "finish", [](Simulation& simulation) -> api::Report { return simulation.finish(); }, WithoutGil())
      .def(
          "record", [](Simulation& simulation) -> api::Report { return simulation.record(); }, WithoutGil())
      .def("checkpoint", &Simulation::checkpoint, WithoutGil())
      .def("save", save_as)
      .def("description", &Simulation::description)
      .def("generation", &Simulation::generation)
      .def("is_over", &Simulation::is_over)
      .def("size", &Simulation::size, WithoutGil())
      .def("step_seconds", &Simulation::step_seconds, WithoutGil())
      .def("population", &Simulation::population, WithoutGil())
      .def("checksum", &Simulation::checksum, WithoutGil())
      .def("observables", &Simulation::observables, WithoutGil())
      .def("observables_by_replica", observables_by_replica, WithoutGil())
      .def("statistics", statistics_of)
      .def("parameters", &Simulation::parameters)
      .def(
          "set_parameters", [](Simulation& simulation, const Values& values) { simulation.set_parameters(values); },
          WithoutGil())
      .def("set_replica_parameters", &Simulation::set_replica_parameters, WithoutGil());
}

}  // namespace halocell::python
