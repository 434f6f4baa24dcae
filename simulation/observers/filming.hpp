// Gathers a run's frames on a reel, and makes its films of them at the end.
#pragma once

#include "simulation/observers/observer.hpp"
#include "simulation/outputs/films.hpp"

namespace halocell::simulation {

class Filming final : public RunObserver {
 public:
  /// The run must have a film.
  explicit Filming(Run& run);

  /// If the earlier frames are missing, the film starts here, with a warning. Throws InputError if they show something
  /// else.
  void resume(const io::CheckpointHeader& header) override;
  void begin(bool resumed) override;
  /// If a frame cannot be kept, there is no film.
  void look(Index step) override;
  void save(io::ObserverStates& states) override;
  void finish() override;

 private:
  io::ReelFrame take_frame() const;
  /// All that decides what a frame holds.
  std::string subject() const;
  /// For the first rank. Tells whether the reel has the frames that a checkpoint's `state` speaks of.
  bool reopen(const std::string& state);
  /// Runs `work` on the first rank, unless the film has failed. It fails with an InputError.
  void with_reel(const std::function<void()>& work);
  /// The step at which the replica that is shown, or the run, has ended.
  Index last_step() const;
  void play(const io::ReelFrame& present, const FrameSink& show);

  const Outputs& request_;
  Index spacing_;
  /// Only the first rank has one.
  std::optional<io::Reel> reel_;
  bool has_failed_ = false;
  bool has_start_ = true;
};

}  // namespace halocell::simulation
