// Times what a run does beside stepping: compiling, setting up, counting, reading and writing.
#include <cmath>
#include <random>

#include "base/files.hpp"
#include "measure/probes.hpp"
#include "measure/trial_runs.hpp"
#include "model/fit.hpp"
#include "rules/catalogue.hpp"
#include "rules/strings/life_like.hpp"

namespace halocell::measure {
namespace {

using model::Timing;

class OverheadProbe {
 public:
  explicit OverheadProbe(model::Machine& machine) : machine_(machine), c_(machine.constants) {}

  void time_compiling(Device& device) const {
    // NVRTC keeps a cache of its own, so the rule must be one that nobody has compiled.
    std::random_device random;
    model::Job unseen = job(16384, 0).job;
    unseen.problem.rule = std::make_shared<rules::LifeLike>(random(), random(), rules::Neighbours::kMoore);
    const Plan plan = model::plan_for(machine_, unseen);
    const Stopwatch compiling;
    kernels::load_kernels(plan, KernelCache(folder_ / "cache"), device);
    c_.compile_seconds = compiling.seconds();
  }

  void time_setting_up_and_counting() const {
    constexpr Index kCounts = 8;
    std::vector<Timing> setups;
    std::vector<Timing> counts;
    for (Index side = 512; side <= longest_side(); side *= 2) {
      const Record record = quickest(job(side, kCounts - 1), {.stats = "/dev/null"});
      const double cells_per_processor = cells(record) / machine_.device.processors;
      setups.push_back({cells_per_processor, record.total_seconds - record.step_seconds - record.stats_seconds});
      counts.push_back({cells_per_processor, record.stats_seconds / kCounts});
    }
    set(model::fit_line(setups), c_.setup_seconds, c_.setup_cells_per_second);
    set(model::fit_line(counts), c_.count_seconds, c_.count_cells_per_second);
  }

  /// Of a soup that has begun to settle, since a pattern and a picture take longer the busier they are.
  void time_files() const {
    const model::SweepJob settled = job(4096, 256);
    const auto written = [&](const char* name) { return quickest(settled, {.files = {folder_ / name}}); };
    const Record array = written("cells.npy");
    c_.array_cells_per_second = cells(array) / array.output_seconds;
    c_.pattern_cells_per_second = cells(array) / written("cells.rle").output_seconds;
    const Record picture = written("cells.png");
    c_.picture_pixels_per_second = static_cast<double>(picture.overheads.picture_pixels) / picture.output_seconds;

    const Stopwatch reading;
    const simulation::Setup setup = simulation::resolve({.input = folder_ / "cells.rle"});
    setup.pattern->read(*setup.problem.rule, setup.offset, setup.problem.grid(), [](const Tile& /*tile*/) {});
    c_.pattern_bytes_per_second = static_cast<double>(std::filesystem::file_size(*setup.input)) / reading.seconds();
  }

  /// Several ranks' share of a file system cannot be told from here, but it is at least what one of them gets.
  void time_checkpoints() const {
    const Index largest = std::min<Index>(longest_side(), 24576);
    std::vector<Timing> timings;
    for (const Index side : {Index{512}, largest / 2, largest}) {
      const Record record = quickest(job(side, 0), {.files = {folder_ / "cells.h5"}});
      timings.push_back({static_cast<double>(record.problem.packed_bytes()), record.output_seconds});
    }
    set(model::fit_line(timings), c_.checkpoint_seconds, c_.checkpoint_bytes_per_second);
    c_.storage_bytes_per_second = std::max(c_.storage_bytes_per_second, c_.checkpoint_bytes_per_second);
  }

 private:
  static double cells(const Record& record) { return static_cast<double>(record.problem.grid().cells()); }

  static void set(const model::Line& line, double& fixed_seconds, double& per_second) {
    fixed_seconds = line.fixed_seconds;
    per_second = 1 / line.seconds_each;
  }

  Index longest_side() const {
    return std::min<Index>(machine_.is_gpu() ? 131072 : 16384, std::llround(std::sqrt(machine_.memory_bytes)));
  }

  model::SweepJob job(Index side, Index steps) const {
    const model::Allocation one{.ranks_per_node = 1};
    return {one,
            {.problem = {.rule = life_, .size = {side, side, 1}, .steps = steps}, .placement = place(machine_, one)}};
  }

  /// The first run may have to compile.
  Record quickest(const model::SweepJob& sweep_job, const api::Outputs& outputs) const {
    const auto once = [&] { return run_job(machine_, sweep_job, comm::World(), {.outputs = outputs}); };
    const Record first = once();
    const Record second = once();
    return first.total_seconds < second.total_seconds ? first : second;
  }

  const model::Machine& machine_;
  model::Constants& c_;
  RulePointer life_ = rules::parse_rule("Life");
  TemporaryFolder folder_;
};

void time_staging(Device& device, model::Constants& constants) {
  constexpr std::size_t kLargestFileBytes = std::size_t{16} << 20;
  const Buffer on_device = device.allocate(kLargestFileBytes);
  const Buffer on_host = device.allocate_staging(kLargestFileBytes);
  const std::unique_ptr<Stream> stream = device.make_stream(Device::Priority::kHigh);
  std::vector<Timing> timings;
  for (std::size_t bytes = 256; bytes <= kLargestFileBytes; bytes *= 4) {
    std::vector<double> seconds(9);
    for (double& each : seconds) {
      const Stopwatch copying;
      stream->copy(on_host.get(), on_device.get(), bytes);
      stream->synchronize();
      stream->copy(on_device.get(), on_host.get(), bytes);
      stream->synchronize();
      each = copying.seconds() / 2;
    }
    timings.push_back({static_cast<double>(bytes), model::quantile(seconds, 0.5)});
  }
  const model::Line line = model::fit_line(timings);
  constants.staging_seconds = line.fixed_seconds;
  constants.staging_bytes_per_second = 1 / line.seconds_each;
}

}  // namespace

void measure_overheads(Device& device, model::Machine& machine) {
  const OverheadProbe probe(machine);
  probe.time_compiling(device);
  probe.time_setting_up_and_counting();
  probe.time_files();
  probe.time_checkpoints();
  if (machine.is_gpu()) time_staging(device, machine.constants);
}

}  // namespace halocell::measure
