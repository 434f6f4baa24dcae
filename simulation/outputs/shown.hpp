// What pictures show and in which colours, as the request and the rule settle it.
#pragma once

#include "io/images/painter.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

struct Shown {
  enum Kind { kStates, kValues, kOwnColours };

  Kind kind = kValues;
  /// Of a C++ rule. Whatever the kind, the background shows where this is 0.
  int quantity = 0;
  std::optional<int> background = {};
  /// For kStates. None for white on black.
  std::vector<Colour> colours = {};
  io::Look look = {};

  /// A pixel takes its first cell's value, and not the mean.
  bool is_sampled() const { return look.palette && look.palette->kind != io::Palette::kScale; }
};

/// Throws InputError for a name that the rule lacks, or a flag that does not suit it.
Shown shown_by(const Outputs& request, const Rule& rule);

/// What the request alone says.
io::Look look_of(const Outputs& request);

/// In words: all but the window and the size that decides what a sketch holds. Checkpoints keep it.
std::string describe_sketches(const Outputs& request, const Rule& rule);

}  // namespace halocell::simulation
