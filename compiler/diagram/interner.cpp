#include "compiler/diagram/interner.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

namespace halocell {

std::uint32_t& Interner::slot_for(Sequence sequence) {
  const std::string_view bytes(reinterpret_cast<const char*>(sequence.data()), sequence.size_bytes());
  for (std::size_t place = std::hash<std::string_view>{}(bytes);; ++place) {
    std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
    if (slot == 0) return slot;
    const Sequence held = (*this)[slot - 1];
    if (std::equal(held.begin(), held.end(), sequence.begin(), sequence.end())) return slot;
  }
}

std::uint32_t Interner::number_of(Sequence sequence) {
  if (2 * size() >= slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (std::uint32_t number = 0; number < size(); ++number) slot_for((*this)[number]) = number + 1;
  }
  std::uint32_t& slot = slot_for(sequence);
  if (slot == 0) {
    words_.insert(words_.end(), sequence.begin(), sequence.end());
    starts_.push_back(static_cast<std::uint32_t>(words_.size()));
    slot = static_cast<std::uint32_t>(size());
  }
  return slot - 1;
}

}  // namespace halocell
