// Binds what a call runs in: its ranks, its listener, and the signals that stop it.
#include <array>
#include <csignal>

#include "python/bindings/listener.hpp"

namespace halocell::python {
namespace {

/// Empty without MPI. Only libraries of one family can take each other's handles.
constexpr const char* kMpiFamily =
#if !HALOCELL_WITH_MPI
    "";
#elif defined(OPEN_MPI)
    "Open MPI";
#else
    "MPICH";
#endif

#if HALOCELL_WITH_MPI
void bind_mpi(nb::module_& module) {
  module.def("mpi_is_started", [] {
    int started = 0;
    MPI_Initialized(&started);
    return started != 0;
  });
  module.def(
      "communicator_of", [](MPI_Fint handle) { return api::Communicator(MPI_Comm_f2c(handle)); }, WithoutGil());
}
#else
void bind_mpi(nb::module_& /*module*/) {}
#endif

/// In its `with` block, SIGTERM and SIGUSR1 stop a run at a checkpoint, unless the caller has a handler for them.
/// SIGINT stays Python's.
class StopSignals {
 public:
  explicit StopSignals(bool is_wanted) : is_wanted_(is_wanted) {}

  void enter() {
    if (!is_wanted_) return;
    for (auto& [signal, before] : before_) ::sigaction(signal, nullptr, &before);
    api::catch_stop_signals();
    for (const auto& [signal, before] : before_) {
      if (signal == SIGINT || before.sa_handler != SIG_DFL) ::sigaction(signal, &before, nullptr);
    }
  }

  void exit(const nb::args& /*raised*/) const {
    if (!is_wanted_) return;
    for (const auto& [signal, before] : before_) ::sigaction(signal, &before, nullptr);
  }

 private:
  bool is_wanted_;
  std::array<std::pair<int, struct sigaction>, 3> before_{{{SIGINT, {}}, {SIGTERM, {}}, {SIGUSR1, {}}}};
};

}  // namespace

void bind_context(nb::module_& module) {
  nb::class_<api::Communicator>(module, "Communicator").def(nb::init<>());
  module.attr("MPI_FAMILY") = kMpiFamily;
  bind_mpi(module);
  module.def("is_first_process", &api::Launch::is_first_process);

  nb::class_<Listener>(module, "Listener")
      .def(nb::init<nb::object>())
      .def_prop_ro("is_speaking", &Listener::is_speaking);
  nb::class_<StopSignals>(module, "StopSignals")
      .def(nb::init<bool>())
      .def("__enter__", &StopSignals::enter)
      .def("__exit__", &StopSignals::exit);
}

}  // namespace halocell::python
