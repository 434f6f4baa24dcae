// Hands the library's notes, warnings and progress to a Python object, while the GIL is released.
#pragma once

#include <utility>

#include "python/bindings/bindings.hpp"

namespace halocell::python {

/// What Python raises meanwhile, as for Ctrl-C, is kept for take_exception(), and interrupts the library's work.
class Listener final : public api::Reporter {
 public:
  explicit Listener(nb::object console) : console_(std::move(console)) {}

  void note(const std::string& text) override {
    speak([&] { console_.attr("note")(readable(text)); });
  }
  void warning(const std::string& text) override {
    speak([&] { console_.attr("warning")(readable(text)); });
  }
  void progress(std::int64_t done, std::int64_t total) override { progress_ = {done, total}; }
  bool wants_interrupt() override {
    has_polled_ = true;
    speak([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      console_.attr("poll")(progress_.first, progress_.second);
    });
    return exception_.is_valid();
  }

  /// Whether Python is running in the middle of the library's work, when a simulation must be left alone.
  bool is_speaking() const { return is_speaking_; }
  nb::object take_exception() { return std::exchange(exception_, {}); }
  /// Tells whether the console has heard of the call's progress.
  bool end_call() {
    progress_ = {};
    return std::exchange(has_polled_, false);
  }

  template <class Work>
  void speak(const Work& work) {
    const nb::gil_scoped_acquire gil;
    is_speaking_ = true;
    try {
      work();
    } catch (const nb::python_error& error) {
      if (!exception_.is_valid()) exception_ = nb::borrow(error.value());
    }
    is_speaking_ = false;
  }

 private:
  nb::object console_;
  nb::object exception_;
  std::pair<std::int64_t, std::int64_t> progress_;
  bool is_speaking_ = false;
  bool has_polled_ = false;
};

}  // namespace halocell::python
