#include "simulation/balance/balancing.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"
#include "io/rasters/raster.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

template <class Value>
std::vector<Value> of_all_blocks(const std::vector<Value>& mine, const comm::World& world) {
  std::vector<Value> all;
  for (const std::vector<Value>& each : world.all_gather_values(mine)) all.insert(all.end(), each.begin(), each.end());
  return all;
}

/// A rank's blocks take turns on its cores.
Index blocks_in_turn(const Record& record) {
  return record.device.kind == DeviceKind::kCuda ? 1 : record.placement.devices_per_rank;
}

/// With its share of the memory that is free. A host also holds the cells while they move.
double most_cells_of(const engine::Block& block, const Plan& plan, Index index, const Placement& placement) {
  const bool is_gpu = plan.device().kind == DeviceKind::kCuda;
  const double free = (real(block.device().free_bytes()) - kReserveBytes) /
                      real(is_gpu ? placement.slices : placement.devices_per_node());
  const double growth = (1 + free / real(plan.block(index).bytes())) / (is_gpu ? 1.1 : 1.6);
  return real(block.owned().cells()) * std::max(growth, 1.0);
}

std::vector<std::filesystem::file_time_type> times_of_layers(const Setup& setup) {
  std::vector<std::filesystem::file_time_type> times(setup.layers.size());
  std::ranges::transform(setup.layers, times.begin(), [](const LayerFile& file) {
    std::error_code missing;
    return std::filesystem::last_write_time(io::raster_file(file.source), missing);
  });
  return times;
}

/// Those that a caller has written pass through every rank whole.
double written_layer_bytes(engine::Engine& engine) {
  double bytes = 0;
  for (const auto& written : engine.blocks().front()->written_layers())
    bytes += real(engine.plan().fields()->program().layers[written.first].bytes());
  return bytes * real(engine.plan().problem().replica_cells());
}

WorkProfile profile_of(const Box& owned, std::span<const engine::BoxWork> boxes) {
  WorkProfile profile{};
  for (const auto& [box, work] : boxes) {
    for (int axis = 0; axis < kAxes; ++axis) {
      const auto in_slabs = [&](Index place) {
        return kWorkSlabs * real(place - owned.low[axis]) / real(owned.extent(axis));
      };
      const double low = in_slabs(box.low[axis]);
      const double high = in_slabs(box.high[axis]);
      for (auto slab = static_cast<Index>(low); real(slab) < high; ++slab)
        profile[axis][slab] += work * (std::min(high, real(slab + 1)) - std::max(low, real(slab))) / (high - low);
    }
  }
  return profile;
}

}  // namespace

bool can_balance(const Record& record, const DeviceRequest& request, const comm::World& world) {
  if (record.placement.devices() == blocks_in_turn(record)) return false;
  return record.device.kind == DeviceKind::kCuda ? !record.shares_gpus : !threads_share_cores(request, world);
}

Balancing::Balancing(Run& run) : Balancing(run, Balancer(blocks_in_turn(run.record()))) {}

Balancing::Balancing(Run& run, Balancer balancer)
    : RunObserver(run), balancer_(std::move(balancer)), layer_times_(times_of_layers(run.setup())) {}

void Balancing::begin(bool /*resumed*/) {
  start_stretch();
  look_after(0);
}

bool Balancing::wants_pause() {
  ++rounds_;
  return false;
}

std::vector<Balancing::Reading> Balancing::read_blocks() {
  std::vector<Reading> readings;
  for (const auto& block : run_.engine().blocks()) {
    double work = 0;
    for (const engine::BoxWork& each : run_.engine().work(readings.size())) work += each.work;
    readings.push_back({block->timer().busy_seconds(), block->timer().rounds(), work});
  }
  return readings;
}

void Balancing::start_stretch() {
  start_ = {run_.step(), run_.step_seconds(), read_blocks()};
  rounds_ = 0;
}

void Balancing::look_after(double seconds) {
  // The pace may be far off, after a few rounds or where the work grows.
  constexpr double kMostGrowth = 8;
  const double times = seconds < kMostGrowth * seconds_ ? seconds / seconds_ : kMostGrowth;
  const auto generations = static_cast<Index>(std::clamp(times * real(generations_), 1.0, real(kMaxGenerations) / 2));
  next_ = run_.step() + round_up(generations, run_.engine().plan().halo_depth());
}

std::optional<Stretch> Balancing::measure(Index generations, double seconds) {
  if (seconds < Balancer::kShortestStretchSeconds / 2) return std::nullopt;
  const std::vector<Reading> readings = read_blocks();
  std::vector<DeviceLoad> mine;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Reading& before = start_->blocks[i];
    const Index sampled = readings[i].rounds - before.rounds;
    const double busy = readings[i].busy_seconds - before.busy_seconds;
    // One with nothing to do may show no time at all.
    mine.push_back(
        {sampled > 0 ? std::max(busy, 1e-9) * real(rounds_) / real(sampled) : 0, (readings[i].work + before.work) / 2});
  }
  Stretch stretch{generations, seconds, of_all_blocks(mine, run_.world())};
  if (std::ranges::any_of(stretch.devices, [](const DeviceLoad& device) { return device.busy_seconds <= 0; }))
    return std::nullopt;
  return stretch;
}

void Balancing::look(Index step) {
  if (run_.is_over()) return;
  if (!start_) {
    balancer_.forget();
    start_stretch();
    return look_after(balancer_.stretch_seconds());
  }
  generations_ = step - start_->step;
  seconds_ = run_.step_seconds() - start_->seconds;
  if (std::optional<Stretch> stretch = measure(generations_, seconds_)) {
    if (balancer_.take(*std::move(stretch))) weigh_move();
    start_stretch();
  }
  look_after(balancer_.stretch_seconds());
}

// Until one has been timed. Cells stay on the devices of one rank, and else go through the hosts. Layers are read
// again.
double Balancing::estimate_move_seconds() {
  constexpr double kSecondsForABlock = 0.005;
  constexpr double kDeviceBytesPerSecond = 2e10;
  constexpr double kHostBytesPerSecond = 3e8;
  const Plan& plan = run_.engine().plan();
  const double blocks = real(std::ssize(run_.engine().blocks()));
  const bool stays = plan.device().kind == DeviceKind::kCuda && run_.world().size() == 1;
  const double cell_bytes = real(plan.problem().packed_bytes()) / run_.world().size();
  const double layer_bytes = blocks * real(plan.block(0).layers.bytes) + written_layer_bytes(run_.engine());
  return blocks * kSecondsForABlock + layer_bytes / kHostBytesPerSecond +
         cell_bytes / (stays ? kDeviceBytesPerSecond : kHostBytesPerSecond);
}

Outlook Balancing::outlook() {
  constexpr Index kMarginsInABlock = 4;
  const Plan& plan = run_.engine().plan();
  const Partition& partition = plan.partition();
  // An endless run is taken to go on for as long again.
  Outlook outlook{real(run_.is_endless() ? run_.step() - run_.record().steps_before : run_.steps() - run_.step()),
                  move_seconds_ ? *move_seconds_ : estimate_move_seconds()};
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index even = plan.problem().size[axis] / partition.split()[axis];
    // Halos are copied quickest in whole runs.
    const bool in_runs = axis == kX && even >= 8 * plan.format().run_cells();
    outlook.limits.grain[axis] = in_runs ? plan.format().run_cells() : partition.grain(axis);
    outlook.limits.thinnest[axis] = std::max<Index>(std::min(kMarginsInABlock * plan.margin()[axis], even / 2), 1);
  }
  const auto blocks = run_.engine().blocks();
  std::vector<double> mine(blocks.size());
  for (Index i = 0; i < std::ssize(blocks); ++i)
    mine[i] = most_cells_of(*blocks[i], plan, run_.world().rank() * std::ssize(blocks) + i, run_.record().placement);
  outlook.limits.most_cells = of_all_blocks(mine, run_.world());
  return outlook;
}

void Balancing::weigh_move() {
  std::vector<WorkProfile> mine;
  for (const auto& block : run_.engine().blocks())
    mine.push_back(profile_of(block->owned(), run_.engine().work(mine.size())));
  const Plan& plan = run_.engine().plan();
  const WorkMap map(plan.partition(), of_all_blocks(mine, run_.world()));
  if (const std::optional<CutMove> chosen = balancer_.decide(plan.problem(), map, outlook())) move(*chosen);
}

void Balancing::check_layers() {
  const double held = written_layer_bytes(run_.engine()) * run_.world().node().size();
  run_.world().agree([&] {
    if (times_of_layers(run_.setup()) != layer_times_) throw InputError("a layer's file has changed since it was read");
    if (2 * held > real(available_memory_bytes()))
      throw InputError("the layers that were written would take {} on their way", format_bytes(held));
  });
}

void Balancing::move(const CutMove& move) {
  const Partition from = run_.engine().plan().partition();
  const Problem problem = run_.record().problem;
  Layout layout = run_.present_layout();
  layout.cuts = move.cuts;
  const double before = run_.step_seconds();
  try {
    check_layers();
    run_.move_to(problem, layout);
  } catch (const InputError& refusal) {
    if (!start_) throw;  // It has left its engine.
    run_.reporter().note(fmt::format("the cuts stay, as {}", refusal.what()));
    return balancer_.failed();
  }
  const double seconds = run_.step_seconds() - before;
  move_seconds_ = seconds;
  balancer_.moved(from, move, seconds);
  const Balance earlier = run_.record().balance.value_or(Balance{});
  run_.record().balance = {earlier.moves + 1, earlier.seconds + seconds, move.cuts, earlier.slowness};
  // A device that was slow for a while has left its mark on the run's time.
  std::vector<double>& slowness = run_.record().balance->slowness;
  slowness.resize(move.slowness.size());
  for (std::size_t i = 0; i < slowness.size(); ++i) slowness[i] = std::max(slowness[i], move.slowness[i]);
  tell(move, seconds);
}

void Balancing::tell(const CutMove& move, double seconds) {
  const Record& record = run_.record();
  const std::optional<SlowDevice> slow = Balance{.slowness = move.slowness}.slow_device();
  if (slow && std::exchange(told_slow_, slow->first) != slow->first) {
    const auto rank = static_cast<int>(slow->first / record.placement.devices_per_rank);
    run_.reporter().warning(
        fmt::format("device {}, of rank {} on {}, takes {:.0f}% longer over its cells than the others", slow->first,
                    rank, run_.world().broadcast(host_name(), rank), 100 * slow->second));
  }
  run_.reporter().note(fmt::format("moved the cuts {} at generation {}, in {}",
                                   move.gain > 0 ? fmt::format("to save {:.0f}% of the stepping", 100 * move.gain)
                                                 : "back, as the last move did harm,",
                                   record.generation, format_seconds(seconds)));
}

}  // namespace halocell::simulation
