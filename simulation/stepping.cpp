#include "simulation/stepping.hpp"

#include <fstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/record/stats_file.hpp"
#include "simulation/checkpoint/pause_poll.hpp"
#include "simulation/observers/frames.hpp"
#include "simulation/observers/observer.hpp"
#include "simulation/observers/space_time.hpp"
#include "simulation/outputs/stats_plot.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

/// Gives the name that it now has.
fs::path set_aside(const fs::path& path) {
  fs::path name = free_old_name(followed(path));
  fs::rename(followed(path), name);
  return name;
}

/// Whether the file starts with the rows that a checkpoint has the mark of. Parameters' names may differ in case.
bool holds_rows(const fs::path& path, const std::string& heading, const FileMark& mark) {
  std::string start(heading.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return mark.bytes > 0 && lower_case(start) == lower_case(heading) && mark_of(path, mark.bytes) == mark;
}

class Stepping {
 public:
  Stepping(Simulation& simulation, const RunOptions& options, Checkpointer* checkpointer, Reporter& reporter,
           Record& record, std::vector<std::string>& errors)
      : simulation_(simulation),
        world_(simulation.world()),
        options_(options),
        outputs_(options.outputs),
        checkpointer_(checkpointer),
        reporter_(reporter),
        record_(record),
        errors_(errors),
        steps_(record.problem.steps),
        columns_(record.problem),
        observer_(outputs_, simulation, record.start_generation - record.steps_before,
                  [this](Index generation, Index replica, const Histogram& histogram) {
                    add_row(generation, replica, histogram);
                  }),
        frames_(outputs_, simulation, record.start_generation - record.steps_before, record.steps_before + steps_,
                errors),
        space_time_(outputs_, simulation, record.steps_before + steps_) {}

  void run() {
    if (checkpointer_ != nullptr && checkpointer_->latest()) {
      resume(*checkpointer_->latest());
    } else {
      world_.agree([&] { open_stats(); });
      measure();
    }
    if (checkpointer_ != nullptr) {
      advance_with_checkpoints();
    } else {
      advance({});
    }
    reporter_.progress(steps_, steps_);
    finish_files();
    update_record();
    observer_.put_back_ended();
    record_.tally = simulation_.tally();
    record_.live = simulation_.live_box();
    record_.results = observer_.results(record_.tally);
    record_.pools = observer_.pools(record_.soup || record_.problem.rule->is_random());
    record_.burn_in = outputs_.burn_in;
  }

 private:
  void finish_files() {
    const Stopwatch writing;
    world_.without_deadline([&] {
      const bool has_rows = stats_ && attempt([&] { stats_->commit(); }, errors_);
      if (has_rows && outputs_.plot && !record_.stopped_by)
        attempt([&] { plot_stats(outputs_, record_.problem); }, errors_);
      frames_.list(step());
      world_.barrier();
    });
    if (!record_.stopped_by) space_time_.write(errors_);
    record_.output_seconds += writing.seconds();
  }

  void resume(const CheckpointHeader& header) {
    world_.agree([&] {
      try {
        observer_.restore(header.measurements, step());
      } catch (const InputError& cause) {
        throw InputError("cannot resume from {}: {}", checkpointer_->request().path.string(), cause.what());
      }
    });
    bool has_rows = false;
    // There are earlier rows to read through.
    world_.without_deadline([&] { world_.agree([&] { has_rows = open_stats(); }); });
    if (!world_.broadcast_value(has_rows)) observer_.repeat_rows(step());
    if (!space_time_.restore(header.space_time, step())) {
      reporter_.warning(
          fmt::format("the checkpoint has no rows of this picture, which starts at generation {}", header.generation));
    }
  }

  /// Tells whether it goes on from an earlier attempt's rows.
  bool open_stats() {
    if (!outputs_.stats || !world_.is_root()) return false;
    const fs::path& path = *outputs_.stats;
    const std::string& heading = columns_.heading();
    if (checkpointer_ == nullptr || fs::is_other(path)) {
      stats_.emplace(path, heading);
      return false;
    }
    const std::optional<CheckpointHeader>& resumed = checkpointer_->latest();
    const auto has_rows = [&](const fs::path& file) { return resumed && holds_rows(file, heading, resumed->stats); };
    bool goes_on = has_rows(path);
    const bool in_the_way = !goes_on && fs::exists(path) && fs::file_size(path) > 0 &&
                            (fs::file_size(path) != heading.size() || read_file(path) != heading);
    const std::string aside = in_the_way ? "; what it held is now " + set_aside(path).string() : "";
    // A run with a mistyped checkpoint may have set them aside.
    for (int number = 1; !goes_on && fs::exists(old_name(followed(path), number)); ++number) {
      const fs::path old = old_name(followed(path), number);
      goes_on = has_rows(old);
      if (goes_on) fs::copy_file(old, path, fs::copy_options::overwrite_existing);
    }
    if (resumed && !goes_on) {
      reporter_.warning(fmt::format("{} does not hold this run's rows up to generation {}, so it starts there{}",
                                    path.string(), resumed->generation, aside));
    } else if (in_the_way) {
      reporter_.warning(fmt::format("{} has rows that {} does not account for{}", path.string(),
                                    checkpointer_->request().path.string(), aside));
    }
    stats_.emplace(path, heading, goes_on ? resumed->stats : FileMark{});
    return goes_on;
  }

  /// Counted from the run's start.
  Index step() const { return record_.steps_before + done_; }
  bool unfinished() const { return done_ < steps_ && !observer_.all_ended(); }

  /// A file that fails midway is given up, and the run goes on for the sake of its other outputs.
  void add_row(Index generation, Index replica, const Histogram& histogram) {
    if (stats_ && !attempt([&] { stats_->add(columns_.row(generation, replica, histogram)); }, errors_)) stats_.reset();
  }

  void measure() {
    if (outputs_.measures()) {
      const Stopwatch measuring;
      observer_.look(step());
      record_.stats_seconds += measuring.seconds();
    }
    const Stopwatch writing;
    frames_.look(step());
    space_time_.look(step());
    record_.output_seconds += writing.seconds();
  }

  Index next_look() const {
    return std::min({observer_.next_look(step()), frames_.next_look(step()), space_time_.next_look(step())});
  }

  /// To the end, or to the first round after which `pause` holds.
  void advance(const std::function<bool()>& pause) {
    for (bool paused = false; unfinished() && !paused; measure()) {
      done_ += simulation_.advance(
          std::min(next_look() - step(), steps_ - done_), [&](Index more) { reporter_.progress(done_ + more, steps_); },
          [&] { return paused = pause && pause(); });
    }
  }

  void advance_with_checkpoints() {
    PausePoll poll(checkpointer_->request(), options_.started, world_);
    const auto ask = [&] { return poll.ask(checkpointer_->expected_seconds()); };
    for (PausePoll::Outcome outcome = ask(); unfinished(); outcome = ask()) {
      if (outcome.stop || outcome.checkpoint_due) {
        const std::optional<std::string> fault = save();
        poll.restart_checkpoint_clock();
        // A signal may have come meanwhile, or the time that the checkpoint took may leave room for more steps.
        record_.stopped_by = ask().stop;
        if (record_.stopped_by) return check_stop(fault);
        if (fault) reporter_.warning(fmt::format("{}. The run goes on, with {}", *fault, fallback()));
      }
      advance([&] { return poll.after_round(); });
    }
    if (const std::optional<std::string> fault = save()) errors_.push_back(*fault);
  }

  /// Gives what went wrong, if anything did. The rows go first, so that no checkpoint is ahead of them.
  std::optional<std::string> save() {
    update_record();
    observer_.put_back_ended();
    simulation_.live_box();  // What this refuses is no fault of the disk's.
    try {
      FileMark mark;
      world_.without_deadline([&] { world_.agree([&] { mark = stats_ ? stats_->sync() : FileMark{}; }); });
      checkpointer_->save(simulation_, world_.broadcast_value(mark), observer_.state(), space_time_.state(), record_);
      return std::nullopt;
    } catch (const InputError& fault) {
      return fault.what();
    }
  }

  std::string fallback() const {
    const std::optional<CheckpointHeader>& latest = checkpointer_->latest();
    return latest ? fmt::format("the checkpoint of generation {} to fall back on", latest->generation)
                  : "no checkpoint to fall back on";
  }

  void check_stop(const std::optional<std::string>& fault) const {
    world_.agree([&] {
      if (!fault) return;
      throw Failure("{}. The run stopped at generation {} ({}), with {}", *fault, record_.generation,
                    *record_.stopped_by, fallback());
    });
  }

  void update_record() {
    record_.problem.steps = done_;
    record_.steps_left = steps_ - done_;
    record_.generation = record_.start_generation + done_;
    record_.step_seconds = simulation_.step_seconds();
    record_.total_seconds = world_.max(options_.started.seconds());
  }

  Simulation& simulation_;
  const World& world_;
  const RunOptions& options_;
  const OutputRequest& outputs_;
  Checkpointer* checkpointer_;
  Reporter& reporter_;
  Record& record_;
  std::vector<std::string>& errors_;

  Index steps_;
  Index done_ = 0;
  StatsColumns columns_;
  std::optional<StatsFile> stats_;
  Observer observer_;
  Frames frames_;
  SpaceTime space_time_;
};

}  // namespace

void step(Simulation& simulation, const RunOptions& options, Checkpointer* checkpointer, Reporter& reporter,
          Record& record, std::vector<std::string>& errors) {
  Stepping(simulation, options, checkpointer, reporter, record, errors).run();
}

}  // namespace halocell
