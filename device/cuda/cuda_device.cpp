#include "device/cuda/cuda_device.hpp"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "base/sick_nodes.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::cuda {
namespace {

CUdeviceptr address(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }

struct CudaEvent final : Event {
  bool done() const override {
    const CUresult result = HALOCELL_CU(cuEventQuery)(handle.get());
    if (result != CUDA_ERROR_NOT_READY) check(result, "a kernel or a copy");
    return result == CUDA_SUCCESS;
  }

  double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    HALOCELL_CU_CALL(cuEventElapsedTime, &milliseconds, static_cast<const CudaEvent&>(earlier).handle.get(),
                     handle.get());
    return milliseconds / 1e3;
  }

  Owned<CUevent> handle;
};

/// What is free, and all that there is.
std::pair<std::int64_t, std::int64_t> memory_of(const Context& context) {
  context.make_current();
  std::size_t free = 0;
  std::size_t total = 0;
  HALOCELL_CU_CALL(cuMemGetInfo, &free, &total);
  return {free, total};
}

/// `device` is null for pinned memory, which is the host's.
void check_allocation(CUresult result, std::size_t bytes, const Device* device) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    const std::string words =
        fmt::format("out of memory: no room for {} of {} memory", format_bytes(static_cast<double>(bytes)),
                    device != nullptr ? "GPU" : "pinned host");
    if (std::cmp_greater(bytes, device != nullptr ? device->usable_bytes() : usable_memory_bytes()))
      throw InputError("{}", words);
    throw Failure("{} on {}", words, node_name());
  }
  check(result, "an allocation");
}

}  // namespace

CudaStream::CudaStream(Context context, Device::Priority priority) : context_(std::move(context)) {
  context_.make_current();
  // Lower numbers go first, and the driver clamps them to its range.
  stream_ = own(context_.create_stream(priority == Device::Priority::kHigh ? -1 : 0), HALOCELL_CU(cuStreamDestroy));
}

CUstream CudaStream::handle() const {
  context_.make_current();
  return stream_.get();
}

// Between two GPUs without peer access, the driver goes through the host by itself.
void CudaStream::copy(void* to, const void* from, std::size_t bytes) {
  HALOCELL_CU_CALL(cuMemcpyAsync, address(to), address(from), bytes, handle());
}

void CudaStream::zero(void* at, std::size_t bytes) {
  HALOCELL_CU_CALL(cuMemsetD8Async, address(at), 0, bytes, handle());
}

void CudaStream::record(Event& event) {
  HALOCELL_CU_CALL(cuEventRecord, static_cast<CudaEvent&>(event).handle.get(), handle());
}

void CudaStream::wait(const Event& event) {
  HALOCELL_CU_CALL(cuStreamWaitEvent, handle(), static_cast<const CudaEvent&>(event).handle.get(), 0);
}

void CudaStream::synchronize() { HALOCELL_CU_CALL(cuStreamSynchronize, handle()); }

Stream::Work CudaStream::capture(Work work) {
  HALOCELL_CU_CALL(cuStreamBeginCapture, handle(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  CUgraph captured = nullptr;
  try {
    work();
  } catch (...) {
    if (HALOCELL_CU(cuStreamEndCapture)(handle(), &captured) == CUDA_SUCCESS) HALOCELL_CU(cuGraphDestroy)(captured);
    throw;
  }
  HALOCELL_CU_CALL(cuStreamEndCapture, handle(), &captured);
  const Owned<CUgraph> graph = own(captured, HALOCELL_CU(cuGraphDestroy));
  CUgraphExec instance = nullptr;
  HALOCELL_CU_CALL(cuGraphInstantiateWithFlags, &instance, graph.get(), 0);
  const Owned<CUgraphExec> ready = own(instance, HALOCELL_CU(cuGraphExecDestroy));
  HALOCELL_CU_CALL(cuGraphUpload, ready.get(), handle());
  return [this, ready] { HALOCELL_CU_CALL(cuGraphLaunch, ready.get(), handle()); };
}

CudaDevice::CudaDevice(Context context) : context_(std::move(context)) {
  const CUdevice gpu = context_.gpu;
  std::array<char, 256> name{};
  HALOCELL_CU_CALL(cuDeviceGetName, name.data(), static_cast<int>(name.size()), gpu);
  description_ = {.kind = DeviceKind::kCuda,
                  .name = name.data(),
                  .target = fmt::format("sm_{}{}", attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                        attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
                  .processors = context_.processors,
                  .registers_per_processor = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)};
}

std::string CudaDevice::memory_id() const { return uuid_of(context_.gpu); }

std::int64_t CudaDevice::free_bytes() const { return memory_of(context_).first; }

std::int64_t CudaDevice::usable_bytes() const {
  // This process's own context takes some, as does NCCL.
  constexpr std::int64_t kOwnBytes = 1'500'000'000;
  return memory_of(context_).second - kOwnBytes;
}

Buffer CudaDevice::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  context_.make_current();
  CUdeviceptr memory = 0;
  check_allocation(HALOCELL_CU(cuMemAlloc)(&memory, bytes), bytes, this);
  Buffer buffer(std::bit_cast<std::byte*>(memory), [this](std::byte* at) {
    HALOCELL_CU(cuCtxSetCurrent)(context_.handle.get());
    HALOCELL_CU(cuMemFree)(address(at));
  });
  CudaStream stream(context_, Priority::kNormal);
  stream.zero(buffer.get(), bytes);
  stream.synchronize();
  return buffer;
}

Buffer CudaDevice::allocate_staging(std::size_t bytes) {
  if (bytes == 0) return {};
  context_.make_current();
  void* memory = nullptr;
  check_allocation(HALOCELL_CU(cuMemHostAlloc)(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE), bytes, nullptr);
  return {static_cast<std::byte*>(memory), [this](std::byte* at) {
            HALOCELL_CU(cuCtxSetCurrent)(context_.handle.get());
            HALOCELL_CU(cuMemFreeHost)(at);
          }};
}

std::unique_ptr<Stream> CudaDevice::make_stream(Priority priority) {
  return std::make_unique<CudaStream>(context_, priority);
}

std::unique_ptr<Event> CudaDevice::make_event(Timing timing) {
  context_.make_current();
  CUevent handle = nullptr;
  HALOCELL_CU_CALL(cuEventCreate, &handle, timing == Timing::kTimed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  auto event = std::make_unique<CudaEvent>();
  event->handle = own(handle, HALOCELL_CU(cuEventDestroy));
  return event;
}

std::string uuid_of(CUdevice gpu) {
  CUuuid uuid{};
  HALOCELL_CU_CALL(cuDeviceGetUuid_v2, &uuid, gpu);
  return fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<unsigned char, sizeof uuid>>(uuid), ""));
}

}  // namespace halocell::cuda
