// What it costs to move messages over one transport at one distance.
#pragma once

#include <array>
#include <compare>
#include <string>
#include <vector>

#include "base/message.hpp"

namespace halocell::model {

/// The nearest thing that two devices have in common.
enum class Locality { kGpu, kNode, kNetwork };

inline constexpr std::array<std::string_view, 3> kLocalityNames{"gpu", "node", "network"};

struct Route {
  TransportKind transport = TransportKind::kMpi;
  Locality locality = Locality::kNode;

  /// "mpi.network"
  std::string name() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in a defaulted comparison for a pointer.
  friend auto operator<=>(const Route&, const Route&) = default;
};

/// One protocol's range of message sizes.
struct LinkPiece {
  double from_bytes = 0;
  double latency_seconds = 0;
  double bytes_per_second = 0;
};

/// Measured with both ends sending at once, as in an exchange. MPI's links are between hosts' memories.
struct Link {
  /// In rising order, the first from 0 bytes.
  std::vector<LinkPiece> pieces;
  /// What each message after the first adds, beside its bytes.
  double message_seconds = 0;
  /// The host's time to queue one message for a GPU.
  double host_message_seconds = 0;
  /// The share of a transfer that work can hide.
  double hidden_share = 1;
  /// 0 for an estimate.
  double largest_measured_bytes = 0;

  const LinkPiece& piece_for(double bytes) const;
  /// For one message.
  double seconds(double bytes) const;
};

}  // namespace halocell::model
