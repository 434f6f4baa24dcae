// Times a device and its host by small benchmarks: bandwidths, launches, copies, and how cores crowd each other.
#include <ranges>
#include <set>

#include "device/host/host_device.hpp"
#include "engine/engine.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/utility/peaks.hpp"
#include "measure/block_probe.hpp"
#include "measure/probes.hpp"
#include "measure/trial_runs.hpp"
#include "model/automaton/device_estimate.hpp"
#include "model/automaton/step_estimate.hpp"
#include "rules/catalogue.hpp"

namespace halocell::measure {
namespace {

using model::Constants;

/// The median time of `work`, on the host's clock.
double typical_seconds(const std::function<void()>& work, int attempts = 9) {
  std::vector<double> seconds(attempts);
  for (double& each : seconds) {
    const Stopwatch running;
    work();
    each = running.seconds();
  }
  return model::quantile(seconds, 0.5);
}

/// What one more call of `launch` adds to a graph.
double seconds_in_graph(Stream& stream, Index count, const std::function<void(Index)>& launch) {
  const auto seconds_of = [&](Index launches) {
    const Stream::Work graph = stream.capture([&, launches] {
      for (Index i = 0; i < launches; ++i) launch(i);
    });
    return typical_seconds([&] {
      graph();
      stream.synchronize();
    });
  };
  return std::max(seconds_of(2 * count) - seconds_of(count), 1e-9) / real(count);
}

/// From the largest working set down, since a smaller one is slower only by the cost of sharing it out.
model::Curve bandwidth_of(Device& device, const std::vector<double>& mebibytes) {
  const Index most_bytes = std::min(static_cast<Index>(mebibytes.back()) << 20, device.free_bytes() / 4);
  kernels::Copier copier(device, KernelCache(), most_bytes);
  model::Curve curve;
  for (const double size : mebibytes | std::views::reverse) {
    const auto bytes = std::min(static_cast<Index>(size * (1 << 20)), most_bytes);
    if (!curve.entries.empty() && real(bytes) >= curve.entries.front().x) continue;
    const double rate = std::max(copier.bytes_per_second(bytes), curve.entries.empty() ? 0 : curve.entries.front().y);
    curve.entries.insert(curve.entries.begin(), {real(bytes), rate});
  }
  return curve;
}

void time_gpu_launches(Device& device, Constants& c) {
  constexpr Index kCount = 200;
  kernels::Copier copier(device, KernelCache(), 1 << 20);
  const std::unique_ptr<Stream> stream = device.make_stream(Device::Priority::kNormal);
  const std::unique_ptr<Event> event = device.make_event(Device::Timing::kUntimed);
  const auto launch = [&](Index /*i*/ = 0) { copier.launch_empty(*stream); };
  const auto graph_of = [&](Index launches) {
    return stream->capture([&, launches] {
      for (Index i = 0; i < launches; ++i) launch();
    });
  };
  const auto host_seconds = [&](const std::function<void()>& queue) {
    std::vector<double> seconds(9);
    for (double& each : seconds) {
      each = typical_seconds(
                 [&] {
                   for (int i = 0; i < 4; ++i) queue();
                 },
                 15) /
             4;
      stream->synchronize();
    }
    return model::quantile(seconds, 0.5);
  };
  c.launch_seconds = seconds_in_graph(*stream, kCount, launch);
  c.host_launch_seconds = host_seconds(launch);
  c.host_graph_seconds = host_seconds(graph_of(3));
  c.host_round_seconds = host_seconds([&] {
    stream->record(*event);
    event->done();
  });
  c.drain_seconds = typical_seconds(
      [&] {
        launch();
        stream->record(*event);
        while (!event->done()) {
        }
      },
      99);
  // Graphs that are long enough for the host to stay ahead.
  constexpr Index kLength = 16;
  const Stream::Work graph = graph_of(kLength);
  const double each = typical_seconds([&] {
                        for (Index i = 0; i < kCount; ++i) graph();
                        stream->synchronize();
                      }) /
                      kCount;
  c.submit_seconds = std::max(each - kLength * c.launch_seconds, 1e-8);
}

/// A copy between two stores, whose time one constant dominates.
struct CopyBenchmark {
  double Constants::*constant;
  /// In runs of 128 cells, and rows.
  Index store_runs;
  Index runs;
  Index rows;
  bool is_shifted = false;
  bool on_few_processors = false;
};

void time_copy(const CopyBenchmark& benchmark, Device& device, model::Machine& machine) {
  constexpr Index kRun = 128;
  constexpr Index kPlaces = 32;
  const CellFormat format{.planes = 1, .interleave = 4};
  const Box box = Box::rectangle(0, 0, benchmark.runs * kRun, benchmark.rows);
  const Store from{.patch = Patch(Box::rectangle(0, 0, benchmark.store_runs * kRun, benchmark.rows), format)};
  const Store to{.patch = Patch(box, format)};
  const Buffer from_buffer = device.allocate(from.patch.bytes());
  const Buffer to_buffer = device.allocate(to.patch.bytes());
  const std::unique_ptr<Stream> stream = device.make_stream(Device::Priority::kNormal);
  const std::unique_ptr<kernels::TaskRunner> tasks = kernels::load_task_runner(device, KernelCache());
  engine::CellAccess access(device, *stream, *tasks);
  // A column is taken from another place each time, so that no cache holds it.
  const auto shift_at = [&](Index place) {
    return Point{(benchmark.store_runs - benchmark.runs - 1) * place / kPlaces * kRun + (benchmark.is_shifted ? 5 : 0),
                 0, 0};
  };
  std::vector<kernels::CopyBatch> batches;
  batches.reserve(kPlaces);
  for (Index place = 0; place < kPlaces; ++place)
    batches.push_back(access.upload({kernels::copy_task(kernels::view_of(from, from_buffer.get()),
                                                        kernels::view_of(to, to_buffer.get()), box, shift_at(place))}));
  const double seconds =
      seconds_in_graph(*stream, kPlaces, [&](Index i) { tasks->run(*stream, batches[i % kPlaces]); });

  const model::RunWork run{.device = device.description(), .config = {.words_per_thread = 4}};
  const model::CopyWork work = *model::count_copies({{from, to, box, shift_at(0)}}, run.device);
  const double bytes = real(from.patch.bytes() + to.patch.bytes());
  model::solve_for(
      machine.constants.*benchmark.constant, [&] { return model::DeviceEstimate(machine, run).copies(work, bytes); },
      seconds);
}

void time_copies(Device& whole, Device& few, model::Machine& machine) {
  const Index rows = machine.is_gpu() ? 2048 : 64;
  const Index far_rows = machine.is_gpu() ? 65536 : 16384;
  for (const CopyBenchmark& benchmark :
       std::initializer_list<CopyBenchmark>{{&Constants::copy_seconds, 2, 1, 1, false, true},
                                            {&Constants::partial_copy_seconds, 2, 1, 1, true, true},
                                            {&Constants::whole_run_seconds, 129, 128, rows, false, true},
                                            {&Constants::partial_run_seconds, 129, 128, rows, true, true},
                                            {&Constants::scattered_row_seconds, 1024, 1,
                                             machine.is_gpu() ? 2 * far_rows : far_rows, false, !machine.is_gpu()},
                                            {&Constants::scattered_run_seconds, 1024, 1, far_rows, false, true}}) {
    if (machine.constants.*benchmark.constant > 0)
      time_copy(benchmark, benchmark.on_few_processors ? few : whole, machine);
  }
}

/// The same block on more and more cores at once.
void time_crowding(model::Machine& machine) {
  const int cores = machine.device.processors;
  const Problem problem{rules::parse_rule("B36/S23"), {2048, 768, 1}, all_axes(Boundary::kTorus), 1 << 20};
  model::Curve& crowding = machine.constants.crowding = {};
  double alone = 0;
  for (const int busy :
       std::set{1, std::max(cores / 4, 1), std::max(cores / 2, 1), std::max(cores * 3 / 4, 1), cores}) {
    const model::Job job{problem, {.halo_depth = 32}, {.ranks_per_node = busy}};
    const model::Probe probe = time_block(machine, job, simulation::with_usual_start(problem), 0.15);
    if (busy == 1) alone = probe.stage_seconds[0];
    crowding.entries.push_back({real(busy), std::max(probe.stage_seconds[0] / alone, 1.0)});
    machine.spread = probe.spread;
  }
}

void measure_gpu(Device& device, model::Machine& machine) {
  Constants& c = machine.constants;
  c.bandwidth = bandwidth_of(device, {8, 16, 24, 32, 40, 48, 64, 96, 128, 256, 2048});
  // Every other cost is counted in gates, and runs cannot tell this rate from those counts.
  c.gates_per_second = kernels::measure_gate_rate(device, KernelCache()) / machine.device.processors;
  time_gpu_launches(device, c);
  if (!can_slice_gpu()) return time_copies(device, device, machine);
  const Stopwatch slicing;
  const Devices pair = open_gpus({0}, {2, small_slice(machine.device)});
  c.slice_start_seconds = slicing.seconds() / 2;
  c.processor_bandwidth = bandwidth_of(*pair.front(), {8, 256});
  for (model::Curve::Entry& entry : c.processor_bandwidth.entries) entry.y /= pair.front()->description().processors;
  time_copies(device, *pair.front(), machine);
}

void measure_host(model::Machine& machine) {
  Constants& c = machine.constants;
  const int cores = machine.device.processors;
  const std::unique_ptr<Device> one = open_host_device(describe_host(DeviceKind::kCpu, 1));
  const std::unique_ptr<Device> all = open_host_device(describe_host(DeviceKind::kCpu, cores));
  c.processor_bandwidth = bandwidth_of(*one, {0.25, 1, 2, 4, 8, 16, 32, 64, 256});
  c.bandwidth = bandwidth_of(
      *all, {0.25 * cores, 1.0 * cores, 2.0 * cores, 4.0 * cores, 16.0 * cores, std::max(32.0 * cores, 512.0)});
  const std::unique_ptr<Stream> stream = all->make_stream(Device::Priority::kNormal);
  const auto fork = [&](Index /*i*/) {
    static_cast<HostStream&>(*stream).parallel_for(cores, [](Index /*item*/, int /*thread*/) {});
  };
  if (cores > 1) c.launch_seconds = seconds_in_graph(*stream, 100, fork) / std::log2(cores);
  time_copies(*all, *one, machine);
  time_crowding(machine);
}

}  // namespace

void measure_device(Device& device, model::Machine& machine) {
  machine.is_gpu() ? measure_gpu(device, machine) : measure_host(machine);
}

}  // namespace halocell::measure
