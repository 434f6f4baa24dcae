// The file of each cell's mean over the replicas: a GeoTIFF, an array or a picture.
#pragma once

#include "simulation/analyses/analysis_request.hpp"

namespace halocell::simulation {

/// Throws InputError for a kind of file that cannot hold the map.
void check_mean_map(const std::filesystem::path& path, const Outputs& request, const Problem& problem);

/// Collective. The first rank writes it a band at a time. Throws InputError on every rank.
void write_mean_map(const std::filesystem::path& path, const NamedQuantity& quantity, const Outputs& request,
                    engine::Engine& engine, engine::Sampler& sampler);

}  // namespace halocell::simulation
