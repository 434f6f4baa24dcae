// Keeps a run's notes and warnings, and lets a test act between its rounds.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "simulation/run.hpp"

namespace halocell::test {

struct RunListener : Reporter {
  void note(const std::string& text) override { notes.push_back(text); }
  void warning(const std::string& text) override {
    warnings.push_back(text);
    on_warning();
  }
  void progress(Index done, Index /*total*/) override { on_round(done); }

  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::function<void()> on_warning = [] {};
  std::function<void(Index)> on_round = [](Index /*done*/) {};
};

}  // namespace halocell::test
