#include "compiler/logic/gate_search.hpp"

#include <array>
#include <bit>

namespace halocell {
namespace {

/// Of candidates, or of clashes.
using Set = std::uint64_t;

int lowest(Set set) { return std::countr_zero(set); }
Set only(int member) { return Set{1} << member; }
std::uint64_t where(std::uint64_t word, unsigned value) { return value != 0 ? word : ~word; }

/// A clash is a case that must give 1 and one that must give 0. Three signals make a gate if they tell apart the cases
/// of every clash. Each triple that fails yields a clash, and a few dozen of those rule out nearly all other triples.
class GateFinder {
 public:
  GateFinder(const SignalValues& signals, std::span<const int> candidates, const Target& target, Effort& effort)
      : signals_(signals), candidates_(candidates), target_(target), effort_(effort) {}

  std::optional<Gate> find() {
    if (tries(0, 0, 0)) return gate_;
    Set untried = ~Set{0};
    for (Set firsts = parted_by_[0]; firsts != 0; firsts &= firsts - 1) {
      untried &= ~only(lowest(firsts));
      if (completes(lowest(firsts), untried)) return gate_;
    }
    return std::nullopt;
  }

 private:
  static constexpr int kMaxClashes = 64;

  bool completes(int a, Set untried) {
    if ((known_ & ~parts_[a]) == 0 && tries(a, a, a)) return true;
    for (Set seconds = untried & parted_by_[hardest(known_ & ~parts_[a])]; seconds != 0; seconds &= seconds - 1) {
      const int b = lowest(seconds);
      untried &= ~only(b);
      if ((known_ & ~parts_[a] & ~parts_[b]) == 0 && tries(a, b, b)) return true;
      Set thirds = untried;
      for (Set open = known_ & ~parts_[a] & ~parts_[b]; open != 0 && thirds != 0; open &= open - 1) {
        thirds &= parted_by_[lowest(open)];
      }
      effort_.spend(12);
      for (; thirds != 0; thirds &= parted_by_[newest_]) {
        if (tries(a, b, lowest(thirds))) return true;
      }
    }
    return false;
  }

  /// The clash that the fewest candidates part.
  int hardest(Set clashes) const {
    int best = lowest(clashes);
    for (; clashes != 0; clashes &= clashes - 1) best = ease_[lowest(clashes)] < ease_[best] ? lowest(clashes) : best;
    return best;
  }

  /// Sets gate_, or learns a clash that none of the three parts.
  bool tries(int a, int b, int c) {
    gate_.operands = {candidates_[a], candidates_[b], candidates_[c]};
    const std::array in{signals_[candidates_[a]], signals_[candidates_[b]], signals_[candidates_[c]]};
    std::array<std::size_t, 8> one{};
    std::array<std::size_t, 8> zero{};
    unsigned ones = 0;
    unsigned zeros = 0;
    for (std::size_t w = 0; w < signals_.words() && (ones & zeros) == 0; ++w) {
      effort_.spend(16);
      for (unsigned m = 0; m < 8; ++m) {
        const std::uint64_t here = where(in[0][w], m & 4) & where(in[1][w], m & 2) & where(in[2][w], m & 1);
        if (const std::uint64_t cases = here & target_.ones[w]) {
          ones |= 1U << m;
          one[m] = 64 * w + lowest(cases);
        }
        if (const std::uint64_t cases = here & target_.zeros[w]) {
          zeros |= 1U << m;
          zero[m] = 64 * w + lowest(cases);
        }
      }
    }
    if ((ones & zeros) != 0) {
      learn(one[lowest(ones & zeros)], zero[lowest(ones & zeros)]);
      return false;
    }
    // Entries that no case reaches are drawn, which gives later searches new signals.
    auto table = static_cast<unsigned>(ones | (effort_.bits() & ~zeros));
    if (b == c) table = (table & 0x99) | (table & 0x11) << 1 | (table & 0x88) >> 1;
    if (a == b) table = (table & 1) * 0x0F | (table >> 7 & 1) * 0xF0;
    gate_.table = static_cast<std::uint8_t>(table);
    return true;
  }

  void learn(std::size_t one, std::size_t zero) {
    newest_ = (newest_ + 1) % kMaxClashes;
    Set parting = 0;
    int ease = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const std::uint64_t differs = signals_.bit(candidates_[i], one) ^ signals_.bit(candidates_[i], zero);
      parting |= differs << i;
      ease += static_cast<int>(differs);
      parts_[i] = (parts_[i] & ~only(newest_)) | differs << newest_;
    }
    parted_by_[newest_] = parting;
    ease_[newest_] = ease;
    known_ |= only(newest_);
    effort_.spend(20 + 2 * candidates_.size());
  }

  const SignalValues& signals_;
  std::span<const int> candidates_;
  const Target& target_;
  Effort& effort_;
  Gate gate_;
  Set known_ = 0;
  int newest_ = -1;
  std::array<Set, kMaxCandidates> parts_{};
  std::array<Set, kMaxClashes> parted_by_{};
  std::array<int, kMaxClashes> ease_{};
};

}  // namespace

std::optional<Gate> find_wire(const SignalValues& signals, std::span<const int> candidates, const Target& target,
                              Effort& effort) {
  effort.spend(4 * candidates.size());
  for (const int signal : candidates) {
    const std::span values = signals[signal];
    std::uint64_t wrong = 0;
    std::uint64_t right = 0;
    for (std::size_t w = 0; w < values.size() && (wrong == 0 || right == 0); ++w) {
      wrong |= (target.ones[w] & ~values[w]) | (target.zeros[w] & values[w]);
      right |= (target.ones[w] & values[w]) | (target.zeros[w] & ~values[w]);
    }
    if (wrong == 0 || right == 0) return Gate{wrong == 0 ? Gate::kFirst : Gate::kNotFirst, {signal, signal, signal}};
  }
  return std::nullopt;
}

std::optional<Gate> find_gate(const SignalValues& signals, std::span<const int> candidates, const Target& target,
                              Effort& effort) {
  if (candidates.empty()) return std::nullopt;
  return GateFinder(signals, candidates, target, effort).find();
}

std::optional<Gate> find_two_input_gate(const SignalValues& signals, std::span<const int> candidates,
                                        const Target& target, Effort& effort) {
  // For each value 2a + b, whether a case must give 1, and whether one must give 0. It stops once one has both.
  const auto demands = [&](int a, int b) {
    unsigned ones = 0;
    unsigned zeros = 0;
    for (std::size_t w = 0; w < signals.words() && (ones & zeros) == 0; ++w) {
      effort.spend(6);
      for (unsigned m = 0; m < 4; ++m) {
        const std::uint64_t here = where(signals[a][w], m & 2) & where(signals[b][w], m & 1);
        ones |= (here & target.ones[w]) != 0 ? 3U << 2 * m : 0;
        zeros |= (here & target.zeros[w]) != 0 ? 3U << 2 * m : 0;
      }
    }
    return std::pair(ones, zeros);
  };
  for (std::size_t second = 1; second < candidates.size(); ++second) {
    for (const int first : candidates.first(second)) {
      const auto [ones, zeros] = demands(first, candidates[second]);
      if ((ones & zeros) != 0) continue;
      const unsigned drawn = (effort.bits() & 0x55) * 3;
      return Gate{static_cast<std::uint8_t>(ones | (drawn & ~zeros)), {first, candidates[second], first}};
    }
  }
  return std::nullopt;
}

Peeled peel(const SignalValues& signals, const Target& target, int u, int v, unsigned negations) {
  Peeled last{0, {Cases(signals.words()), Cases(signals.words())}};
  for (unsigned m = 0; m < 4; ++m) {
    const auto here = [&](std::size_t w) { return where(signals[u][w], m & 2) & where(signals[v][w], m & 1); };
    std::uint64_t ones = 0;
    std::uint64_t zeros = 0;
    for (std::size_t w = 0; w < signals.words(); ++w) {
      ones |= here(w) & target.ones[w];
      zeros |= here(w) & target.zeros[w];
    }
    if (ones == 0 || zeros == 0) {
      last.table |= (ones != 0 ? 0x11 : 0) << m;
      continue;
    }
    const bool negate = (negations >> m & 1) != 0;
    last.table |= (negate ? 0x01 : 0x10) << m;
    for (std::size_t w = 0; w < signals.words(); ++w) {
      last.rest.ones[w] |= here(w) & (negate ? target.zeros : target.ones)[w];
      last.rest.zeros[w] |= here(w) & (negate ? target.ones : target.zeros)[w];
    }
  }
  return last;
}

}  // namespace halocell
