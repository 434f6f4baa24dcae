// Files of the cells at even intervals along a run.
#pragma once

#include "engine/simulation.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell {

/// Every call is collective, and does nothing if the request has no frames. Steps are counted from the run's start.
class Frames {
 public:
  /// `steps` are the whole run's. The references must outlive this.
  Frames(const OutputRequest& request, Simulation& simulation, Index first_generation, Index steps,
         std::vector<std::string>& errors);

  /// The next step that look() must be called at, or a very late one.
  Index next_look(Index step) const;
  /// A frame that cannot be written is the last, and its error is added to the errors.
  void look(Index step);
  /// Writes the .xdmf that lists the frames up to this step, those of earlier attempts too.
  void list(Index step);

 private:
  const OutputRequest& request_;
  Simulation& simulation_;
  Index first_generation_;
  Index spacing_;
  std::vector<std::string>& errors_;
  bool writing_;
};

}  // namespace halocell
