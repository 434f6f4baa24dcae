// What Measurements keep in a checkpoint. CBOR holds every bit of a sum.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "simulation/observers/measurements.hpp"

namespace halocell::simulation {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_means(const std::optional<Index>& burn_in, Index every) {
  return burn_in ? fmt::format("--burn-in {} --stats-every {}", *burn_in, every) : "no --burn-in";
}

std::string describe(const Stops& stops) {
  std::string flags = stops.on_extinction ? "--stop-on-extinction" : "";
  if (stops.longest_period > 0)
    flags += fmt::format("{}--stop-on-period {}", flags.empty() ? "" : " ", stops.longest_period);
  return flags;
}

}  // namespace

std::string Measurements::state() const {
  if (!request_.burn_in && !request_.stops.any()) return {};
  Json json{{"burn_in", or_null(request_.burn_in)},
            {"every", request_.stats_every},
            {"on_extinction", request_.stops.on_extinction},
            {"longest_period", request_.stops.longest_period},
            {"sightings", Json::array()},
            {"replicas", Json::array()}};
  for (const Sighting& sighting : sightings_)
    json["sightings"].push_back({{"step", sighting.step}, {"checksums", sighting.checksums}});
  for (std::size_t z = 0; z < means_.size(); ++z) {
    Json replica{{"samples", means_[z].samples()}, {"sums", means_[z].sums()}};
    if (endings_[z]) replica.update(Json{{"ended", endings_[z]->generation}, {"period", endings_[z]->period}});
    json["replicas"].push_back(std::move(replica));
  }
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

/// Until either has begun, means may be asked for in another way.
void Measurements::check_means(const std::optional<Index>& burn_in, Index every, Index step) const {
  const std::string found = describe_means(burn_in, every);
  const std::string wanted = describe_means(request_.burn_in, request_.stats_every);
  if (found == wanted || (step <= burn_in.value_or(step) && !averages_at(step))) return;
  throw InputError("it has run {} steps with {}, and its means cannot go on with {}", step, found, wanted);
}

void Measurements::restore(const std::string& state, Index step) {
  if (state.empty()) return check_means(std::nullopt, 1, step);
  try {
    const Json json = Json::from_cbor(state);
    const Json& burn_in = json.at("burn_in");
    check_means(burn_in.is_null() ? std::nullopt : std::optional(burn_in.get<Index>()), json.at("every"), step);
    const Stops stops{json.at("on_extinction"), json.at("longest_period")};
    for (Index z = 0; z < problem_.replica_count(); ++z) {
      const Json& replica = json.at("replicas").at(z);
      means_[z].restore(replica.at("samples"), replica.at("sums").get<std::vector<Moments>>());
      if (!replica.contains("ended")) continue;
      if (stops != request_.stops) {
        throw InputError("{} has ended by {}, so that must stay. As an --input it can go on without",
                         problem_.replicas ? "a replica" : "it", describe(stops));
      }
      end(z, {replica.at("ended"), replica.at("period")});
    }
    for (const Json& item : json.at("sightings")) {
      const Sighting sighting{item.at("step"), item.at("checksums").get<std::vector<std::uint64_t>>()};
      if (sighting.checksums.size() != means_.size()) throw InputError("its checksums are not one for each replica");
      if (sighting.step > step - request_.stops.longest_period) sightings_.push_back(sighting);
    }
  } catch (const Json::exception& cause) {
    throw InputError("its measurements are damaged: {:.200}", cause.what());
  }
}

}  // namespace halocell::simulation
