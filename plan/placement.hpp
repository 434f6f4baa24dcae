// The hardware that a run is given, and the overheads that it does beside stepping. A forecast needs both.
#pragma once

#include <array>
#include <string_view>

#include "base/box.hpp"
#include "base/device_description.hpp"
#include "base/message.hpp"

namespace halocell {

inline constexpr Index kMaxDevices = Index{1} << 20;

/// Blocks are numbered by node, then rank, then GPU, then slice.
struct Placement {
  Index ranks = 1;
  /// On the fullest node.
  Index ranks_per_node = 1;
  Index devices_per_rank = 1;
  /// Devices that are cut from one GPU, or that take turns on one rank's threads.
  Index slices = 1;
  /// Of each device: multiprocessors, or threads.
  int processors = 1;
  /// Never kAuto.
  TransportKind within_rank = TransportKind::kPeer;
  TransportKind between_ranks = TransportKind::kPeer;
  bool mpi_device_buffers = false;
  bool graphs = true;

  Index nodes() const { return ceil_div(ranks, ranks_per_node); }
  Index devices() const { return ranks * devices_per_rank; }
  Index devices_per_node() const { return ranks_per_node * devices_per_rank; }
};

/// `kind` is what `choice` came to. Left to choose, the blocks of one rank use peer copies among themselves.
inline void set_transports(const TransportChoice& choice, TransportKind kind, Placement& placement) {
  placement.between_ranks = kind;
  placement.within_rank =
      choice.kind == TransportKind::kAuto && placement.devices_per_rank > 1 ? TransportKind::kPeer : kind;
  placement.mpi_device_buffers = choice.mpi_device_buffers;
}

constexpr bool starts_mpi_alone(const Placement& placement) {
  return placement.ranks == 1 && placement.within_rank == TransportKind::kMpi;
}

/// Whether a full round of all the blocks is one launch. It can be where they are all of one process, and copy by
/// themselves.
constexpr bool joins_rounds(DeviceKind kind, Index ranks, Index devices_per_rank, TransportKind transport,
                            bool graphs) {
  return graphs && kind == DeviceKind::kCuda && ranks == 1 && devices_per_rank > 1 &&
         (transport == TransportKind::kAuto || transport == TransportKind::kPeer);
}

struct Overheads {
  /// False for one of a sweep's runs, which share a process.
  bool starts_process = true;
  /// False where the kernel cache holds the rule.
  bool compiles = true;
  /// 0 for no statistics, and no pictures along the way.
  Index stats_every = 0;
  Index pattern_input_bytes = 0;
  /// Of .npy and .xdmf files. A cell of fields counts for each of its bytes.
  Index array_cells = 0;
  Index pattern_output_cells = 0;
  Index picture_pixels = 0;
  /// Of .h5 files that are read or written once.
  Index snapshot_bytes = 0;
  /// 0 for no checkpoints along the way.
  double checkpoint_every_seconds = 0;
  /// Of analyses, over all their looks: the values that devices go through, and the cells that hosts find clusters in.
  Index analysed_values = 0;
  Index labelled_cells = 0;
};

}  // namespace halocell
