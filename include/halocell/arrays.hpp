// A simulation's fields, layers and tables as arrays in the caller's memory, on the host or on a GPU.
#pragma once

#include <halocell/simulation.hpp>

#pragma GCC visibility push(default)

namespace halocell::api {

struct NumberType {
  /// As NumPy has them: b, i, u or f. B is a bfloat16.
  char kind = 'u';
  int bytes = 1;

  template <class Value>
  static constexpr NumberType of() {
    static_assert(std::is_arithmetic_v<Value>);
    if (std::is_same_v<Value, bool>) return {'b', 1};
    return {std::is_floating_point_v<Value> ? 'f' : std::is_signed_v<Value> ? 'i' : 'u', sizeof(Value)};
  }

  friend bool operator==(const NumberType&, const NumberType&) = default;
};

struct ArrayInfo {
  enum class Kind { kField, kLayer, kTable };

  /// A rule of states has the one field "state".
  std::string name;
  Kind kind = Kind::kField;
  NumberType type;
  /// The axes after the grid's: the length of a field that is an array. A table has only these.
  std::vector<std::int64_t> elements;
  /// The least and the greatest value, where the rule allows fewer than the type.
  std::optional<std::array<std::int64_t, 2>> range;
};

struct RuleArrays {
  int dimensions = 2;
  /// Its fields, then its layers, then its tables.
  std::vector<ArrayInfo> arrays;
};

/// Of the problem's rule, given its parameters and the count of its sides. It reads no other file, and opens no device.
RuleArrays arrays_of(const Problem& problem);

/// The caller's memory.
struct ArrayView {
  void* data = nullptr;
  NumberType type;
  std::vector<std::int64_t> shape;
  /// In bytes. They may be negative, and 0 to write one value to many cells. Empty for C order.
  std::vector<std::int64_t> strides = {};
  /// The CUDA ordinal, if it lies on a GPU. That need not be one of the simulation's.
  std::optional<int> gpu = {};
  /// The cudaStream_t whose work must be done before the memory is used. Null is the default stream.
  void* stream = nullptr;
};

/// The part of the grid that one device holds, along the axes of a field before its elements.
struct OwnBlock {
  std::vector<std::int64_t> corner;
  std::vector<std::int64_t> shape;
  std::optional<int> gpu;
};

/// Memory on a GPU, for a caller who has no other way to get some. Copies share it, and it may outlive the simulation.
class GpuBuffer {
 public:
  void* data() const;
  /// All of it, once the default stream's work is done.
  void copy_to_host(void* to) const;

 private:
  friend class Arrays;

  struct Memory;
  std::shared_ptr<Memory> memory_;
};

/// Axes are in NumPy's order: any replicas, z, y, x, and any elements. A layer has no replicas. A window is a view's
/// shape from a corner on, which is 0 unless given. The grid of an unbounded pattern is the box of its live cells.
///
/// Each call returns with its work done, so that any stream may use the memory. Every rank must make it, with the same
/// window, unless it says otherwise. After bad input the simulation is as it was.
class Arrays {
 public:
  /// The simulation must outlive this, and may be moved.
  explicit Arrays(Simulation& simulation);
  Arrays(Arrays&& other) noexcept;
  Arrays& operator=(Arrays&& other) noexcept;
  ~Arrays();

  /// Any rank may ask these two. "state" also names the only field of a rule.
  RuleArrays list() const;
  ArrayInfo info(const std::string& name) const;
  /// Any rank may ask, unless the pattern is unbounded.
  std::vector<std::int64_t> shape(const std::string& name) const;

  /// `to` has the array's own type, or bytes for a bool.
  void read(const std::string& name, const ArrayView& to, const std::vector<std::int64_t>& corner = {});
  /// `from` has any type. Real numbers are rounded to a real type, and all other values must fit exactly. A table, and
  /// a layer that has frames, cannot be written.
  void write(const std::string& name, const ArrayView& from, const std::vector<std::int64_t>& corner = {});

  /// These three concern this rank alone, and send no message. A window lies within one of its blocks. With several
  /// ranks they refuse an unbounded pattern, and the writing of a layer.
  std::vector<OwnBlock> own_blocks() const;
  void read_own(const std::string& name, const ArrayView& to, const std::vector<std::int64_t>& corner);
  void write_own(const std::string& name, const ArrayView& from, const std::vector<std::int64_t>& corner);

  /// Any rank may call these two. The first gives the GPU of its first block, if that is on one.
  std::optional<int> first_gpu() const;
  GpuBuffer allocate(int gpu, std::size_t bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocell::api

#pragma GCC visibility pop
