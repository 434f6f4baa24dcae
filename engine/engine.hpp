// Runs a finished plan on this rank's devices. One GPU, many GPUs and a cluster take the same path.
#pragma once

#include "compiler/ir/observable.hpp"
#include "engine/block.hpp"
#include "engine/field_sums.hpp"
#include "engine/held_cells.hpp"
#include "engine/multi_device_graph.hpp"
#include "engine/skipping.hpp"

namespace halocell::engine {

struct EngineOptions {
  TransportChoice transport;
  bool graphs = true;
  /// For a Rehearsal: the one device of a world of one takes this block of the plan, and exchanges nothing.
  std::optional<Index> alone = {};
  /// One that was made for `transport`. Without it, the engine makes its own.
  std::optional<comm::Connection> connection = {};
  Skips skips = Skips::kNever;
};

/// Every rank must make each call, unless it says otherwise. The cells start all 0.
class Engine {
 public:
  /// The host stays at most this many rounds ahead of a device, so that it notices a stall and can show progress.
  static constexpr std::size_t kRoundsAhead = 4;

  /// A block for each device, run by the kernels of the same index. The devices must outlive this.
  Engine(Plan plan, const Devices& devices, std::vector<kernels::Kernels> kernels, const comm::World& world,
         const EngineOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const Plan& plan() const { return plan_; }
  const comm::World& world() const { return world_; }
  const std::string& transport() const { return exchange_->name(); }
  /// Why it does without the graphs that it was asked for.
  const std::optional<std::string>& graph_failure() const { return graph_failure_; }

  /// These concern this rank alone. write() takes what it owns of a tile.
  std::vector<Box> owned_boxes() const;
  /// The number that the present generation goes by, which a random or C++ rule can see. It starts at 0.
  void set_generation(Index generation);
  /// As Plan::take_parameters(). Captured rounds stay valid, as kernels read those values from their devices.
  void take_parameters(const Problem& changed);
  /// Gives each block a C++ rule's layer, by bands. `values` fills one in reading order, and it may lie beyond the
  /// grid.
  void write_layer(std::size_t layer, const std::function<void(const Box& band, std::span<std::byte> values)>& values);
  /// Each replica takes its own seed in place of the soup's, and its own density if it has one.
  void seed(const Soup& soup);
  void write(const Tile& tile);
  /// Tells it that the caller has changed the cells of a box, through blocks().
  void note_written(const Box& box);
  void note_written_layer();
  /// For a rule of states.
  void fill(State state);
  /// For a C++ rule the tile holds the fields that are `given`, or if there are none, states. It goes to each of these
  /// offsets along z, which rise.
  void write_start(const Tile& tile, FieldSet given, std::span<const Index> offsets = std::array<Index, 1>{});
  /// Runs a C++ rule's start, from what a soup or write_start() has left.
  void start_fields(const kernels::FieldStart& held);
  /// A box of one of this rank's blocks, which may reach into its ghost margin.
  Tile read(std::size_t local_block, const Box& box);
  /// The same, into a tile of the problem's format.
  void read(std::size_t local_block, Tile& tile);

  /// Returns with the devices drained. `on_round` hears how many of the generations are known to be done.
  /// It ends early after a round for which `pause` holds, as it then must on every rank. Gives the generations done.
  /// Where a C++ rule fails, it throws InputError on that rank alone.
  Index advance(Index generations, const std::function<void(Index done)>& on_round = {},
                const std::function<bool()>& pause = {});
  /// Brings the ghost margins up to date `times` over, and drains the devices. advance() needs no such help.
  void exchange_halos(Index times = 1);

  /// Nothing unless the pattern is unbounded. If it is, the population, totals and histogram are of this box, as if
  /// that were the grid. Throws InputError if a C++ rule has filled the empty space.
  std::optional<LiveBox> live_box();
  /// The generations that an unbounded pattern can surely grow for on this grid. live_box() makes it exact.
  Index room_left() const;
  Index population();
  Totals totals();
  /// These two give one for each replica, as if it ran alone, or else one for the grid.
  std::vector<Totals> replica_totals();
  std::vector<Histogram> histogram(bool with_bonds);
  DensityMap density(const Box& window, Index longest_side, const StateWeights& weights = {});
  /// For a C++ rule: one of its program's quantities.
  ValueMap means(const Box& window, Index longest_side, int quantity);
  /// The same of each square's first cell, unrounded. For a rule of states, it is that cell's state.
  ValueMap samples(const Box& window, Index longest_side, int quantity);

  /// For work of the caller's own on this rank's blocks. It may look at their cells only within inspect().
  std::span<const std::unique_ptr<Block>> blocks() const { return blocks_; }
  void inspect(const std::function<void()>& work);

  /// These two concern this rank alone. The first keeps a copy of what it owns of a box, on the devices while they have
  /// room. The second gives all such boxes those cells again, as often as it is called.
  void hold(const Box& box);
  void put_back_held();

  /// What it has found out about where it can skip, for the same cells on another grid or in other blocks. Nothing if
  /// it does not skip.
  std::optional<Restless> restless() const { return skipping_ ? std::optional(skipping_->known()) : std::nullopt; }
  void assume(const Restless& restless) { skipping_.value().assume(restless); }

  /// The wall time in advance() on the slowest rank.
  double step_seconds() const;
  /// The updates of cells that it has left out, on all ranks.
  double skipped_updates() const;
  /// This concerns this rank alone. What a generation of one of its blocks computes at present.
  std::vector<BoxWork> work(std::size_t local_block) const;
  /// Of every device of every rank.
  std::vector<PhaseTimes> phase_times() const;

 private:
  friend class Rehearsal;

  void capture_graphs(bool joint);
  void write(const Tile& tile, const Box& box, bool holds_states = false);
  void note_started();
  /// Before a C++ rule's observables are worked out.
  void prepare_fields();
  /// For a round that starts at `first`, and as many of the generations that are `left` as fit.
  void fill_schedules(Index first, Index left);
  void run_round(Index generations, bool timed);
  /// The same, leaving out what is quiet.
  void run_watched_round(Index first, Index generations, Index left, bool timed);
  void queue_round(Index generations, bool timed);
  void queue_round(const Skipping::Rest& rest, bool timed);
  void end_round(bool joint);
  void wait_for_round(std::size_t slot);
  void drain();
  void check_faults() const;
  /// Whether the cells are plain bools in bit planes, which tiles and checksums have as whole words.
  bool is_held_in_bits() const { return !plan_.format().whole_words && plan_.problem().format().whole_words; }
  /// Takes in the last timed round if it is done, and tells whether another may be timed.
  bool collect_sample();
  /// Tells whether they were stale.
  bool refresh_ghosts();
  std::vector<Totals> all_totals(bool with_checksum, bool by_replica);
  std::vector<Histogram> histogram_of_states(bool with_bonds);
  /// Gives this rank's cells of a box, a band at a time.
  void for_each_own_tile(const Box& box, const TileSink& sink);
  /// After a round. No cell outside `changing` has changed, if there is such a box.
  void note_growth(Index generations, const std::optional<Box>& changing);
  State background();
  /// The hull, over all ranks, of the cells of `box` that differ from the background.
  Box differing_within(const Box& box, State background);
  Box narrowed(Box box, State background);

  Plan plan_;
  comm::World world_;
  /// Those of the blocks.
  std::vector<std::shared_ptr<kernels::Stepper>> steppers_;
  std::vector<std::unique_ptr<Block>> blocks_;
  /// For each block, the ends of its last few rounds. a multi-device graph ends on the first block alone.
  std::array<std::vector<std::unique_ptr<Event>>, kRoundsAhead> round_ends_;
  std::array<std::size_t, kRoundsAhead> recorded_ends_{};
  std::optional<comm::Exchange> exchange_;
  std::optional<MultiDeviceGraph> multi_device_graph_;
  std::optional<Skipping> skipping_;
  std::optional<FieldSums> field_sums_;
  std::vector<HeldCells> held_;
  std::optional<std::string> graph_failure_;

  /// For an unbounded pattern: a box that holds all that this rank knows to differ from the background, and the answer
  /// of live_box() for as long as no cell changes.
  Box may_differ_;
  std::optional<LiveBox> live_;
  Index generation_ = 0;
  std::size_t rounds_ = 0;
  /// The last round was a multi-device graph.
  bool joined_ = false;
  bool ghosts_current_ = false;
  bool sample_pending_ = false;
  bool sample_has_transfer_ = false;
  std::optional<Stopwatch> since_sample_;
  double step_seconds_ = 0;
};

}  // namespace halocell::engine
