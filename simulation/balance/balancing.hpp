// Times the devices as a run goes, and moves its cuts when a Balancer says so.
#pragma once

#include "simulation/balance/balancer.hpp"
#include "simulation/devices.hpp"
#include "simulation/observers/observer.hpp"

namespace halocell::simulation {

/// Collective. Whether the devices work side by side. Those that take turns on a core or a GPU gain nothing by a move.
bool can_balance(const Record& record, const DeviceRequest& request, const comm::World& world);

class Balancing : public RunObserver {
 public:
  explicit Balancing(Run& run);

  void begin(bool resumed) override;
  Index next_look(Index step) const override { return std::max(next_, step + 1); }
  bool is_due(Index step) override { return step >= next_; }
  void look(Index step) override;
  /// It only counts the rounds.
  bool wants_pause() override;
  void leave_engine() override { start_.reset(); }

 protected:
  Balancing(Run& run, Balancer balancer);
  /// Collective. The stepping since start_stretch(), or nothing if that is too short to tell from.
  virtual std::optional<Stretch> measure(Index generations, double seconds);

 private:
  /// What a block's timer has sampled so far, and its work at present.
  struct Reading {
    double busy_seconds = 0;
    Index rounds = 0;
    double work = 0;
  };
  struct Start {
    Index step = 0;
    double seconds = 0;
    std::vector<Reading> blocks;
  };

  std::vector<Reading> read_blocks();
  void start_stretch();
  /// At the pace so far, after whole rounds.
  void look_after(double seconds);
  void weigh_move();
  Outlook outlook();
  double estimate_move_seconds();
  /// Throws InputError on all ranks if the layers could not come through a move as they are.
  void check_layers();
  void move(const CutMove& move);
  void tell(const CutMove& move, double seconds);

  Balancer balancer_;
  /// When the layers' files were last written, as the run found them.
  std::vector<std::filesystem::file_time_type> layer_times_;
  /// Nothing while the engine is one that it has not looked at.
  std::optional<Start> start_;
  Index rounds_ = 0;
  Index next_ = kMaxGenerations;
  /// Of the stepping that it has last timed.
  Index generations_ = 0;
  double seconds_ = 0;
  std::optional<double> move_seconds_;
  std::optional<Index> told_slow_;
};

}  // namespace halocell::simulation
