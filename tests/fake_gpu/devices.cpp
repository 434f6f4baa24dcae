// The stand-in driver's GPUs, contexts and memory. It has what the driver of CUDA 12.4 has for slices, which is not
// all.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <utility>

#include "tests/fake_gpu/objects.hpp"

namespace halocell::fake {
namespace {

struct Allocation {
  std::size_t bytes;
  int gpu;
};

thread_local CUcontext current = nullptr;

std::map<const char*, Allocation>& allocations() {
  static auto* const all = new std::map<const char*, Allocation>;
  return *all;
}

CUctx_st& primary_context(int gpu) {
  static auto* const all = new std::map<int, CUctx_st>;
  return all->try_emplace(gpu, CUctx_st{gpu}).first->second;
}

/// The node's numbers of those that this process sees.
std::vector<int> visible_gpus() {
  std::vector<int> gpus;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream numbers(list != nullptr ? list : "");
  for (std::string number; std::getline(numbers, number, ',');) gpus.push_back(std::stoi(number));
  for (int gpu = 0; list == nullptr && gpu < setting("gpus").value_or(4); ++gpu) gpus.push_back(gpu);
  return gpus;
}

/// In the exclusive compute mode a GPU takes one process at a time. Each leaves a line in $TMPDIR/gpu-N.
bool claim(int gpu) {
  const char* folder = std::getenv("TMPDIR");
  if (!setting("exclusive") || folder == nullptr) return true;
  const std::string path = folder + ("/gpu-" + std::to_string(visible_gpus().at(gpu)));
  const int file = primary_context(gpu).claim = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return ::flock(file, LOCK_EX | LOCK_NB) == 0 && ::dprintf(file, "%d\n", ::getpid()) > 0;
}

std::size_t total_bytes() { return setting("megabytes").value_or(4000) * 1'000'000; }

std::size_t free_bytes() {
  std::size_t used = setting("taken-megabytes").value_or(0) * 1'000'000;
  for (const auto& [first, allocation] : allocations())
    used += allocation.gpu == current_context().gpu ? allocation.bytes : 0;
  return total_bytes() - used;
}

void* allocate(std::size_t bytes, int gpu) {
  require(!this_thread_captures(), "nothing is allocated during a capture");
  void* first = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  allocations()[static_cast<char*>(first)] = {bytes, gpu};
  return first;
}

CUresult release(void* first) {
  Lock lock;
  current_context();
  require(!this_thread_captures(), "nothing is freed during a capture");
  run_all(lock);
  const auto found = allocations().find(static_cast<char*>(first));
  require(found != allocations().end(), "only an allocation is freed");
  ::munmap(first, found->second.bytes);
  allocations().erase(found);
  return CUDA_SUCCESS;
}

template <class Value>
CUresult give(Value* to, const std::type_identity_t<Value>& value) {
  *to = value;
  return CUDA_SUCCESS;
}

}  // namespace

CUctx_st& current_context() {
  require(current != nullptr && current->users > 0, "a call has a live current context");
  return *current;
}

int gpu_holding(const void* first, std::size_t bytes) {
  const auto* at = static_cast<const char*>(first);
  auto found = allocations().upper_bound(at);
  if (found == allocations().begin()) return kOnHost;
  const char* end = (--found)->first + found->second.bytes;
  require(at >= end || at + bytes <= end, "nothing reaches past an allocation");
  return at < end ? found->second.gpu : kOnHost;
}

}  // namespace halocell::fake

using namespace halocell::fake;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter,
// performance-no-int-to-ptr)
CUresult cuInit(unsigned) { return static_cast<CUresult>(setting("init-error").value_or(CUDA_SUCCESS)); }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuGetErrorString(CUresult result, const char** text) {
  return give(text, result == CUDA_ERROR_SYSTEM_NOT_READY ? "system not yet initialized" : "an error of the stand-in");
}

CUresult cuDeviceGetCount(int* count) { return give(count, static_cast<int>(visible_gpus().size())); }
CUresult cuDeviceGet(CUdevice* gpu, int ordinal) {
  require(ordinal < std::ssize(visible_gpus()), "a GPU's ordinal is of a visible one");
  return give(gpu, ordinal);
}
CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::snprintf(name, length, "Stand-in GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice gpu) {
  return give(uuid, {{static_cast<char>(visible_gpus()[gpu])}});
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  return give(value, which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT               ? 8
                     : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR         ? 8
                     : which == CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR ? 65536
                                                                                     : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice gpu) {
  const Lock lock;
  if (primary_context(gpu).users == 0 && !claim(gpu)) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  ++primary_context(gpu).users;
  return give(context, &primary_context(gpu));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice gpu) {
  const Lock lock;
  if (--primary_context(gpu).users > 0) return CUDA_SUCCESS;
  primary_context(gpu).peers.clear();
  if (primary_context(gpu).claim >= 0) ::close(std::exchange(primary_context(gpu).claim, -1));
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context) { return give(&current, context); }

CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) { return give(can, setting("no-peer-access") ? 0 : 1); }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned) {
  const Lock lock;
  return current_context().peers.insert(peer->gpu).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}
CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  const Lock lock;
  return current_context().peers.erase(peer->gpu) > 0 ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  const Lock lock;
  *total = total_bytes();
  return give(free, free_bytes());
}
CUresult cuMemAlloc(CUdeviceptr* first, std::size_t bytes) {
  const Lock lock;
  if (bytes > free_bytes()) return CUDA_ERROR_OUT_OF_MEMORY;
  return give(first, reinterpret_cast<CUdeviceptr>(allocate(bytes, current_context().gpu)));
}
CUresult cuMemHostAlloc(void** first, std::size_t bytes, unsigned) {
  const Lock lock;
  current_context();
  return setting("no-pinned-memory") ? CUDA_ERROR_OUT_OF_MEMORY : give(first, allocate(bytes, kOnHost));
}
CUresult cuMemFree(CUdeviceptr first) { return release(reinterpret_cast<void*>(first)); }
CUresult cuMemFreeHost(void* first) { return release(first); }

#if CUDA_VERSION >= 12050
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource*, CUdevResourceType) { return CUDA_SUCCESS; }
CUresult cuDevSmResourceSplitByCount(CUdevResource*, unsigned*, const CUdevResource*, CUdevResource*, unsigned,
                                     unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc*, CUdevResource*, unsigned) { return CUDA_SUCCESS; }
CUresult cuGreenCtxCreate(CUgreenCtx* green, CUdevResourceDesc, CUdevice gpu, unsigned) {
  const Lock lock;
  return give(green, reinterpret_cast<CUgreenCtx>(&primary_context(gpu)));
}
CUresult cuGreenCtxDestroy(CUgreenCtx) { return CUDA_SUCCESS; }
CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx green) {
  return give(context, reinterpret_cast<CUcontext>(green));
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter,
// performance-no-int-to-ptr)
