// Particles that are read a piece at a time, so that no rank need hold them all.
#pragma once

#include <halocell/vlasov.hpp>

#include "base/box.hpp"

namespace halocell::workloads::vlasov {

struct ParticleSource {
  /// For messages.
  std::string name;
  Index count = 0;
  /// Fills `to` with the particles from number `first` on. Throws InputError.
  std::function<void(Index first, std::span<api::VlasovParticle> to)> fill;

  /// The same, but it throws InputError for a particle that cannot be evolved.
  void read(Index first, std::span<api::VlasovParticle> to) const;
};

/// An array of shape (particles, 4), of any type of number, byte order and layout. Throws InputError.
ParticleSource open_particles(const std::filesystem::path& path);
/// They must outlive it.
ParticleSource particles_in(std::span<const api::VlasovParticle> particles);

}  // namespace halocell::workloads::vlasov
