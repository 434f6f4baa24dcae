// Keeps what a search found for a circuit until the process ends, since a forecast makes many plans of one rule.
#pragma once

#include <map>
#include <mutex>
#include <utility>

#include "compiler/logic/circuit.hpp"

namespace halocell {

/// `Search` gives an optional. Null if that is empty.
template <auto Search>
const auto* searched_once(const StencilCircuit& circuit) {
  static std::mutex mutex;
  static std::map<StencilCircuit, decltype(Search(circuit))> known;
  const std::lock_guard lock(mutex);
  auto found = known.find(circuit);
  if (found == known.end()) found = known.emplace(circuit, Search(circuit)).first;
  return found->second ? &*found->second : nullptr;
}

}  // namespace halocell
