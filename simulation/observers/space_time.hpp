// The picture of a one-dimensional run, with time running down.
#pragma once

#include <map>

#include "engine/simulation.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell {

/// Every call is collective, and does nothing if no output is such a picture. Steps are counted from the run's start.
class SpaceTime {
 public:
  /// `steps` are the whole run's. The references must outlive this.
  SpaceTime(const OutputRequest& request, Simulation& simulation, Index steps);

  /// The next step that look() must be called at, or a very late one.
  Index next_look(Index step) const;
  void look(Index step);
  /// One that cannot be written has its error added to `errors`.
  void write(std::vector<std::string>& errors) const;

  /// For a checkpoint's header.
  std::string state() const;
  /// And back, once the cells are loaded. False if the earlier rows are missing or are of another picture, so that
  /// this one starts here. Throws InputError if they are of an unbounded pattern that had other room to grow.
  bool restore(const std::string& state, Index step);

 private:
  /// A pixel's bytes, or for a C++ rule its value as a double.
  using Row = std::vector<std::uint8_t>;

  Row take_row() const;
  /// All that decides what a row holds.
  std::string subject() const;

  const OutputRequest& request_;
  Simulation& simulation_;
  Index spacing_;
  Box window_;
  std::map<Index, Row> rows_;
};

}  // namespace halocell
