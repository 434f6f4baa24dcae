// The picture of a one-dimensional run, with time running down.
#pragma once

#include <map>

#include "engine/engine.hpp"
#include "io/images/sketch.hpp"
#include "simulation/observers/observer.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

class SpaceTime final : public RunObserver {
 public:
  /// One of the run's outputs must be such a picture.
  explicit SpaceTime(Run& run);

  /// If the earlier rows are missing or are of another picture, this one starts here, with a warning. Throws InputError
  /// if they are of an unbounded pattern that had other room to grow.
  void resume(const io::CheckpointHeader& header) override;
  void look(Index step) override;
  void save(io::ObserverStates& states) override;
  void finish() override;

 private:
  /// The bytes of a sketch.
  using Row = std::vector<std::uint8_t>;

  io::Sketch sketch_row() const;
  /// An endless run's rows lie further apart as it goes on.
  void thin_out();
  /// All that decides what a row holds.
  std::string subject() const;

  const Outputs& request_;
  engine::Engine& engine_;
  Index spacing_;
  Box window_;
  std::map<Index, Row> rows_;
};

}  // namespace halocell::simulation
