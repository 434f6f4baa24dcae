// What a rule's reference semantics are given: the states around one cell.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace halocell {

struct Offset {
  int x = 0;
  int y = 0;
  int z = 0;

  friend auto operator<=>(const Offset&, const Offset&) = default;
  friend Offset operator+(const Offset& a, const Offset& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};

using State = std::uint8_t;

/// Where and when a cell is, as far as a random rule may know.
class Site {
 public:
  virtual ~Site() = default;
  /// Of the cell at an offset: its random number in this generation, whether its x + y + z is odd, and whether it is
  /// not beyond a dead edge.
  virtual std::uint32_t random(const Offset& offset) const = 0;
  virtual bool odd(const Offset& offset) const = 0;
  virtual bool inside(const Offset& offset) const = 0;
};

/// Good out to the rule's reach, along the axes that the rule has. y grows downwards.
class Neighbourhood {
 public:
  Neighbourhood(const State* centre, std::ptrdiff_t row_stride, std::ptrdiff_t slice_stride = 0,
                const Site* site = nullptr)
      : centre_(centre), row_stride_(row_stride), slice_stride_(slice_stride), site_(site) {}

  State operator()(int dx, int dy = 0, int dz = 0) const { return centre_[dz * slice_stride_ + dy * row_stride_ + dx]; }
  State operator()(const Offset& offset) const { return (*this)(offset.x, offset.y, offset.z); }
  /// For random rules only.
  const Site& site() const { return *site_; }

 private:
  const State* centre_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t slice_stride_;
  const Site* site_;
};

}  // namespace halocell
