#include "io/images/sketch.hpp"

#include <span>

namespace halocell::io {

std::vector<std::uint8_t> Sketch::bytes() const {
  std::vector<std::uint8_t> all;
  const auto add = [&](const auto& array) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(array.data());
    all.insert(all.end(), first, first + std::span(array).size_bytes());
  };
  add(values);
  add(colours);
  add(background);
  return all;
}

Sketch Sketch::stacked(const std::vector<std::vector<std::uint8_t>>& parts) const {
  Sketch tall{width, height * std::ssize(parts)};
  std::size_t start = 0;
  const auto gather = [&](const auto& own, auto& array) {
    const std::size_t length = std::span(own).size_bytes();
    array.resize(own.size() * parts.size());
    auto* end = reinterpret_cast<std::uint8_t*>(array.data());
    for (const std::vector<std::uint8_t>& part : parts) end = std::copy_n(part.data() + start, length, end);
    start += length;
  };
  gather(values, tall.values);
  gather(colours, tall.colours);
  gather(background, tall.background);
  return tall;
}

}  // namespace halocell::io
