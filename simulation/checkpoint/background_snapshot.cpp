#include "simulation/checkpoint/background_snapshot.hpp"

#include <sys/resource.h>

#include <fstream>

#include "base/progress.hpp"
#include "device/host/host_machine.hpp"
#include "model/overheads.hpp"
#include "simulation/checkpoint/redistribution.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

/// What `ulimit -v` and `ulimit -d` leave this process, with a further thread's stack and heap.
double bytes_within_limits() {
  constexpr double kThreadBytes = 200e6;
  double all_pages = 0;
  double data_pages = 0;
  double other = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> other >> other >> other >> other >> data_pages;
  const auto left = [](auto resource, double pages) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    return static_cast<double>(limit.rlim_cur) - pages * ::getpagesize() - kThreadBytes;
  };
  return std::min(left(RLIMIT_AS, all_pages), left(RLIMIT_DATA, data_pages));
}

}  // namespace

bool BackgroundSnapshot::has_room(engine::Engine& engine) {
  const comm::World& world = engine.world();
  const CellFormat& format = engine.plan().problem().format();
  std::uint64_t bytes = 0;
  if (const std::optional<LiveBox> live = engine.live_box()) {
    if (world.is_root()) bytes = Patch(Box::of_size(live->box.size()), format).bytes();
  } else {
    for (const Box& band : own_bands(engine)) bytes += Patch(band, format).bytes();
  }
  const bool is_within_limits = static_cast<double>(bytes) <= model::kCheckpointCopyShare * bytes_within_limits();
  world.node().sum({&bytes, 1});
  return world.all(is_within_limits &&
                   static_cast<double>(bytes) <= model::kCheckpointCopyShare * real(available_memory_bytes()));
}

BackgroundSnapshot::BackgroundSnapshot(SnapshotTarget& target, const engine::Engine& engine)
    : target_(target), world_(engine.world()) {
  constexpr Index kQuickBytes = Index{8} << 20;
  const Problem& problem = engine.plan().problem();
  // An unbounded pattern's box would change meanwhile.
  is_slow_to_prepare_ = !problem.plane && problem.packed_bytes() / world_.size() > kQuickBytes;
  const auto allocate = [this, bands = problem.plane ? std::vector<Box>{} : own_bands(engine),
                         format = problem.format()] {
    tiles_.reserve(bands.size());
    for (const Box& band : bands) {
      tiles_.emplace_back(band, format);
      ProgressListener::note_progress();
    }
  };
  work_.emplace(allocate, 0);
}

BackgroundSnapshot::~BackgroundSnapshot() {
  work_.reset();
  target_.discard();
}

bool BackgroundSnapshot::begin(const io::CheckpointHeader& header, engine::Engine& engine, bool keep_previous) {
  const Stopwatch copying;
  const auto copy_scene = [&](const Scene& scene) {
    try {
      for_each_band(scene.problem.grid(), scene.problem.format(),
                    [&](const Box& band) { tiles_.push_back(scene.source(band)); });
    } catch (const std::bad_alloc&) {
      throw InputError("too little memory is left");
    }
  };
  try {
    world_.patiently([&] {
      world_.agree([&] { work_->finish(); });
      if (header.run.plane) look_on_root(engine, copy_scene);
    });
  } catch (const InputError&) {
    return false;
  }
  if (!header.run.plane) target_.deal([&] { copy_own_bands(engine, tiles_); });
  stages_ = target_.stages_for(header, std::move(tiles_), keep_previous);
  header_ = header;
  seconds_ = world_.max(copying.seconds());
  start_stage();
  return true;
}

void BackgroundSnapshot::start_stage() { work_.emplace(stages_[stage_].own, stages_[stage_].step_bytes); }

bool BackgroundSnapshot::proceed() {
  const WritingStage& stage = stages_[stage_];
  const auto end_stage = [&] {
    double own_seconds = 0;
    target_.agree([&] { own_seconds = work_->finish(); });
    seconds_ += world_.max(own_seconds);
    if (stage.joint) stage.joint(seconds_);
  };
  world_.patiently(end_stage, stage.step_bytes);
  work_.reset();
  if (++stage_ < stages_.size()) start_stage();
  return work_.has_value();
}

}  // namespace halocell::simulation
