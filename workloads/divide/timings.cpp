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
                   static_cast<int>(json["lane_words"].integer(1, scheme::kMaxLaneWords))},
                  read_curve(json["problem_seconds"], kMaxDividendWords),
                  read_curve(json["number_seconds"], kMaxDividendWords)};
  const Config& config = timings.config;
  if (!std::has_single_bit(static_cast<unsigned>(config.lanes)) ||
      (config.method == scheme::kSerial && config.lanes > 1))
    json["lanes"].refuse("a count of lanes for that variant");
  if (timings.number_seconds.entries.back().y <= 0) json["number_seconds"].refuse("times above 0");
  return timings;
}

}  // namespace

Kind Kind::of(const Problem& problem, bool is_huge) {
  const auto found = std::lower_bound(kClassWords.begin(), kClassWords.end() - 1, problem.words) - kClassWords.begin();
  return {problem.word_bytes, problem.is_varying, is_huge ? kHugeClass : static_cast<int>(found)};
}

std::string Kind::title() const {
  const std::string length = is_huge() ? "a few huge ones, with"
                             : length_class + 1 == kHugeClass
                                 ? fmt::format("{} or more", fewest_words())
                                 : fmt::format("{} to {}", fewest_words(), kClassWords.at(length_class));
  return fmt::format("{} words of {} bits, {}", length, 8 * word_bytes, is_varying ? "a divisor each" : "one divisor");
}

double Timings::seconds_for(const Problem& problem) const {
  double words = real(problem.count * problem.words);
  if (!kind.is_huge()) {
    const auto [tuned_words, tuned_seconds] = number_seconds.entries.back();
    const double padded = real(Cut(problem, config, false).padded_row_words());
    const double as_tuned = padded > tuned_words ? padded / tuned_words : number_seconds.at(padded) / tuned_seconds;
    words = real(problem.count) * as_tuned * tuned_words;
  }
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
  std::optional<Timings> nearest;
  const auto distance = [&](const Timings& each) { return std::abs(each.device.processors - device.processors); };
  kTunedDivisions.read(
      [&](const JsonReader& by_class) {
        for (const std::string& name : by_class.keys()) {
          const Timings each = read_timings(by_class[name]);
          const bool suits = each.kind == kind && each.device.kind == device.kind && each.device.name == device.name;
          if (suits && (!nearest || distance(each) < distance(*nearest))) nearest = each;
        }
      },
      reporter);
  return nearest;
}

}  // namespace halocell::workloads::division
