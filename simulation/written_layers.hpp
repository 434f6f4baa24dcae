// Layers that a caller has changed, and that so no longer are what their files hold.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/run_identity.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective. Has the identity tell each such layer by a checksum of its values.
void mark_written_layers(engine::Engine& engine, io::RunIdentity& run);

/// Where the setup's file has the values that a checkpoint's layer was given, `found` gets the mark that is `wanted`.
void recognise_written_layers(const Setup& setup, const io::RunIdentity& wanted, io::RunIdentity& found);

/// Carries them to another engine of the same grid, through every rank's memory. Both calls are collective.
class KeptLayers {
 public:
  explicit KeptLayers(engine::Engine& engine);
  void restore(engine::Engine& engine) const;

 private:
  std::map<std::size_t, std::vector<std::byte>> values_;
};

}  // namespace halocell::simulation
