// A piece of the user's text that remembers where it came from, so that an error about it can say so.
#pragma once

#include <string>

#include "base/error.hpp"

namespace halocell {

struct Sourced {
  std::string text;
  /// "glider.rle:2", or empty for the command line.
  std::string origin = {};

  template <class Parser>
  auto parse(const Parser& parser) const {
    try {
      return parser(text);
    } catch (const InputError& error) {
      if (origin.empty()) throw;
      throw InputError("{}: {}", origin, error.what());
    }
  }
};

}  // namespace halocell
