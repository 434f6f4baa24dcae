// A short name for some bytes.
#pragma once

#include <string>
#include <string_view>

namespace halocell {

inline constexpr std::size_t kDigestLength = 32;

/// XXH128 in hexadecimal, as xxh128sum prints it. It guards against accidents, not against forgery.
std::string digest(std::string_view bytes);

}  // namespace halocell
