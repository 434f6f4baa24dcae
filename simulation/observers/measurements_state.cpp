// What Measurements keep in a checkpoint. CBOR holds every bit of a sum.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "simulation/formulas/stop_condition.hpp"
#include "simulation/observers/measurements.hpp"

namespace halocell::simulation {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_means(const std::optional<Index>& burn_in, Index every) {
  return burn_in ? fmt::format("--burn-in {} --stats-every {}", *burn_in, every) : "no --burn-in";
}

/// The same for any order and spelling of the conditions.
std::string describe(const Stops& stops) {
  std::set<std::string> flags;
  if (stops.on_extinction) flags.insert("--stop-on-extinction");
  if (stops.longest_period > 0) flags.insert(fmt::format("--stop-on-period {}", stops.longest_period));
  for (const std::string& text : stops.when)
    flags.insert(fmt::format("--stop-when '{}'", parse_stop_condition(text).text()));
  return fmt::to_string(fmt::join(flags, " "));
}

/// A column of statistics has one meaning.
void check_same_formulas(const std::vector<std::string>& kept, const std::vector<std::string>& wanted) {
  const auto plain = [](const std::string& text) { return lower_case(replaced(text, " ", "")); };
  for (const std::string& before : kept) {
    const std::string name = split(plain(before), "=").front();
    for (const std::string& now : wanted) {
      if (split(plain(now), "=").front() == name && plain(now) != plain(before))
        throw InputError("its statistics were taken with --derive {}: give the new formula another name",
                         in_quotes(before));
    }
  }
}

/// The sums of the `wanted` series, out of those that a checkpoint has kept. One that does not name its series has the
/// first few, and any that its rule has gained since are undefined.
std::vector<Moments> sums_of_series(const std::vector<std::string>& wanted, const Json& state, const Json& replica) {
  const auto sums = replica.at("sums").get<std::vector<Moments>>();
  const std::size_t blocks = RunningMeans::blocks_for(std::clamp<Index>(replica.at("samples"), 0, kMaxGenerations));
  if (blocks == 0) return {};
  const std::size_t count = sums.size() / blocks;
  const std::vector<std::string> kept = state.value("series", wanted);
  if (count == 0 || sums.size() % blocks != 0 || (state.contains("series") && count != kept.size()))
    throw InputError("its means have {} sums for {} blocks", sums.size(), blocks);
  std::vector<Moments> chosen(blocks * wanted.size(), Moments{NAN, NAN, NAN, NAN});
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto place = static_cast<std::size_t>(std::ranges::find(kept, wanted[i]) - kept.begin());
    if (place == kept.size())
      throw InputError("its means have begun, and lack a quantity that a formula needs: leave out the new --derive");
    for (std::size_t block = 0; block < blocks && place < count; ++block)
      chosen[block * wanted.size() + i] = sums[block * count + place];
  }
  return chosen;
}

}  // namespace

std::string Measurements::state() const {
  if (!request_.burn_in && !request_.stops.any() && request_.estimates.derived.empty() && !table()) return {};
  Json json{{"burn_in", or_null(request_.burn_in)},
            {"every", request_.stats_every},
            {"on_extinction", request_.stops.on_extinction},
            {"longest_period", request_.stops.longest_period},
            {"when", request_.stops.when},
            {"derived", request_.estimates.derived},
            {"series", quantities_.series_keys()},
            {"sightings", Json::array()},
            {"replicas", Json::array()}};
  if (const std::string rows = table() ? table()->state() : ""; !rows.empty())
    json["table"] = Json::binary({rows.begin(), rows.end()});
  for (const Sighting& sighting : sightings_)
    json["sightings"].push_back({{"step", sighting.step}, {"checksums", sighting.checksums}});
  for (std::size_t z = 0; z < means_.size(); ++z) {
    Json replica{{"samples", means_[z].samples()}, {"sums", means_[z].sums()}};
    if (changed_at_[z] > 0) replica["changed_at"] = changed_at_[z];
    if (const std::optional<Ending>& ending = endings_[z])
      replica.update(Json{{"ended", ending->generation}, {"period", ending->period}, {"condition", ending->condition}});
    if (const auto ended = ended_sums_.find(static_cast<Index>(z)); ended != ended_sums_.end())
      replica["ended_sums"] = ended->second;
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
    if (table() && json.contains("table")) stats_.table()->restore(json["table"].get_binary());
    if (stats_.takes_rows())
      check_same_formulas(json.value("derived", std::vector<std::string>{}), request_.estimates.derived);
    const Stops stops{json.at("on_extinction"), json.at("longest_period"),
                      json.value("when", std::vector<std::string>{})};
    const bool has_same_stops = describe(stops) == describe(request_.stops);
    const std::vector<std::string> series = quantities_.series_keys();
    for (Index z = 0; z < problem_.replica_count(); ++z) {
      const Json& replica = json.at("replicas").at(z);
      means_[z].restore(replica.at("samples"), sums_of_series(series, json, replica));
      changed_at_[z] = std::clamp(replica.value("changed_at", Index{0}), Index{0}, step);
      if (!replica.contains("ended")) continue;
      if (!has_same_stops) {
        throw InputError("{} has ended by {}, so that must stay. As an --input it can go on without",
                         problem_.replicas ? "a replica" : "it", describe(stops));
      }
      end(z, {replica.at("ended"), replica.at("period"), replica.value("condition", "")});
      if (replica.contains("ended_sums")) replica["ended_sums"].get_to(ended_sums_[z]);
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
