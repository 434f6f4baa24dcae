// The lock around each call into the library. Ctrl-C may strike between any two lines of Python, but not within a
// context manager that is C++, so this one is never left half taken.
#include <mutex>

#include "python/bindings/listener.hpp"

namespace halocell::python {
namespace {

/// Re-entrant. The GIL guards all but its mutex.
class Turn {
 public:
  /// `on_wait(holder, seconds)` raises to give up. `on_leave()` follows a call that took some time.
  Turn(Listener& listener, nb::object on_wait, nb::object on_leave)
      : listener_(listener), on_wait_(std::move(on_wait)), on_leave_(std::move(on_leave)) {}

  nb::object enter() {
    const bool is_again = depth > 0 && holder == PyThread_get_thread_ident();
    if (is_again && listener_.is_speaking())
      throw api::Error("a signal's or a log's handler cannot use a simulation in the middle of its work", true, true);
    if (!is_again && !mutex_.try_lock()) wait();
    holder = PyThread_get_thread_ident();
    ++depth;
    if (!is_closed) return content;
    release();
    throw api::Error("the simulation is closed", true, true);
  }

  void exit(const nb::args& /*raised*/) {
    const bool has_lasted = depth == 1 && listener_.end_call();
    const nb::object interruption = listener_.take_exception();
    release();
    if (has_lasted) on_leave_();
    if (!interruption.is_valid()) return;
    PyException_SetCause(interruption.ptr(), nullptr);  // Hides the library's own word of it.
    PyErr_SetObject(interruption.type().ptr(), interruption.ptr());
    throw nb::python_error();
  }

  /// What `with` gives.
  nb::object content = nb::none();
  bool is_closed = false;
  unsigned long holder = 0;
  int depth = 0;
  int waiting = 0;

 private:
  void wait() {
    constexpr std::chrono::duration<double> kEachTry{0.1};
    for (int tries = 1;; ++tries) {
      ++waiting;
      const bool is_taken = [&] {
        const nb::gil_scoped_release released;
        return mutex_.try_lock_for(kEachTry);
      }();
      --waiting;
      if (is_taken) return;
      on_wait_(holder, tries * kEachTry.count());
    }
  }

  void release() {
    if (--depth == 0) mutex_.unlock();
  }

  Listener& listener_;
  nb::object on_wait_;
  nb::object on_leave_;
  std::timed_mutex mutex_;
};

}  // namespace

void bind_turn(nb::module_& module) {
  nb::class_<Turn>(module, "Turn", nb::is_weak_referenceable())
      .def(nb::init<Listener&, nb::object, nb::object>(), nb::keep_alive<1, 2>())
      .def("__enter__", &Turn::enter)
      .def("__exit__", &Turn::exit)
      .def_rw("content", &Turn::content, nb::for_setter(nb::arg().none()))
      .def_rw("is_closed", &Turn::is_closed)
      .def_ro("holder", &Turn::holder)
      .def_ro("waiting", &Turn::waiting)
      .def_ro("depth", &Turn::depth);
}

}  // namespace halocell::python
