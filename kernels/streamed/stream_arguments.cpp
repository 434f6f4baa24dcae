#include "kernels/streamed/stream_arguments.hpp"

#include <cstring>

#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell {
namespace {

using kernel::Dice;

void append_dice(const Replica& replica, std::vector<Word>& words) {
  const std::vector<double> chances = replica.rule->chances();
  Dice dice{.keys = kernel::round_keys(random_key(replica.seed))};
  std::vector<Word> digits(chances.size() * kWordBits);
  for (std::size_t k = 0; k < chances.size(); ++k) {
    const std::uint64_t threshold = threshold_of(chances[k]);
    dice.certain |= static_cast<Word>(threshold >> kWordBits) << k;
    for (std::size_t digit = 0; digit < kWordBits; ++digit) {
      if ((threshold >> (kWordBits - 1 - digit) & 1) == 0) continue;
      digits[(digit / 4 * chances.size() + k) * 4 + digit % 4] = ~Word{0};
      dice.groups = std::max(dice.groups, static_cast<Word>(digit / 4 + 1));
    }
  }
  const std::size_t head = words.size();
  words.resize(head + sizeof dice / kWordBytes);
  std::memcpy(&words[head], &dice, sizeof dice);
  words.insert(words.end(), digits.begin(), digits.end());
}

std::vector<Word> dice_of(const Problem& problem) {
  std::vector<Word> words;
  for (Index z = 0; problem.rule->is_random() && z < problem.replica_count(); ++z)
    append_dice(problem.replica(z), words);
  return words;
}

}  // namespace

StreamTables::StreamTables(const Problem& problem, Device& device)
    : table_(upload(device, problem.rule->lowering().table())),
      dice_(upload(device, dice_of(problem))),
      grid_{.size = triple_of(problem.size),
            .live_low = triple_of(problem.live_box().low),
            .live_high = triple_of(problem.live_box().high),
            .table = reinterpret_cast<const Word*>(table_.get()),
            .dice = reinterpret_cast<const Dice*>(dice_.get())} {}

kernel::StreamSweep stream_sweep(const Sweep& sweep, std::byte* from, std::byte* to) {
  const Tiling& tiling = sweep.tiling;
  const Point& low = tiling.cover.low;
  const Point size = tiling.cover.size();
  const Patch& patch = sweep.store.patch;
  return {.from = corner_of(sweep, from),
          .to = corner_of(sweep, to),
          .row_words = patch.row_words(),
          .slice_words = patch.slice_words(),
          .plane_words = patch.plane_words(),
          .corner = {low[kX] / kWordBits, low[kY], low[kZ]},
          .extent = {size[kX] / kWordBits, size[kY], size[kZ]},
          .generation = generation_of(sweep.store, from),
          .next_generation = generation_of(sweep.store, to),
          .columns = tiling.columns,
          .layers = tiling.layers,
          .bands = tiling.bands,
          .band_rows = static_cast<int>(tiling.band_rows)};
}

}  // namespace halocell
