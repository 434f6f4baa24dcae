// A record as JSON. Keys may be added; the version rises when one changes its meaning.
#pragma once

#include <filesystem>

#include "plan/record.hpp"

namespace halocell {

inline constexpr int kRecordFormatVersion = 1;
/// More than the most replicas take with the most observables and parameters.
inline constexpr std::size_t kMaxRecordBytes = 1'000'000'000;

/// Ends in a newline.
std::string to_json(const Record& record);

/// What is known before the first generation: the problem, the layout and the forecast.
std::string forecast_to_json(const Record& record);

/// What a forecast is made from and held against. Throws InputError for a file that is broken or of a newer format.
Record read_record(const std::filesystem::path& path);

std::string format_checksum(std::uint64_t checksum);

}  // namespace halocell
