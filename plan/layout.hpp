// How a problem is spread over devices. Nothing here changes a result.
#pragma once

#include <optional>

#include "plan/kernel_config.hpp"
#include "plan/partition.hpp"

namespace halocell {

struct KernelStorage;

inline constexpr Index kDeepestHalo = 4096;
/// Unless a user asks for more.
inline constexpr Index kDeepestChosenHalo = 128;
inline constexpr Index kMaxHaloPieces = Index{1} << 17;

/// A halo depth that halocell chooses keeps a block within its two buffers of cells plus this much.
inline constexpr double kSpareMemoryShare = 0.1;
inline constexpr double kSpareMemoryBytes = 16e6;
/// What a rank leaves free in each memory, for tiles, pictures and kernels.
inline constexpr double kReserveBytes = 64e6;
/// NCCL takes some of each GPU's memory when it starts, and more when it connects a block to its neighbours.
inline constexpr double kNcclFirstBytes = 900e6;
inline constexpr double kNcclLaterBytes = 300e6;

/// What is left empty is chosen.
struct Layout {
  /// One block for each device of each rank.
  Index blocks = 1;
  std::optional<Point> split;
  /// Generations between exchanges.
  std::optional<Index> halo_depth;
  /// Advance the boundary first, so that it travels while the interior is computed.
  std::optional<bool> overlap;
  std::optional<KernelConfig> config;
  /// Run a rule in C++ on the fields kernel, even if it could be made into gates.
  bool as_fields = false;
  /// For the split. The model prices even cuts only.
  Cuts cuts = {};
};

/// Every way to cut the grid into this many blocks, the one with the cheapest cuts first.
std::vector<Point> possible_splits(const Problem& problem, Index blocks);

/// Each returns the user's choice, or throws InputError with the reason why it cannot work, or chooses.
Point choose_split(const Problem& problem, const Layout& layout);
/// `needs_no_sides` says that the blocks have no margin along x.
Index choose_halo_depth(const Problem& problem, const Layout& layout, const Partition& partition,
                        const KernelConfig& config, const CellFormat& format, const DeviceDescription& device,
                        const KernelStorage& storage);

}  // namespace halocell
