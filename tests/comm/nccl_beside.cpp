// A benchmark, and no test: times NCCL's kernel beside the interior kernel of Life. One GPU sends to itself, so this
// shows how the two share multiprocessors, and nothing of any link.
#include "device/gpus.hpp"
#include "engine/engine.hpp"
#include "rules/catalogue.hpp"

namespace halocell {
namespace {

constexpr Index kDepth = 32;
constexpr int kRounds = 100;

/// Of a round, and from the end of its packing to the end of its transfer.
std::pair<double, double> microseconds(engine::Block& block, Device& whole,
                                       const std::shared_ptr<comm::NcclConnection>& nccl, Index bytes, bool works) {
  const Buffer buffer = whole.allocate(2 * bytes + 1);
  const std::unique_ptr<Stream> transfers = whole.make_stream(Device::Priority::kHigh);
  const std::vector<Message> messages(bytes > 0 ? 1 : 0, {0, 0, bytes});
  const std::vector<comm::Port> ports{
      {0, &whole, transfers.get(), nullptr, buffer.get(), buffer.get() + bytes, messages, messages}};
  const auto transport = comm::make_nccl_transport(ports, nccl, comm::World());
  const auto packed = block.device().make_event(Device::Timing::kUntimed);
  std::vector<std::unique_ptr<Event>> marks(std::size_t{2} * kRounds);
  for (auto& mark : marks) mark = whole.make_event(Device::Timing::kTimed);
  const Stream::Work interior = block.stream().capture([&] { block.queue_launches(engine::Block::kBefore, kDepth); });
  interior();
  block.stream().synchronize();
  const Stopwatch running;
  for (std::size_t mark = 0; mark < marks.size(); mark += 2) {
    block.stream().record(*packed);
    transfers->wait(*packed);
    transfers->record(*marks[mark]);
    transport->start(ports);
    transfers->record(*marks[mark + 1]);
    if (works) interior();
    block.stream().wait(*marks[mark + 1]);
  }
  block.stream().synchronize();
  const double seconds = running.seconds();
  double transfer_seconds = 0;
  for (std::size_t mark = 0; mark < marks.size(); mark += 2)
    transfer_seconds += marks[mark + 1]->seconds_since(*marks[mark]);
  return {1e6 * seconds / kRounds, 1e6 * transfer_seconds / kRounds};
}

void time_all() {
  const Devices whole = open_gpus({0}, {});
  Device& gpu = *whole.front();
  const auto free_before = gpu.free_bytes();
  const auto nccl = comm::connect_nccl(whole, comm::World());
  fmt::print("{}; NCCL has taken {} MB. Times are in microseconds.\n", gpu.description().name,
             (free_before - gpu.free_bytes()) / 1'000'000);
  fmt::print(
      "| Block | Free multiprocessors | Bytes | Interior alone | Transfer alone | Round of both | Transfer beside |\n");
  for (const Index side : {16384, 65536}) {
    for (const int spared : {0, 4}) {
      const Devices stepping = open_gpus({0}, {1, spared > 0 ? gpu.description().processors - spared : 0});
      Device& device = *stepping.front();
      const Plan plan({rules::parse_rule("Life"), {side, side, 1}, all_axes(Boundary::kDead), 1 << 20},
                      {.halo_depth = kDepth}, device.description());
      engine::Block block(plan, 0, device, kernels::load_kernels(plan, KernelCache(), device));
      block.access().seed(block.cells(), block.owned(), {});
      const Index bytes = 2 * kDepth * side / 8;
      const auto [both, beside] = microseconds(block, gpu, nccl, bytes, true);
      fmt::print("| {}² | {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |\n", side, spared, bytes,
                 microseconds(block, gpu, nccl, 0, true).first, microseconds(block, gpu, nccl, bytes, false).second,
                 both, beside);
    }
  }
}

}  // namespace
}  // namespace halocell

int main() {
  try {
    halocell::time_all();
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
