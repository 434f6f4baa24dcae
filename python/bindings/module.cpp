// The extension halocell._core, and how the library's errors become Python's.
#include "python/bindings/bindings.hpp"

namespace halocell::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const api::Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const api::Error& error) {
    const nb::object raised =
        nb::module_::import_("halocell._keywords")
            .attr("error_of")(readable(error.what()), error.is_bad_input(), error.is_on_all_ranks());
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

}  // namespace
}  // namespace halocell::python

NB_MODULE(_core, module) {
  using namespace halocell::python;
  // A simulation that a fork has copied, or that a daemon thread holds, is never destroyed.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.def("version", &halocell::api::version);
  module.def("describe_seconds", &halocell::api::describe_seconds);
  module.def("keep_for_ever", [](nb::handle object) { object.inc_ref(); });
  module.def("end_thread", [](unsigned long thread) { PyThreadState_SetAsyncExc(thread, PyExc_SystemExit); });
  bind_context(module);
  bind_checkpoint(module);
  bind_turn(module);
  bind_commands(module);
  bind_pictures(module);
  bind_simulation(module);
  bind_arrays(module);
  bind_vlasov(module);
  bind_divide(module);
  bind_elements(module);
}
