#include "model/core/link.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halocell::model {

std::string Route::name() const {
  return fmt::format("{}.{}", name_of(transport), kLocalityNames[static_cast<std::size_t>(locality)]);
}

const LinkPiece& Link::piece_for(double bytes) const {
  return *std::prev(std::ranges::upper_bound(pieces, bytes, {}, &LinkPiece::from_bytes));
}

double Link::seconds(double bytes) const {
  const LinkPiece& piece = piece_for(bytes);
  return piece.latency_seconds + bytes / piece.bytes_per_second;
}

}  // namespace halocell::model
