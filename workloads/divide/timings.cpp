#include "workloads/divide/timings.hpp"

#include <nlohmann/json.hpp>

#include <bit>

namespace halocell::workloads::division {
namespace {

Timings read_timings(const JsonReader& json) {
  Timings timings{TimedDevice::read(json),
                  {json["word_bits"].integer(32, 64) == 32 ? 4 : 8, json["varying"].boolean(),
                   static_cast<int>(json["length_class"].integer(0, kHugeClass))},
                  {static_cast<scheme::Method>(
                       json["variant"].choice({kDivisionVariantNames.begin() + 1, kDivisionVariantNames.end()})),
                   static_cast<int>(json["lanes"].integer(1, kWarpLanes)),
                   static_cast<int>(json["lane_words"].integer(1, kMaxLaneWords))},
                  read_curve(json["problem_seconds"], kMaxDividendWords),
                  read_curve(json["number_seconds"], kMaxDividendWords)};
  const Config& config = timings.config;
  if (!std::has_single_bit(static_cast<unsigned>(config.lanes)) ||
      (config.method == scheme::kSerial && config.lanes > 1))
    json["lanes"].refuse("a count of lanes for that variant");
  if (std::ranges::count(timings.number_seconds.entries, 0.0, &model::Curve::Entry::y) > 0)
    json["number_seconds"].refuse("times above 0");
  return timings;
}

}  // namespace

Kind Kind::of(const Problem& problem) {
  const auto found = std::lower_bound(kClassWords.begin(), kClassWords.end() - 1, problem.words) - kClassWords.begin();
  return {problem.word_bytes, problem.is_varying, problem.is_huge() ? kHugeClass : static_cast<int>(found)};
}

std::string Kind::title() const {
  const std::string length =
      is_huge() ? fmt::format("{} or more", fewest_words()) : fmt::format("{} to {}", fewest_words(), most_words());
  return fmt::format("{} words of {} bits, {}", length, 8 * word_bytes, is_varying ? "a divisor each" : "one divisor");
}

double Timings::seconds_for(const Problem& problem) const {
  const auto [longest, longest_seconds] = number_seconds.entries.back();
  const auto word_seconds = [&](double length) {
    return length > longest ? longest_seconds / longest : number_seconds.at(length) / length;
  };
  const double tuned_length = kind.is_huge() ? longest : real(kClassWords.at(kind.length_class));
  // So many words at the tuned length take as long.
  const double words =
      real(problem.count * problem.words) * word_seconds(real(problem.words)) / word_seconds(tuned_length);
  // The slope between the last two entries would be too steep where the smaller problem was partly in a cache.
  const auto& first = problem_seconds.entries.front();
  const auto& last = problem_seconds.entries.back();
  return words <= last.x ? problem_seconds.at(words) : model::Curve{{first, last}}.at(words);
}

nlohmann::ordered_json to_json(const Config& config) {
  return {{"variant", config.variant()}, {"lanes", config.lanes}, {"lane_words", config.lane_words}};
}

nlohmann::ordered_json to_json(const Timings& timings) {
  nlohmann::ordered_json json = timings.device.json();
  json["word_bits"] = 8 * timings.kind.word_bytes;
  json["varying"] = timings.kind.is_varying;
  json["length_class"] = timings.kind.length_class;
  json.update(to_json(timings.config));
  json["problem_seconds"] = curve_json(timings.problem_seconds);
  json["number_seconds"] = curve_json(timings.number_seconds);
  return json;
}

void keep(const Timings& timings) {
  kTunedDivisions.keep(fmt::format("{} on {}", timings.kind.title(), timings.device.title()), to_json(timings));
}

std::optional<Timings> timings_for(const DeviceDescription& device, const Kind& kind, Reporter& reporter) {
  return nearest_timings("divide", kTunedDivisions, read_timings, device, kind, reporter);
}

}  // namespace halocell::workloads::division
