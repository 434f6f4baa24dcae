#include "engine/engine.hpp"

#include "engine/trace.hpp"
#include "plan/field_tile.hpp"

namespace halocell::engine {
namespace {

void seed_planes(Block& block, kernel::View cells, const Box& box, const Soup& soup, int planes) {
  for (int plane = 0; plane < planes; ++plane, cells.words += cells.plane_words) {
    block.access().seed(cells, box, soup.of_plane(plane));
  }
}

}  // namespace

Engine::Engine(Plan plan, const Devices& devices, std::vector<kernels::Kernels> kernels, const comm::World& world,
               const EngineOptions& options)
    : plan_(std::move(plan)), world_(world) {
  const bool joint =
      joins_rounds(plan_.device().kind, world.size(), std::ssize(devices), options.transport.kind, options.graphs);
  std::vector<comm::Endpoint> endpoints;
  world.agree([&] {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const Index index = options.alone.value_or(world.rank() * devices.size() + i);
      steppers_.push_back(kernels[i].stepper);
      blocks_.push_back(std::make_unique<Block>(plan_, index, *devices[i], std::move(kernels[i])));
      endpoints.push_back(blocks_.back()->endpoint());
      for (auto& ends : round_ends_) ends.push_back(devices[i]->make_event(Device::Timing::kUntimed));
    }
  });
  exchange_.emplace(endpoints,
                    options.connection ? *options.connection : comm::connect(options.transport, devices, world), world);
  if (options.graphs) capture_graphs(joint);
  if (plan_.fields() != nullptr) field_sums_.emplace(plan_.problem(), blocks_, world_);
  if (options.skips != Skips::kNever && !plan_.problem().has_seams())
    skipping_.emplace(plan_, blocks_, world_, options.skips);
}

void Engine::capture_graphs(bool joint) {
  try {
    world_.agree([&] {
      if (joint) return void(multi_device_graph_.emplace(blocks_, [&] { queue_round(plan_.halo_depth(), false); }));
      for (const auto& block : blocks_) block->capture_rounds();
    });
  } catch (const Failure& failure) {
    if (dynamic_cast<const comm::SharedByAllRanks*>(&failure) == nullptr) throw;
    graph_failure_ = failure.what();
    for (const auto& block : blocks_) block->set_front(0);
  }
}

std::vector<Box> Engine::owned_boxes() const {
  std::vector<Box> boxes(blocks_.size());
  std::ranges::transform(blocks_, boxes.begin(), &Block::owned);
  return boxes;
}

void Engine::set_generation(Index generation) {
  if (std::exchange(generation_, generation) != generation && skipping_) skipping_->wake(plan_.problem().grid());
  if (!plan_.counts_generations()) return;
  for (const auto& block : blocks_) block->set_generation(generation);
}

void Engine::take_parameters(const Problem& changed) {
  plan_.take_parameters(changed);
  if (skipping_) skipping_->take_other_rule();
  const std::vector<Replica> replicas = changed.replicas_at(generation_);
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Block& block = *blocks_[i];
    const auto fill_table = [&](const kernels::Stepper& stepper) {
      const std::vector<Word> words = stepper.parameter_words(replicas);
      if (!words.empty()) block.stream().copy(stepper.parameter_table(), words.data(), words.size() * sizeof(Word));
      block.stream().synchronize();
    };
    steppers_[i]->take_parameters(changed);
    fill_table(*steppers_[i]);
    if (block.fields() != nullptr && block.fields() != steppers_[i].get()) fill_table(*block.fields());
    if (std::optional<ScheduleRing>& ring = block.schedule()) ring->forget();
  }
}

void Engine::write_layer(std::size_t layer, const std::function<void(const Box&, std::span<std::byte>)>& values) {
  note_written_layer();
  std::vector<std::byte> bytes;
  for (const auto& block : blocks_) {
    for_each_band(block->layer_box(), CellFormat::of_words(8), [&](const Box& band) {
      bytes.resize(band.cells() * plan_.fields()->program().layers[layer].bytes());
      values(band, bytes);
      block->write_layer(layer, band, bytes);
    });
  }
}

void Engine::fill_schedules(Index first, Index left) {
  const std::optional<ScheduleRing>& ring = blocks_.front()->schedule();
  if (!ring || ring->holds(first, std::min(left, plan_.halo_depth()))) return;
  drain();
  for (const auto& block : blocks_) block->schedule()->fill(first, left);
}

void Engine::seed(const Soup& soup) {
  const Problem& problem = plan_.problem();
  for (const auto& block : blocks_) {
    Box box = block->owned();
    if (!problem.replicas) {
      seed_planes(*block, block->cells(), box, soup, problem.rule->soup_planes());
      continue;
    }
    // Each replica is a grid of its own, from z = 0 on.
    box.low[kZ] = 0;
    box.high[kZ] = problem.replica_depth();
    for (Index z = block->owned().low[kZ]; z < block->owned().high[kZ]; z += box.high[kZ]) {
      const Replica replica = problem.replica(problem.replica_at(z));
      kernel::View cells = block->cells().slice(z);
      cells.first_slice = 0;
      seed_planes(*block, cells, box, {replica.soup.value_or(soup.density), replica.seed}, problem.rule->soup_planes());
    }
  }
  note_started();
}

void Engine::note_written_layer() {
  if (skipping_) skipping_->take_other_layer();
}

void Engine::note_started() {
  if (skipping_) skipping_->wake(plan_.problem().grid());
  ghosts_current_ = false;
}

void Engine::write(const Tile& tile, const Box& box, bool holds_states) {
  for (const auto& block : blocks_) {
    const Box part = box.intersection(block->owned());
    if (!part.empty())
      holds_states ? block->write_states(part, tile) : block->access().write(block->cells(), part, tile);
  }
  note_written(box);
}

void Engine::note_written(const Box& box) {
  if (skipping_) skipping_->wake(box);
  may_differ_ = may_differ_.hull(box);
  live_.reset();
  ghosts_current_ = false;
}

void Engine::write(const Tile& tile) { write_start(tile, ~FieldSet{0}); }

void Engine::fill(State state) {
  for (const Box& owned : owned_boxes()) {
    for_each_band(owned, [&](const Box& band) {
      Tile tile(band, plan_.problem().format());
      tile.swap_with_zero(state);
      write(tile);
    });
  }
}

void Engine::write_start(const Tile& tile, FieldSet given, std::span<const Index> offsets) {
  const bool in_words = plan_.format().whole_words;
  const bool has_states = plan_.fields() != nullptr && given == 0;
  std::optional<Tile> converted;
  if (has_states && in_words) converted = states_as_words(tile);
  if (!has_states && tile.patch().format().whole_words != in_words)
    converted = in_other_format(tile, plan_.fields()->fields(), given);
  const Tile& cells = converted ? *converted : tile;
  // A tile of one slice can stand for many that follow each other.
  if (tile.box().extent(kZ) == 1 && offsets.back() - offsets.front() < std::ssize(offsets)) {
    const Box box = tile.box().shifted({0, 0, offsets.front()}).hull(tile.box().shifted({0, 0, offsets.back()}));
    return write(cells, box, has_states && !in_words);
  }
  for (const Index z : offsets) {
    const Box box = tile.box().shifted({0, 0, z});
    z == 0 ? write(cells, box, has_states && !in_words) : write(cells.shifted({0, 0, z}), box, has_states && !in_words);
  }
}

void Engine::start_fields(const kernels::FieldStart& held) {
  for (const auto& block : blocks_) block->start_fields(held);
  note_started();
  check_faults();
}

void Engine::check_faults() const {
  if (!field_sums_) return;
  for (const auto& block : blocks_) block->check_faults();
}

void Engine::prepare_fields() {
  refresh_ghosts();
  // Not every kernel of gates keeps count.
  if (plan_.storage().bit_planes > 0 || !plan_.problem().schedules.empty()) set_generation(generation_);
}

Tile Engine::read(std::size_t local_block, const Box& box) {
  Block& block = *blocks_[local_block];
  Tile tile = block.access().read(block.cells(), box);
  return is_held_in_bits() ? in_other_format(tile, plan_.fields()->fields()) : std::move(tile);
}

void Engine::read(std::size_t local_block, Tile& tile) {
  if (is_held_in_bits()) {
    tile = read(local_block, tile.box());
  } else {
    blocks_[local_block]->access().read(blocks_[local_block]->cells(), tile);
  }
}

void Engine::wait_for_round(std::size_t slot) {
  const TraceRange range("waiting");
  slot %= kRoundsAhead;
  for (std::size_t i = 0; i < recorded_ends_[slot]; ++i) exchange_->wait(*round_ends_[slot][i]);
}

void Engine::drain() { wait_for_round(rounds_ + kRoundsAhead - 1); }

void Engine::queue_round(Index generations, bool timed) {
  queue_round({std::vector(blocks_.size(), std::optional(generations))}, timed);
}

void Engine::queue_round(const Skipping::Rest& rest, bool timed) {
  const auto queue = [&](Block::Stage stage) {
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      if (const std::optional<Index>& generations = rest.generations[i]) blocks_[i]->queue(stage, *generations, timed);
    }
  };
  queue(Block::kBefore);
  {
    const TraceRange range("transfer");
    exchange_->start(timed, rest.is_unchanged);
  }
  queue(Block::kDuring);
  {
    const TraceRange range("waiting");
    exchange_->finish();
  }
  queue(Block::kAfter);
}

void Engine::run_round(Index generations, bool timed) {
  wait_for_round(rounds_);
  const bool joint = multi_device_graph_ && !timed && generations == plan_.halo_depth();
  if (joint) {
    for (const auto& block : blocks_) block->move_to_front(blocks_.front()->front());
    multi_device_graph_->queue(!joined_);
  } else {
    if (joined_) multi_device_graph_->scatter();
    queue_round(generations, timed);
  }
  note_growth(generations, std::nullopt);
  end_round(joint);
}

void Engine::run_watched_round(Index first, Index generations, Index left, bool timed) {
  drain();
  if (joined_) multi_device_graph_->scatter();
  const Skipping::Rest rest = skipping_->step(first, generations, left, timed);
  sample_has_transfer_ = sample_has_transfer_ && (rest.has_work() || !timed);
  if (rest.has_work()) queue_round(rest, timed);
  note_growth(generations, rest.changing);
  end_round(false);
}

void Engine::end_round(bool joint) {
  joined_ = joint;
  const std::size_t slot = rounds_++ % kRoundsAhead;
  recorded_ends_[slot] = joint ? 1 : blocks_.size();
  for (std::size_t i = 0; i < recorded_ends_[slot]; ++i) blocks_[i]->stream().record(*round_ends_[slot][i]);
}

bool Engine::collect_sample() {
  if (!sample_pending_) return true;
  if (!std::ranges::all_of(blocks_, [](const auto& block) { return block->timer().done(); })) return false;
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    blocks_[i]->timer().collect(sample_has_transfer_ ? exchange_->transfer_seconds(i) : 0);
  sample_pending_ = false;
  return true;
}

void Engine::exchange_halos(Index times) {
  for (Index i = 0; i < times; ++i) run_round(0, false);
  drain();
  ghosts_current_ = true;
}

bool Engine::refresh_ghosts() {
  const bool stale = world_.any(!ghosts_current_);  // Any rank may have written cells.
  if (stale) exchange_halos();
  return stale;
}

Index Engine::advance(Index generations, const std::function<void(Index)>& on_round,
                      const std::function<bool()>& pause) {
  if (generations == 0) return 0;
  // Asking also lines the ranks up before the clock starts.
  if (refresh_ghosts()) world_.barrier();
  const Index depth = plan_.halo_depth();
  const bool is_gpu = plan_.device().kind == DeviceKind::kCuda;
  // A timed round is no graph. Its launches take some microseconds each, which this keeps under 1% of the run.
  const double passes = is_gpu ? real(depth) / plan_.config().fused_steps : 0;
  // CPU ranks time every round: samples would miss the stretches in which one is kept off its core.
  const double sample_every_seconds =
      !is_gpu && world_.size() > 1 ? 0 : (0.01 + 0.002 * passes) * real(std::ssize(blocks_));
  const Index lag = is_gpu ? depth * Index{kRoundsAhead} : 0;
  if (skipping_) skipping_->begin(generations);
  const Stopwatch stepping;
  Index queued = 0;
  while (queued < generations) {
    // In the first round the devices wait for the host, which is ahead of them after that.
    const bool typical = queued > 0 || generations < 2 * depth;
    const bool timed =
        typical && (!since_sample_ || since_sample_->seconds() >= sample_every_seconds) && collect_sample();
    if (timed) {
      since_sample_.emplace();
      sample_pending_ = sample_has_transfer_ = true;
    }
    const Index left = generations - queued;
    const bool is_watched = skipping_ && skipping_->is_due(generation_ + queued);
    const Index length = is_watched ? skipping_->length_of_round(left) : std::min(depth, left);
    fill_schedules(generation_ + queued, left);
    is_watched ? run_watched_round(generation_ + queued, length, left, timed) : run_round(length, timed);
    queued += length;
    check_faults();
    if (on_round) on_round(std::max<Index>(queued - lag, 0));
    if (pause && pause()) break;
  }
  drain();
  step_seconds_ += stepping.seconds();
  generation_ += queued;
  check_faults();
  collect_sample();
  live_.reset();
  return queued;
}

double Engine::step_seconds() const { return world_.max(step_seconds_); }

double Engine::skipped_updates() const {
  double sum = 0;
  for (const auto& each : world_.all_gather_values(std::vector{skipping_ ? skipping_->skipped_cells() : 0}))
    sum += each.front();
  return sum;
}

std::vector<BoxWork> Engine::work(std::size_t local_block) const {
  const Box& owned = blocks_[local_block]->owned();
  return skipping_ ? skipping_->work(local_block) : std::vector<BoxWork>{{owned, real(owned.cells())}};
}

std::vector<PhaseTimes> Engine::phase_times() const {
  std::vector<PhaseTimes> mine;
  mine.reserve(blocks_.size());
  for (const auto& block : blocks_) mine.push_back(block->timer().scaled_to(step_seconds_));
  std::vector<PhaseTimes> all;
  for (const auto& times : world_.all_gather_values(mine)) all.insert(all.end(), times.begin(), times.end());
  return all;
}

}  // namespace halocell::engine
