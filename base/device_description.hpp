// What planning needs to know about a device. Devices fill it in; a plan never needs the device itself.
#pragma once

#include <string>
#include <string_view>

#include "base/box.hpp"

namespace halocell {

enum class DeviceKind { kCuda, kCpu, kReference };

constexpr std::string_view name_of(DeviceKind kind) {
  return kind == DeviceKind::kCuda ? "cuda" : kind == DeviceKind::kCpu ? "cpu" : "reference";
}

struct DeviceDescription {
  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  /// What kernels are compiled for: "sm_90", "avx2" and so on.
  std::string target;
  /// Multiprocessors of a GPU, or threads on a host.
  int processors = 1;
  /// GPUs only.
  int registers_per_processor = 0;
  /// Hosts only.
  int vector_bits = 0;

  /// Whether any function of three words is one instruction. Only the later AVX-512 target has that on half vectors.
  bool has_three_input_gates() const {
    return kind == DeviceKind::kCuda || vector_bits == 512 || (vector_bits == 256 && target == "avx512vbmi2");
  }
};

inline constexpr int kWarpLanes = 32;

/// The rows that a host's thread takes at a time in a copy or the like: enough to be worth waking it.
constexpr Index host_group_rows(Index words_per_row) { return ceil_div(4096, words_per_row); }

}  // namespace halocell
