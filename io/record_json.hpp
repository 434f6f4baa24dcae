// A record as JSON. Keys may be added; the version rises when one changes its meaning.
#pragma once

#include "plan/record.hpp"

namespace halocell {

inline constexpr int kRecordFormatVersion = 1;

/// Ends in a newline.
std::string to_json(const Record& record);

std::string format_checksum(std::uint64_t checksum);

}  // namespace halocell
