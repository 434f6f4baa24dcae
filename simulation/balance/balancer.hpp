// Decides whether the cuts should move, and where to. It reads no clock and no device, so ranks that give it the same
// figures get the same answer.
#pragma once

#include "simulation/balance/cut_choice.hpp"

namespace halocell::simulation {

struct DeviceLoad {
  /// Without its waiting.
  double busy_seconds = 0;
  /// In a generation, as a WorkProfile counts it.
  double work = 0;
};

/// A stretch of stepping with the same cuts.
struct Stretch {
  Index generations = 0;
  double seconds = 0;
  std::vector<DeviceLoad> devices;
};

struct Outlook {
  /// In which a move can pay.
  double generations = 0;
  double move_seconds = 0;
  CutLimits limits = {};
};

struct CutMove {
  Cuts cuts;
  /// As in Balance.
  std::vector<double> slowness;
  /// The share of the stepping time that it should save. 0 where it takes back a move that did harm.
  double gain = 0;
};

class Balancer {
 public:
  static constexpr double kShortestStretchSeconds = 0.1;

  /// So many devices in a row take turns on the same processors.
  explicit Balancer(Index in_turn = 1) : in_turn_(in_turn) {}

  /// Tells whether there is cause to call decide(), which needs that.
  bool take(Stretch stretch);
  /// The caller makes the move that it gives, and then calls moved() or failed().
  std::optional<CutMove> decide(const Problem& problem, const WorkMap& map, const Outlook& outlook);
  void moved(const Partition& from, const CutMove& move, double seconds);
  /// The cuts have stayed, and it will be long before another try.
  void failed();
  /// The blocks are others now, through no move of its own.
  void forget();

  /// How long the next stretch should be.
  double stretch_seconds() const;

 private:
  /// A device's time for a generation is `fixed` and its slowness times `usual` times its work.
  struct Paces {
    double fixed = 0;
    double usual = 0;
    std::vector<double> slowness;
  };
  /// A move for a slow device, until it has shown what it gains.
  struct Trial {
    CutMove back;
    double seconds_per_work = 0;
  };

  static Paces paces_in(const Stretch& stretch);
  /// The latest that are enough, and last this long. None if there are not so many.
  std::span<const Stretch> latest(double seconds) const;
  double busiest(std::span<const double> seconds) const;
  bool is_uneven(const Stretch& stretch) const;
  /// Of the stepping time in any of the stretches, if the devices' work went from the one to the other.
  double least_gain(std::span<const Stretch> stretches, std::span<const double> from, std::span<const double> to) const;

  Index in_turn_;
  /// The latest ones that were all uneven, or all since a move that is on trial.
  std::vector<Stretch> stretches_;
  double uneven_seconds_ = 0;
  double seconds_since_move_ = 0;
  double stepping_seconds_ = 0;
  double moving_seconds_ = 0;
  /// How long a device must have been slow to be taken as slow.
  double patience_seconds_ = 1;
  double resting_until_seconds_ = 0;
  /// What the present cuts were chosen for. Empty for equal devices.
  std::vector<double> slowness_;
  std::optional<Trial> trial_;
};

}  // namespace halocell::simulation
