// Runs a phase down a band of rows. Each row of cells is read once, and added with each row of the weights to the sums
// of the cells above and below it. Rows of weights that are equal share that work.
#pragma once

#include "kernels/convolution/templates/convolution_lanes.hpp"

namespace halocell::kernel {

/// Sets a sum for each dy, from the lowest. Those of convolutions with few weights are written out in generated code.
template <class Sum>
HALOCELL_INLINE void weigh_row(Sum /*which*/, const CellRow& row, Floats* sums) {
  HALOCELL_UNROLL
  for (int i = 0; i <= 2 * Sum::kY; ++i) sums[i] = Floats{};
  HALOCELL_ROLLED
  for (int dz = -Sum::kZ; dz <= Sum::kZ; ++dz) {
    HALOCELL_ROLLED
    for (int dx = -Sum::kX; dx <= Sum::kLastX; ++dx) {
      Floats values = HALOCELL_LOAD(Sum, row.first<Sum>(dz) + dx);
      if (-dx > Sum::kLastX) values += HALOCELL_LOAD(Sum, row.first<Sum>(dz) - dx);
      const float* weights = weights_at<Sum>(dx, dz);
      HALOCELL_UNROLL
      for (int i = 0; i <= 2 * Sum::kY; ++i) sums[i] = HALOCELL_FUSED(weights[i], values, sums[i]);
    }
  }
}

#include "kernels/generated_sweeps.hpp"

/// Calls `visit(convolution)` for those that the phase's sweep works out.
template <int Phase, int Index = 0, class Visit>
HALOCELL_INLINE void for_each_swept(const Visit& visit) {
  if constexpr (Index < kConvolutions) {
    if constexpr ((kSwept[Phase] >> Index & 1) != 0) visit(Convolution<Index>{});
    for_each_swept<Phase, Index + 1>(visit);
  }
}

/// The sums of some columns that still lack rows, and those of the row that was last completed.
template <int Phase>
struct OpenSums {
  static constexpr int kLag = kLags[Phase];

  /// For each convolution in turn, from the row that is due next.
  Floats open[kOpenRows[Phase] + 1] = {};

  /// That completes the row kLag above.
  HALOCELL_INLINE void add(const CellRow& row, Floats* done, int stride) {
    int first = 0;
    for_each_swept<Phase>([&](auto which) HALOCELL_INLINE_LAMBDA {
      using Sum = decltype(which);
      constexpr int kCount = kLag + Sum::kY;
      Floats sums[2 * Sum::kY + 1];
      weigh_row(which, row, sums);
      HALOCELL_UNROLL
      for (int i = 0; i <= kCount; ++i) {
        Floats total = i < kCount ? open[first + i] : Floats{};
        if (kCount - i <= 2 * Sum::kY) total = total + sums[kCount - i];
        (i == 0 ? done[Sum::kIndex * stride] : open[first + i - 1]) = total;
      }
      first += kCount;
    });
  }
};

#ifdef __CUDACC_RTC__
/// Brings a warp's part of a row into the first-level cache, which a prefetch does not reach. So it loads each thread's
/// two outermost cells, and makes some use of them a row later, when they have come.
template <int Phase>
class RowFetcher {
 public:
  HALOCELL_INLINE void fetch(const CellRow& row) {
    for_each_swept<Phase>([&](auto which) {
      u32(&ends)[2] = ends_[which.kIndex];
      used_ ^= ends[0] ^ ends[1];
      ends[0] = __float_as_uint(HALOCELL_LOAD(decltype(which), row.first<decltype(which)>() - which.kX));
      ends[1] = __float_as_uint(HALOCELL_LOAD(decltype(which), row.first<decltype(which)>() + which.kX));
    });
  }

  /// It changes nothing, but keeps the compiler from dropping the loads.
  HALOCELL_INLINE void finish(const FieldBox& box) const {
    if (used_ == 1) prefetch(box.from);
  }

 private:
  u32 ends_[kConvolutions][2] = {};
  u32 used_ = 0;
};

template <int Phase>
HALOCELL_INLINE void sweep_piece(const Setting& setting, const Piece& piece, Watch& watch) {
  constexpr int kLag = kLags[Phase];
  const FieldBox& box = setting.box;
  const Triple& size = setting.grid.size;
  const auto before = static_cast<int>(piece.left + box.skipped) & (kColumns - 1);
  const int end = before + static_cast<int>(piece.right - piece.left);
  i64 offset = piece.slice * box.slice_cells + (piece.top - 2 * kLag) * box.row_cells + piece.left - before;
  Triple places[kColumns];
  HALOCELL_UNROLL
  for (int i = 0; i < kColumns; ++i) {
    places[i] = {wrapped(box.corner.x + piece.left - before + i, size.x), wrapped(box.corner.y + piece.top, size.y),
                 wrapped(box.corner.z + piece.slice, size.z)};
  }
  OpenSums<Phase> sums[kColumns];
  RowFetcher<Phase> ahead;
  const auto rows = static_cast<int>(piece.bottom - piece.top);
  HALOCELL_ROLLED
  for (int row = -2 * kLag; row < rows; ++row, offset += box.row_cells) {
    float done[kConvolutions][kColumns];
    HALOCELL_UNROLL
    for (int i = 0; i < kColumns; ++i) sums[i].add({box, offset + kLag * box.row_cells, i}, &done[0][i], kColumns);
    if (row + 1 < rows) ahead.fetch({box, offset + (kLag + 1) * box.row_cells});
    if (row < 0) continue;
    const auto cell_at = [&](int i) {
      KnownSums known{kSwept[Phase]};
      for_each_swept<Phase>([&](auto which) { known.values[which.kIndex] = done[which.kIndex][i]; });
      return advanced<Phase>(setting, offset + i, places[i], known);
    };
    const auto keep = [&](int i, const Cell& cell) {
      store_cell(setting.next_words(offset + i), cell);
      watch.add(cell);
    };
    HALOCELL_UNROLL
    for (int i = 0; i < kColumns; ++i) {
      if (i >= before && i < end) keep(i, cell_at(i));
      places[i].y = row_below(places[i].y, setting.grid);
    }
  }
  ahead.finish(box);
}
#else
/// Apart from the loop over cells, which a compiler can then take in vectors.
template <int Phase>
HALOCELL_ROUTINE void add_row(const FieldBox& box, i64 offset, i64 vectors, OpenSums<Phase>* sums, Floats* done) {
  for (i64 i = 0; i < vectors; ++i) {
    // No hardware foresees the step to the next row.
    const CellRow ahead{box, offset + i * kColumns + 2 * box.row_cells};
    for_each_swept<Phase>([&](auto which) { __builtin_prefetch(ahead.first<decltype(which)>(), 0, 2); });
    sums[i].add({box, offset + i * kColumns}, done + i, kTileColumns / kColumns);
  }
}

template <int Phase>
HALOCELL_INLINE void sweep_piece(const Setting& setting, const Piece& piece, Watch& watch) {
  constexpr int kLag = kLags[Phase];
  // A copy, since a setting whose address escapes would stay in memory.
  const FieldBox box = setting.box;
  OpenSums<Phase> sums[kTileColumns / kColumns];
  alignas(Floats) float done[kConvolutions][kTileColumns];
  for (i64 row = piece.top - 2 * kLag; row < piece.bottom; ++row) {
    const i64 first = piece.slice * box.slice_cells + row * box.row_cells + piece.left;
    add_row<Phase>(box, first + kLag * box.row_cells, (piece.right - piece.left + kColumns - 1) / kColumns, sums,
                   reinterpret_cast<Floats*>(done));
    if (row < piece.top) continue;
    for_each_cell<true>(
        setting, {{piece.left, row, piece.right, row + 1}, piece.slice}, [&](i64 offset, const Triple& place) {
          KnownSums known{kSwept[Phase]};
          for_each_swept<Phase>([&](auto which) { known.values[which.kIndex] = done[which.kIndex][offset - first]; });
          const Cell cell = advanced<Phase>(setting, offset, place, known);
          store_cell(setting.next_words(offset), cell);
          watch.add(cell);
        });
  }
}
#endif

template <int Phase>
HALOCELL_INLINE void sweep(const FieldPass& pass, i64 part, i64 item) {
  run_piece<Phase>(pass, part, item,
                   [](const Setting& setting, const Piece& piece, Watch& watch)
                       HALOCELL_INLINE_LAMBDA { sweep_piece<Phase>(setting, piece, watch); });
}

}  // namespace halocell::kernel
