// The host or the GPU whose memory holds a caller's array. All the work on that array is done there.
#pragma once

#include "engine/block.hpp"
#include "kernels/arrays/array_runner.hpp"

namespace halocell::engine {

/// Values for some elements of each cell of a box.
struct BoxValues {
  Box box;
  kernel::NumberArray array{};
  int first_element = 0;
  int elements = 1;

  /// For those of its cells that lie in `other`, which may be none.
  BoxValues within(const Box& other) const;
  /// For the same cells and elements, in reading order from `memory` on.
  BoxValues dense_at(void* memory, kernel::NumberType type) const;
  Index dense_bytes(kernel::NumberType type) const { return box.cells() * elements * type.bytes; }
};

/// Pieces of at most some megabytes.
void in_bands(const BoxValues& values, const std::function<void(const BoxValues&)>& visit);

struct Misfit {
  Point cell;
  int element;
  /// As a message shows it.
  std::string value;
};

/// The host waits for each call.
class ArrayDevice {
 public:
  explicit ArrayDevice(std::unique_ptr<Device> device);
  /// With as many threads as the block has, if that is on the host.
  static std::unique_ptr<ArrayDevice> host_beside(const Block& block);

  ArrayDevice(const ArrayDevice&) = delete;
  ArrayDevice& operator=(const ArrayDevice&) = delete;
  ~ArrayDevice();

  Device& device() const { return *device_; }
  bool is_gpu() const { return device_->description().kind == DeviceKind::kCuda; }
  bool shares_memory_with(const Block& block) const;

  template <class Task>
  void run(const Task& task) {
    runner_.run(*stream_, task);
    stream_->synchronize();
  }
  void convert(const BoxValues& from, const kernel::NumberArray& to);
  /// The first value, in reading order, that is beyond the limits.
  std::optional<Misfit> find_misfit(const BoxValues& values, const kernel::NumberLimits& limits);

  /// Between its memory and the host's, or the block's.
  void copy(void* to, const void* from, std::size_t bytes, const Block* block = nullptr);

  /// Each is good until its next call: for values of another type, and for a copy of what lies in other memory.
  std::byte* room_to_convert(std::size_t bytes) { return converted_.reserve(bytes); }
  std::byte* room_to_stage(std::size_t bytes) { return staged_.reserve(bytes); }

 private:
  std::unique_ptr<Device> device_;
  std::string memory_id_;
  std::unique_ptr<Stream> stream_;
  kernels::ArrayRunner runner_;
  Scratch converted_;
  Scratch staged_;
};

}  // namespace halocell::engine
