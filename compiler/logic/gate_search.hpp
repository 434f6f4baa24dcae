// The two steps that circuits are built and rebuilt from: finding one gate for a target, and peeling a last gate off
// it.
#pragma once

#include <optional>
#include <span>

#include "compiler/bitblast/signals.hpp"

namespace halocell {

inline constexpr std::size_t kMaxCandidates = 64;

/// A gate that only passes on one of `candidates`, or negates it, and meets the target.
std::optional<Gate> find_wire(const SignalValues& signals, std::span<const int> candidates, const Target& target,
                              Effort& effort);

/// A gate on any of up to kMaxCandidates signals that meets the target, if there is one. Early ones are favoured.
std::optional<Gate> find_gate(const SignalValues& signals, std::span<const int> candidates, const Target& target,
                              Effort& effort);

/// The same for a gate that ignores its third operand.
std::optional<Gate> find_two_input_gate(const SignalValues& signals, std::span<const int> candidates,
                                        const Target& target, Effort& effort);

/// The table of a last gate on (rest, u, v), and the target that is then left for `rest`.
struct Peeled {
  std::uint8_t table = 0;
  Target rest;
};

/// For each value 2u + v the gate gives a constant where the target is one, and otherwise passes the rest on, negated
/// if that bit of `negations` is set.
Peeled peel(const SignalValues& signals, const Target& target, int u, int v, unsigned negations);

}  // namespace halocell
