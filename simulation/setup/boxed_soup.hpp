// A soup in a box, with a symmetry. It is placed and loaded as a pattern is.
#pragma once

#include "io/pattern.hpp"

namespace halocell::simulation {

/// "C1, C2, ... or D8".
std::string symmetry_names();

/// From the values of --soup-box and --symmetry. Throws InputError.
SoupBox parse_soup_box(const Sourced& size, const std::optional<Sourced>& symmetry, int dimensions);

/// "16x16 with symmetry C1".
std::string format_soup_box(const SoupBox& box, int dimensions);

/// Of the cells that its symmetry takes to each other, all are like the first in reading order. That one is as in a
/// soup on a grid of the box's size.
class BoxedSoup final : public io::Pattern {
 public:
  /// The soup must have a box.
  explicit BoxedSoup(const Soup& soup);

  const io::PatternHeader& header() const override { return header_; }
  /// The whole box, so that its place does not depend on the seed.
  Box live_box(const Rule& /*rule*/) const override { return header_.frame; }
  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override;

 private:
  /// These two take a part of the box.
  Tile drawn(const Rule& rule, const Box& part) const;
  Tile made_symmetric(const Rule& rule, const Box& part) const;

  Soup soup_;
  io::PatternHeader header_;
  /// The symmetry's turns and reflections, with the identity first.
  std::vector<unsigned> motions_;
};

}  // namespace halocell::simulation
