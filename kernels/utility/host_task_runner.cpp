// The cell tasks on a host, whose threads share their rows.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "device/host/host_device.hpp"
#include "kernels/common/templates/view.hpp"
#include "kernels/utility/host_survey.hpp"
#include "kernels/utility/task_runner.hpp"
#include "plan/patch.hpp"

namespace halocell::kernels {
namespace {

using kernel::i64;
using kernel::u32;

constexpr Index kShortRowRuns = 16;

/// With the shift known, the compiler unrolls a run and takes several at once.
template <int Shift, bool ToPlain>
void convert(const u32* __restrict__ from, u32* __restrict__ to, i64 words) {
  constexpr int kWords = 1 << Shift;
  constexpr int kBits = 32 >> Shift;
  for (i64 run = 0; run < words; run += kWords) {
    for (int j = 0; j < kWords; ++j) {
      u32 bits = 0;
      for (int i = 0; i < kWords; ++i) {
        bits |= ToPlain ? kernel::spread(from[run + i] >> j * kBits, Shift) << i
                        : kernel::squeeze(from[run + i] >> j, Shift) << i * kBits;
      }
      to[run + j] = bits;
    }
  }
}

/// Copies `words`, which are whole runs on both sides. If the shifts differ, one is 0.
void copy_runs(const u32* from, int from_shift, u32* to, int to_shift, i64 words) {
  if (from_shift == to_shift) {
    std::copy_n(from, words, to);
  } else if (to_shift == 0) {
    (from_shift == 1 ? convert<1, true> : convert<2, true>)(from, to, words);
  } else {
    (to_shift == 1 ? convert<1, false> : convert<2, false>)(from, to, words);
  }
}

/// Calls `visit` with a pointer of the right width to a cell's word.
template <class Visit>
void with_element(const kernel::View& view, int plane, i64 y, i64 x, const Visit& visit) {
  if (!view.widths.any()) return visit(view.address(plane, y, x));
  auto* at =
      reinterpret_cast<std::uint8_t*>(view.words) + view.widths.offset(plane, view.plane_words, view.cell_index(y, x));
  const int bytes = view.widths.of(plane);
  bytes == 1 ? visit(at) : bytes == 2 ? visit(reinterpret_cast<std::uint16_t*>(at)) : visit(reinterpret_cast<u32*>(at));
}

/// The items of one row of a task with first <= column < end.
struct Stretch {
  Index slice;
  Index row;
  Index first;
  Index end;
};

/// A thread's turn at a task: some whole rows, numbered on through the slices, or a part of one very long row.
struct Share {
  Index rows_in_slice;
  Index first_row;
  Index rows;
  Index first_column;
  Index end_column;

  template <class Visit>
  void for_each_stretch(const Visit& visit) const {
    Stretch stretch{first_row / rows_in_slice, first_row % rows_in_slice, first_column, end_column};
    for (Index i = 0; i < rows; ++i) {
      visit(stretch);
      if (++stretch.row == rows_in_slice) stretch = {stretch.slice + 1, 0, first_column, end_column};
    }
  }
};

/// No two items of a task store to one word, so any shares will do. Each is large enough to be worth a thread.
template <class Task, class Visit>
void for_each_share(Stream& stream, const Task& task, Index words_per_item, const Visit& visit) {
  constexpr Index kLongestStretchWords = Index{1} << 16;
  const Index rows = task.slices() * task.rows();
  const Index columns = task.columns();
  const Index share_rows = host_group_rows(columns * words_per_item);
  const Index share_columns = ceil_div(kLongestStretchWords, words_per_item);
  const Index across = ceil_div(columns, share_columns);
  static_cast<HostStream&>(stream).parallel_for(ceil_div(rows, share_rows) * across, [&](Index i, int /*thread*/) {
    const Index row = i / across * share_rows;
    const Index column = i % across * share_columns;
    visit(Share{task.rows(), row, std::min(share_rows, rows - row), column, std::min(column + share_columns, columns)});
  });
}

/// Calls `visit(part, share)` with shares that each lie within one of the task's parts.
template <class Task, class Visit>
void for_each_part(Stream& stream, const Task& task, Index words_per_item, const Visit& visit) {
  for_each_share(stream, task, words_per_item, [&](const Share& share) {
    if (task.part_slices == 0) return visit(task, share);
    const Index part_rows = share.rows_in_slice * task.part_slices;
    const Index end = share.first_row + share.rows;
    Share within = share;
    for (Index row = share.first_row; row < end; row += within.rows) {
      within.first_row = row % part_rows;
      within.rows = std::min(part_rows - within.first_row, end - row);
      visit(task.part(row / part_rows), within);
    }
  });
}

void add_atomically(kernel::u64& sum, kernel::u64 count) {
  if (count != 0) std::atomic_ref(sum).fetch_add(count, std::memory_order_relaxed);
}

/// Takes the task by value, so that the compiler need not fear that a store changes it.
template <class Task, class... Extra>
void run_items(const Task task, const Share& share, Extra&... extra) {
  share.for_each_stretch([&](const Stretch& at) {
    for (Index column = at.first; column < at.end; ++column) task(at.slice, at.row, column, extra...);
  });
}

template <class Task>
void run_all(Stream& stream, const Task& task, Index words_per_item) {
  for_each_share(stream, task, words_per_item, [&](const Share& share) { run_items(task, share); });
}

void copy_narrow_share(const kernel::CopyTask& task, const Share& share) {
  share.for_each_stretch([&](const Stretch& at) {
    const Index z = task.box.front + at.slice;
    const Index y = task.box.top + at.row;
    const Index x = task.box.left / kWordBits + at.first;
    for (int plane = 0; plane < task.to.planes; ++plane) {
      with_element(task.from.slice(z + task.dz), plane, y + task.dy, x + task.dx / kWordBits, [&](const auto* from) {
        with_element(task.to.slice(z), plane, y, x, [&](auto* to) { std::copy_n(from, at.end - at.first, to); });
      });
    }
  });
}

/// Calls `copy_row(from, to)` for each plane of each of a share's rows, with the first word of that row in each view.
template <class CopyRow>
void for_each_row(const kernel::CopyTask& task, const Share& share, const CopyRow& copy_row) {
  const Index from_pitch = task.from.row_words;
  const Index to_pitch = task.to.row_words;
  for (int plane = 0; plane < task.to.planes; ++plane) {
    const Index z = task.box.front + share.first_row / share.rows_in_slice;
    const Word* from_slice = task.from.slice(z + task.dz).address(plane, task.box.top + task.dy, task.from.first_word);
    Word* to_slice = task.to.slice(z).address(plane, task.box.top, task.to.first_word);
    for (Index left = share.rows, row = share.first_row % share.rows_in_slice;; row = 0) {
      const Index end = std::min(row + left, share.rows_in_slice);
      for (left -= end - row; row < end; ++row) copy_row(from_slice + row * from_pitch, to_slice + row * to_pitch);
      if (left == 0) break;
      from_slice += task.from.slice_words;
      to_slice += task.to.slice_words;
    }
  }
}

/// Rows of a few runs that need no shift, as those of a skipping round's boxes are.
template <int Shift>
void copy_short_rows(const kernel::CopyTask& task, const Share& share) {
  using Run = std::array<Word, 1 << Shift>;
  const Index first = task.to.run_at(task.box.left);
  const Index runs = task.columns();
  std::array<Run, kShortRowRuns> masks;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (Index word = 0; word < runs << Shift; ++word)
    masks[word >> Shift][word % (1 << Shift)] = task.to.bits_within(task.box, first + word);
  const Index from_word = first + task.dx / kWordBits - task.from.first_word;
  const Index to_word = first - task.to.first_word;
  const auto copy_run = [from_word, to_word](const Word* from, Word* to, const Run& mask) {
    Run source;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Run target;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::memcpy(&source, from + from_word, sizeof(Run));
    std::memcpy(&target, to + to_word, sizeof(Run));
    for (int i = 0; i < 1 << Shift; ++i) target[i] ^= (target[i] ^ source[i]) & mask[i];
    std::memcpy(to + to_word, &target, sizeof(Run));
  };
  // A side of a small grid is one run wide, and a loop over its runs would take longer than the copy.
  if (runs == 1)
    return for_each_row(task, share, [&, mask = masks[0]](const Word* from, Word* to) { copy_run(from, to, mask); });
  for_each_row(task, share, [&](const Word* from, Word* to) {
    for (Index run = 0; run < runs; ++run) copy_run(from + (run << Shift), to + (run << Shift), masks[run]);
  });
}

/// The same where the cells move within their words, as they do round a torus that is no whole number of runs wide.
void copy_shifted_rows(const kernel::CopyTask& task, const Share& share) {
  /// Words count from the start of their rows. The `mask` of word `to` takes the bits from `bit` of `low` on.
  struct Move {
    Index to, low, high;
    int bit;
    Word mask;
  };
  const int shift = task.to.shift;
  const Index first = task.to.run_at(task.box.left);
  // What lies outside the row is not within the box.
  const auto in_row = [&](Index word) {
    return std::clamp<Index>(word - task.from.first_word, 0, task.from.row_words - 1);
  };
  std::array<Move, 4 * kShortRowRuns> moves;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const std::span used(moves.data(), task.columns() << shift);
  for (Index word = first; Move & move : used) {
    const Index x = task.to.first_cell(word) + task.dx;
    const Index low = task.from.run_at(x) + (x & ((1 << shift) - 1));
    move = {word - task.to.first_word, in_row(low), in_row(low + (1 << shift)), static_cast<int>(x >> shift & 31),
            task.to.bits_within(task.box, word)};
    ++word;
  }
  const auto copy_word = [](const Word* from, Word* to, const Move& move) {
    const auto bits = static_cast<Word>((std::uint64_t{from[move.high]} << kWordBits | from[move.low]) >> move.bit);
    to[move.to] ^= (to[move.to] ^ bits) & move.mask;
  };
  if (used.size() == 1)
    return for_each_row(task, share, [&, move = moves[0]](const Word* from, Word* to) { copy_word(from, to, move); });
  for_each_row(task, share, [&](const Word* from, Word* to) {
    for (const Move& move : used) copy_word(from, to, move);
  });
}

/// Whole runs that need no shift are the bulk of most halos. A side's rows are only a few words long, so the work of
/// finding them is done once for all.
void copy_share(const kernel::CopyTask& task, const Share& share) {
  if (task.from.widths.any() || task.to.widths.any()) return copy_narrow_share(task, share);
  const int shift = task.to.shift;
  const Index run_words = Index{1} << std::max(task.from.shift, shift);
  if (task.from.shift == shift && task.columns() <= kShortRowRuns) {
    if (task.dx % (run_words * kWordBits) != 0) return copy_shifted_rows(task, share);
    return (shift == 0 ? copy_short_rows<0> : shift == 1 ? copy_short_rows<1> : copy_short_rows<2>)(task, share);
  }
  const Index origin = task.to.run_at(task.box.left);
  const Index left =
      round_up(std::max(ceil_div(task.box.left, kWordBits), origin + (share.first_column << shift)), run_words);
  const Index right =
      round_down(std::min<Index>(task.to.run_at(task.box.right), origin + (share.end_column << shift)), run_words);
  if (task.dx % (run_words * kWordBits) != 0 || right <= left) return run_items(task, share);
  const kernel::CopyTask copy = task;
  share.for_each_stretch([&](const Stretch& at) {
    const Index z = copy.box.front + at.slice;
    const Index y = copy.box.top + at.row;
    for (Index column = at.first; column < (left - origin) >> shift; ++column) copy(at.slice, at.row, column);
    const Word* from = copy.from.slice(z + copy.dz).address(0, y + copy.dy, left + copy.dx / kWordBits);
    Word* to = copy.to.slice(z).address(0, y, left);
    for (int plane = 0; plane < copy.to.planes; ++plane) {
      copy_runs(from + plane * copy.from.plane_words, copy.from.shift, to + plane * copy.to.plane_words, shift,
                right - left);
    }
    for (Index column = (right - origin) >> shift; column < at.end; ++column) copy(at.slice, at.row, column);
  });
}

/// Whole runs of a row, outside which all its planes are 0.
std::pair<Index, Index> filled_words(const Word* row, Index words, const kernel::View& view, Index plane_words) {
  constexpr Index kChunk = 16;
  const auto is_empty = [&](Index at) {
    Word any = 0;
    for (int plane = 0; plane < view.planes; ++plane) {
      for (Index i = 0; i < kChunk; ++i) any |= row[plane * plane_words + at + i];
    }
    return any == 0;
  };
  Index first = 0;
  while (words - first >= kChunk && is_empty(first)) first += kChunk;
  while (words - first >= kChunk && is_empty(words - kChunk)) words -= kChunk;
  return {first, words};
}

/// Between a stretch's ends words need no mask, and a host can add up their products and reduce once.
void totals_share(const kernel::TotalsTask& task, const Share& share, kernel::PartialTotals& totals) {
  __extension__ using Wide = unsigned __int128;
  const kernel::View& view = task.from;
  if (share.end_column - share.first_column < 3 || (task.bits_as_words && task.with_checksum))
    return run_items(task, share, totals);
  const Index inner = (share.end_column - share.first_column - 2) << view.shift;
  const Index left = view.run_at(task.box.left) + ((share.first_column + 1) << view.shift);
  std::vector<Word> widened(view.widths.any() ? inner * view.planes : 0);
  const Index plane_words = view.widths.any() ? inner : view.plane_words;
  std::vector<Word> plain(task.with_checksum ? inner : 0);
  share.for_each_stretch([&](const Stretch& at) {
    const Index z = task.box.front + at.slice;
    const Index y = task.box.top + at.row;
    task(at.slice, at.row, at.first, totals);
    task(at.slice, at.row, at.end - 1, totals);
    for (int plane = 0; plane < view.planes && view.widths.any(); ++plane)
      with_element(view.slice(z), plane, y, left,
                   [&](const auto* from) { std::copy_n(from, inner, &widened[plane * inner]); });
    const Word* words = view.widths.any() ? widened.data() : view.slice(z).address(0, y, left);
    // Empty words add nothing, and a sparse pattern's rows start and end with many.
    const auto [first, end] = filled_words(words, inner, view, plane_words);
    std::uint64_t population = 0;
    for (Index i = first; i < end; ++i) {
      Word live = words[i];
      for (int plane = 1; plane < view.planes; ++plane) live |= words[plane * plane_words + i];
      population += view.whole_words ? (live != 0 ? 1 : 0) : std::popcount(live);
    }
    totals.population += population;
    for (int plane = 0; task.with_checksum && plane < view.planes; ++plane) {
      const kernel::u64 hash = kernel::row_hash(plane, y, z);
      copy_runs(words + plane * plane_words + first, view.shift, plain.data() + first, 0, end - first);
      Wide sum = totals.checksum;  // Each product is under 2^93.
      for (Index i = first; i < end; ++i) sum += Wide{plain[i]} * kernel::word_weight(hash, left + i);
      totals.checksum = static_cast<kernel::u64>(sum % kernel::kChecksumModulus);
    }
  });
}

class HostTaskRunner final : public TaskRunner {
 public:
  void run(Stream& stream, const CopyBatch& batch) override {
    for (const auto& task : std::span(reinterpret_cast<const kernel::CopyTask*>(batch.tasks.get()), batch.count)) {
      for_each_share(stream, task, 1, [&](const Share& share) { copy_share(task, share); });
    }
  }

  void run(Stream& stream, const WallBatch& batch) override {
    for (const auto& task : std::span(reinterpret_cast<const kernel::WallTask*>(batch.tasks.get()), batch.count))
      run_all(stream, task, 4);
  }

  void run(Stream& stream, const SurveyBatch& batch) override {
    survey_on_host(static_cast<HostStream&>(stream), {reinterpret_cast<const kernel::SurveyTask*>(batch.tasks.get()),
                                                      static_cast<std::size_t>(batch.count)});
  }

  void run(Stream& stream, const kernel::ScheduleTask& task) override { run_all(stream, task, 1); }
  void run(Stream& stream, const kernel::SoupTask& task) override { run_all(stream, task, 4); }
  void run(Stream& stream, const kernel::DensityTask& task) override { run_all(stream, task, task.scale); }

  void run(Stream& stream, const kernel::TotalsTask& task) override {
    for_each_part(stream, task, 1, [](const kernel::TotalsTask& part, const Share& share) {
      kernel::PartialTotals partial;
      totals_share(part, share, partial);
      const kernel::Totals totals = partial.totals();
      add_atomically(part.totals->population, totals.population);
      add_atomically(part.totals->checksum_low, totals.checksum_low);
      add_atomically(part.totals->checksum_high, totals.checksum_high);
    });
  }

  void run(Stream& stream, const kernel::HistogramTask& task) override {
    for_each_part(stream, task, kernel::HistogramTask::kBandRows, [](const auto& part, const Share& share) {
      for (int group = 0; group < part.groups(); ++group) {
        part.count_group(
            group, [&](auto& partial) { run_items(part, share, partial); },
            [](kernel::u64* sum, kernel::u32 count) { add_atomically(*sum, count); });
      }
    });
  }
};

}  // namespace

std::unique_ptr<TaskRunner> make_host_task_runner() { return std::make_unique<HostTaskRunner>(); }

}  // namespace halocell::kernels
