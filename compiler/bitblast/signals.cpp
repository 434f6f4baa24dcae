#include "compiler/bitblast/signals.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace halocell {

void SignalValues::resize(int count) {
  count_ = count;
  bits_.resize(count * words_);
}

void SignalValues::compute(int signal, const Gate& gate) {
  const Gate local = gate;  // Known not to change as the words are written, so its table is unpacked only once.
  const auto operand = [&](int k) { return (*this)[gate.operands[k]]; };
  const std::array in{operand(0), operand(1), operand(2)};
  const std::span out = (*this)[signal];
  for (std::size_t w = 0; w < out.size(); ++w) out[w] = local.apply(in[0][w], in[1][w], in[2][w]);
}

void Effort::sample(std::vector<int>& items, std::size_t most) {
  const std::size_t kept = std::min(most, items.size());
  for (std::size_t i = 0; i < kept; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  items.resize(kept);
  spend(4 * kept);
}

}  // namespace halocell
