// A spec, checked and resolved: its problem, and where its particles come from.
#pragma once

#include "workloads/vlasov/problem.hpp"
#include "workloads/vlasov/steady_state.hpp"

namespace halocell::workloads::vlasov {

struct Setup {
  /// Reads no particle. Throws InputError for what is missing, out of range or at odds.
  explicit Setup(const api::VlasovSpec& given);

  /// A model's are made by so many threads.
  ParticleSource particles(int threads) const;
  /// "king, y0 0.2, kick -0.02", or the input's name.
  std::string title() const;
  /// The files that it reads.
  std::vector<std::filesystem::path> inputs() const;

  api::VlasovSpec spec;
  api::Flags flags;
  Problem problem;
  Index steps = 0;
  /// If one was asked for.
  std::optional<Config> config;
  /// It has one of these.
  std::optional<SteadyState> steady;
  std::optional<ParticleSource> given_particles;
};

}  // namespace halocell::workloads::vlasov
