#include "simulation/checkpoint/checkpointer.hpp"

#include <fmt/ranges.h>

#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/parameter_changes.hpp"

namespace halocell::simulation {

namespace fs = std::filesystem;

Checkpointer::Checkpointer(Checkpoints request, Setup setup, bool endless, io::RunIdentity run,
                           const comm::World& world, Reporter& reporter)
    : request_(std::move(request)),
      setup_(std::move(setup)),
      run_(std::move(run)),
      endless_(endless),
      world_(world),
      reporter_(reporter),
      target_(request_.path, world) {
  const fs::path& path = request_.path;
  if (!world.broadcast_value(target_.is_locked())) {
    reporter.warning(fmt::format("{} is on a file system without locks: see that no other run uses it", path.string()));
  }
  if (request_.resume) {
    for (const fs::path& candidate : {io::previous_checkpoint(path), path}) {
      if (exists(candidate)) candidates_.push_back(candidate);
    }
    if (candidates_.size() == 1 && candidates_.front() != path) faults_.push_back(path.string() + " is missing");
    if (!candidates_.empty()) open_next();
  } else {
    protect_existing();
  }
  if (!latest_ || endless || latest_->steps_done() < setup_.problem.steps) check_room();
}

bool Checkpointer::exists(const fs::path& path) const {
  std::error_code error;
  return world_.broadcast_value(world_.is_root() && fs::status(path, error).type() != fs::file_type::not_found);
}

void Checkpointer::protect_existing() const {
  const fs::path previous = io::previous_checkpoint(request_.path);
  const bool has_newest = exists(request_.path);
  const bool has_previous = exists(previous);
  world_.agree([&] {
    if (!has_newest && !has_previous) return;
    throw InputError("{} exists: give --resume to go on from it, or remove it{} to start again",
                     (has_newest ? request_.path : previous).string(),
                     has_newest && has_previous ? " and " + previous.string() : "");
  });
}

void Checkpointer::open_next() {
  for (file_.reset(); !file_ && !candidates_.empty(); candidates_.pop_back()) {
    std::exception_ptr too_new;
    try {
      world_.agree([&] {
        try {
          file_.emplace(candidates_.back());
        } catch (const io::NewerCheckpoint&) {
          too_new = std::current_exception();
        }
      });
    } catch (const InputError& fault) {
      faults_.emplace_back(fault.what());
      file_.reset();
    }
    world_.agree([&] {
      if (too_new) std::rethrow_exception(too_new);
    });
  }
  world_.agree([&] {
    if (file_) return;
    if (std::ranges::any_of(faults_, tells_of_passing_fault)) throw Failure("{}", fmt::join(faults_, "; "));
    throw InputError("no whole checkpoint to resume from: {}. To start again, remove {}{}", fmt::join(faults_, "; "),
                     request_.path.string(), faults_.size() > 1 ? " and the one before" : "");
  });
  latest_ = file_->header();
  check_resumable();
}

void Checkpointer::check_resumable() {
  const std::string name = file_->path().string();
  const Index first_ranks_generation = world_.broadcast_value(latest_->generation);
  world_.agree([&] {
    if (latest_->generation != first_ranks_generation) throw Failure("its {} is not the one that rank 0 sees", name);
    if (endless_) setup_.problem.steps = std::max(setup_.problem.steps, latest_->steps_done());
    latest_ = fit_to_resume(*latest_, setup_, steered_like(run_, latest_->run), name);
  });
}

void Checkpointer::check_room() const {
  const Index bytes = io::checkpoint_bytes({run_});
  world_.on_root([&] {
    check_writable_as_hdf5(request_.path, bytes);
    // The newest, the one before, and the one being written.
    const Index wanted = request_.every_seconds ? 3 - (latest_ ? 1 + std::ssize(candidates_) : 0) : 1;
    if (free_bytes_at(request_.path) >= static_cast<double>(wanted * bytes)) return;
    reporter_.warning(fmt::format("the disk of {} has no room for three checkpoints of {}, so later ones may fail",
                                  request_.path.string(), format_bytes(static_cast<double>(bytes))));
  });
}

void Checkpointer::restore(const std::function<engine::Engine&(const io::CheckpointHeader&)>& engine_for) {
  for (;; open_next()) {
    engine::Engine& engine = engine_for(*latest_);
    try {
      load_snapshot(*file_, latest_->run.plane, engine);
      break;
    } catch (const InputError& fault) {
      faults_.emplace_back(fault.what());
    }
  }
  const std::string source = fmt::format("{} at generation {}", file_->path().string(), latest_->generation);
  newest_is_whole_ = faults_.empty();
  if (newest_is_whole_) {
    reporter_.note("resuming from " + source);
  } else {
    reporter_.warning(fmt::format("{}; falling back to {}", faults_.front(), source));
  }
  file_.reset();
}

void Checkpointer::save(engine::Engine& engine, const io::RunIdentity& run, const io::ObserverStates& states,
                        Record& record) {
  const Stopwatch saving;
  record.totals = engine.totals();
  record.live = engine.live_box();
  io::CheckpointHeader header = header_of(run, record);
  if (newest_is_whole_ && latest_->generation == header.generation && latest_->steps == header.steps &&
      latest_->kept == states && latest_->totals == header.totals && latest_->run.plane == header.run.plane &&
      io::differences(latest_->run, header.run).empty())
    return background_.reset();
  header.role = io::CheckpointHeader::Role::kCheckpoint;
  header.kept = states;
  bool is_begun = false;
  try {
    is_begun = background_ && background_->begin(header, engine, newest_is_whole_);
  } catch (const InputError&) {
    background_.reset();
    throw;
  }
  if (!is_begun) {
    background_.reset();
    target_.write(header, engine, newest_is_whole_);
  }
  const double seconds = world_.max(saving.seconds());
  record.checkpoint_seconds += seconds;
  if (!is_begun) note_saved(std::move(header), seconds, record);
}

void Checkpointer::note_saved(io::CheckpointHeader header, double seconds, Record& record) {
  latest_ = std::move(header);
  newest_is_whole_ = true;
  measured_seconds_ = std::max(measured_seconds_.value_or(0), seconds);
  ++record.checkpoints;
}

bool Checkpointer::prepare(engine::Engine& engine) {
  if (std::exchange(gave_up_background_, false) || background_has_failed_ || !BackgroundSnapshot::has_room(engine))
    return false;
  background_.emplace(target_, engine);
  return true;
}

void Checkpointer::proceed(Record& record) {
  gave_up_background_ = !background_->header();
  if (gave_up_background_) return background_.reset();
  const Stopwatch waiting;
  try {
    if (!background_->proceed()) {
      note_saved(*background_->header(), background_->seconds(), record);
      background_.reset();
    }
  } catch (const InputError&) {
    background_has_failed_ = true;
    background_.reset();
    throw;
  }
  record.checkpoint_seconds += world_.max(waiting.seconds());
}

double Checkpointer::expected_seconds() const {
  // A busy disk that all ranks share. Too high a guess costs little: it is replaced as soon as it forces a checkpoint.
  constexpr double kCautiousSeconds = 0.25;
  constexpr double kCautiousBytesPerSecond = 1e8;
  const Index bytes = io::checkpoint_bytes({run_});
  if (!latest_) return forecast_seconds_.value_or(kCautiousSeconds + real(bytes) / kCautiousBytesPerSecond);
  const Index growth = run_.plane ? std::max<Index>(bytes - io::checkpoint_bytes({latest_->run}), 0) : 0;
  return measured_seconds_.value_or(latest_->checkpoint_seconds) + real(growth) / kCautiousBytesPerSecond;
}

}  // namespace halocell::simulation
