// Holds runs that skip wherever they can against runs that never do.
#pragma once

#include <random>

#include "tests/engine/rig.hpp"

namespace halocell::test {

struct QuietCase {
  const char* name;
  /// A name, or a text in C++.
  const char* rule;
  const char* boundaries;
  /// The sparks that are written have states from 1 to this.
  int highest = 1;
  Parameters parameters = {};
  Index replicas = 0;
  /// Of cells in state 1, between the sparks.
  double density = 0;
};

/// One of each kernel family, way of being quiet, and kind of edge. The first two are in two dimensions.
const std::vector<QuietCase>& quiet_cases();

/// Of a name, or of a text in C++ that starts with a newline.
RulePointer quiet_rule(const char* text, const Parameters& parameters = {});

/// Two engines that are told the same. Every call is collective.
class QuietTwins {
 public:
  QuietTwins(const Rig& rig, const Problem& problem, const Layout& layout, engine::Skips skips, double density = 0);

  engine::Engine& skipping() const { return *engines_.back(); }
  void each(const std::function<void(engine::Engine&)>& work) const;
  /// Fills a box with random states from 0 to `highest`.
  void spark(const Box& box, int highest, std::mt19937_64& dice) const;
  /// Expects the same cells of both after that.
  void advance(Index generations) const;

 private:
  Problem problem_;
  std::array<std::unique_ptr<engine::Engine>, 2> engines_;
};

/// With a size, a layout, sparks and lengths of calls drawn at random. Gives the updates that were skipped.
double expect_same_when_skipping(const Rig& rig, const QuietCase& chosen, std::uint64_t seed);

}  // namespace halocell::test
