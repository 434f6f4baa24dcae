// What the driver's handles stand for. All of it is used under a Lock.
#pragma once

#include <cuda.h>

#include <set>

#include "tests/fake_gpu/queue.hpp"
#include "tests/fake_gpu/settings.hpp"

// NOLINTBEGIN(readability-identifier-naming): cuda.h names them.
struct CUctx_st {
  int gpu = 0;
  int users = 0;
  std::set<int> peers;
  /// The descriptor of its lock, in the exclusive compute mode.
  int claim = -1;
};

struct CUgraph_st {
  CUstream origin = nullptr;
  halocell::fake::Works works;
  /// Those that have joined its capture, each with its tail from before.
  std::vector<std::pair<CUstream, halocell::fake::Works>> streams;
  bool is_broken = false;
};

struct CUstream_st {
  CUcontext context = nullptr;
  /// What its next work waits for.
  halocell::fake::Works tail;
  std::shared_ptr<CUgraph_st> capture;
};
// NOLINTEND(readability-identifier-naming)

namespace halocell::fake {

inline constexpr int kOnHost = -1;

/// The calling thread's, which must be alive.
CUctx_st& current_context();
/// The GPU that holds these bytes, or kOnHost. They must not reach past an allocation.
int gpu_holding(const void* first, std::size_t bytes);
bool this_thread_captures();
/// To the stream, or to the graph that it is capturing.
void add_work(CUstream stream, std::function<bool()> run);

}  // namespace halocell::fake
