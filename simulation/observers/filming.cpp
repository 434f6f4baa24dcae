#include "simulation/observers/filming.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "simulation/checkpoint/stop_signals.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

Filming::Filming(Run& run) : RunObserver(run), request_(run.outputs()), spacing_(frame_spacing(request_, run.steps())) {
  trigger_ = Trigger::every(spacing_);
}

io::ReelFrame Filming::take_frame() const { return simulation::take_frame(request_, run_.engine(), run_.step()); }

std::string Filming::subject() const {
  return fmt::format("{}, window [{}], at most {} pixels", describe_sketches(request_, *run_.record().problem.rule),
                     fmt::join(request_.window, ","), request_.picture_size);
}

void Filming::with_reel(const std::function<void()>& work) {
  const comm::World& world = run_.world();
  has_failed_ = has_failed_ || !run_.write([&] { world.without_deadline([&] { world.on_root(work); }); });
}

bool Filming::reopen(const std::string& state) {
  const std::filesystem::path path = reel_path(request_);
  io::FileMark mark;
  try {
    const auto json = nlohmann::json::from_cbor(state);
    mark = {json.at("bytes"), json.at("crc")};
    if (io::mark_of(path, mark.bytes) != mark) return false;
    if (json.at("subject") != subject()) {
      throw InputError(
          "the frames in {} are of another --show, --palette, --background, --show-replica, --window or "
          "--picture-size: give those that the run began with, or remove that file to start the film here",
          path.string());
    }
    has_start_ = json.at("has_start");
    if (const Index earlier = json.at("spacing"); earlier > 0 && spacing_ % earlier != 0) {
      run_.reporter().warning(fmt::format(
          "the film's frames so far are {} generations apart, and from here on {}: --frames-every keeps its pace",
          earlier, spacing_));
    }
  } catch (const nlohmann::json::exception&) {
    return false;
  }
  reel_.emplace(path, mark);
  return true;
}

void Filming::resume(const io::CheckpointHeader& header) {
  const comm::World& world = run_.world();
  bool goes_on = false;
  world.without_deadline([&] { world.on_root([&] { goes_on = reopen(header.kept.film); }); });
  has_start_ = world.broadcast_value(has_start_);
  if (world.broadcast_value(goes_on)) return;
  has_start_ = run_.step() == 0;
  if (!has_start_) {
    run_.reporter().warning(fmt::format("{} does not hold this run's frames, so the film starts at generation {}",
                                        reel_path(request_).string(), header.generation));
  }
  begin(false);
  look(run_.step());
}

void Filming::begin(bool resumed) {
  if (resumed) return;
  run_.world().on_root([&] {
    reel_ = request_.checkpoint ? io::Reel(reel_path(request_), {}) : io::Reel::beside(films_of(request_).front());
  });
}

void Filming::look(Index /*step*/) {
  io::ReelFrame frame;
  has_failed_ = has_failed_ || !run_.write([&] { frame = take_frame(); });
  with_reel([&] { reel_->add(frame); });
}

void Filming::save(io::ObserverStates& states) {
  io::FileMark mark;
  with_reel([&] { mark = reel_->sync(); });
  if (has_failed_) return;
  mark = run_.world().broadcast_value(mark);
  nlohmann::json::to_cbor({{"subject", subject()},
                           {"spacing", spacing_},
                           {"has_start", has_start_},
                           {"bytes", mark.bytes},
                           {"crc", mark.crc}},
                          states.film);
}

Index Filming::last_step() const {
  const std::optional<Ending>& ending = run_.record().endings[request_.style.replica.value_or(0)];
  return ending ? ending->generation - run_.first_generation() : run_.step();
}

// The present frame is not on the reel unless it was due, so that a run that is lengthened keeps an even pace.
void Filming::play(const io::ReelFrame& present, const FrameSink& show) {
  const Index last = last_step();
  Index due = 0;
  bool has_ended = false;
  reel_->for_each([&](const io::ReelFrame& frame) {
    if (has_ended || frame.step < due) return;
    show(frame);
    due = round_up(frame.step + 1, spacing_);
    has_ended = frame.step >= last;
  });
  if (!has_ended) show(present);
}

void Filming::finish() {
  io::ReelFrame present;
  if ((run_.record().stopped_by && request_.checkpoint) || has_failed_ || !run_.write([&] { present = take_frame(); }))
    return;
  // Slurm signals ffmpeg too, and nothing is left to stop for.
  std::optional<HeldStopSignals> held;
  if (request_.checkpoint) held.emplace();
  for (const std::filesystem::path& path : films_of(request_)) {
    run_.write_on_root([&] {
      if (std::error_code error; !has_start_ && std::filesystem::is_regular_file(path, error)) {
        const std::filesystem::path old = set_aside(path);
        run_.reporter().warning(fmt::format("{} may have more frames, and is now {}", path.string(), old.string()));
      }
      write_film(path, request_, shown_by(request_, *run_.record().problem.rule).look,
                 [&](const FrameSink& show) { play(present, show); });
    });
  }
}

}  // namespace halocell::simulation
