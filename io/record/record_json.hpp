// A record as JSON. Keys may be added; the version rises when one changes its meaning.
#pragma once

#include <filesystem>

#include "plan/record.hpp"

namespace halocell::io {

inline constexpr int kRecordFormatVersion = 1;
/// More than the most replicas take with the most observables and parameters.
inline constexpr std::size_t kMaxRecordBytes = 1'000'000'000;

/// Ends in a newline.
std::string to_json(const Record& record);

/// What is known before the first generation: the problem, the layout and the forecast.
std::string forecast_to_json(const Record& record);

/// What a forecast is made from and held against. Throws InputError for a file that is broken or of a newer format.
Record read_record(const std::filesystem::path& path);

/// The square of m is m_2, or m^2 where the rule has an m_2 of its own.
std::string key_of_mean(const MeanEstimate& estimate, const std::vector<MeanEstimate>& all);

std::string format_checksum(std::uint64_t checksum);

}  // namespace halocell::io
