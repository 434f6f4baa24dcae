// How the library tells its caller what is going on. All ranks hear the same, so one should tell it.
#pragma once

#include <string>

#include "plan/box.hpp"

namespace halocell {

/// Silent unless overridden.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void note(const std::string& /*text*/) {}
  virtual void warning(const std::string& /*text*/) {}
  /// Called after every round, and last with done == total.
  virtual void progress(Index /*done*/, Index /*total*/) {}
};

}  // namespace halocell
