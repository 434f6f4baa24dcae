// Makes a film of a run's frames, with one scale of colours and one point of view.
#pragma once

#include "io/images/reel.hpp"
#include "simulation/outputs/shown.hpp"

namespace halocell::simulation {

using FrameSink = std::function<void(const io::ReelFrame&)>;

/// For the first rank. `frames` gives them in order, as often as it is called. Throws InputError.
void write_film(const std::filesystem::path& path, const Outputs& request, const io::Look& look,
                const std::function<void(const FrameSink&)>& frames);

}  // namespace halocell::simulation
