// Gives each sequence of numbers a number of its own, the same for equal sequences.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace halocell {

class Interner {
 public:
  using Sequence = std::span<const std::uint32_t>;

  /// They count up from 0.
  std::uint32_t number_of(Sequence sequence);
  /// Good until the next sequence is added.
  Sequence operator[](std::uint32_t number) const {
    return Sequence(words_).subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }

  std::size_t size() const { return starts_.size() - 1; }
  /// All the sequences, one after another.
  const std::vector<std::uint32_t>& words() const { return words_; }
  std::size_t bytes() const { return sizeof(std::uint32_t) * (words_.size() + starts_.size() + slots_.size()); }

 private:
  /// The slot that has the sequence, or the free one where it belongs.
  std::uint32_t& slot_for(Sequence sequence);

  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> starts_{0};
  /// A hash table of numbers plus one, never over half full.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16);
};

}  // namespace halocell
