// The part of Run that keeps an unbounded pattern on a grid of about its own size.
#include "base/text.hpp"
#include "plan/plane.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/observers/checkpointing.hpp"
#include "simulation/planning.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

/// Each is tried where memory lacks for the one before.
constexpr std::array<Index, 3> kThrifts{1, 4, 16};

/// Its grid, widened so that it starts at whole runs from `corner`, and has whole runs.
Box in_whole_runs(const GridFit& fit, const Point& corner) {
  Box box = fit.grid();
  if (!fit.problem.is_endless(kX)) return box;
  box.low[kX] = corner[kX] + round_down(box.low[kX] - corner[kX], engine::Move::kGrain);
  box.high[kX] = corner[kX] + round_up(box.high[kX] - corner[kX], engine::Move::kGrain);
  return box;
}

double cells_of(const Box& box) { return real(box.extent(kX)) * real(box.extent(kY)) * real(box.extent(kZ)); }

bool is_far_larger(const Box& grid, const Box& wanted) { return cells_of(grid) > 4 * cells_of(wanted); }

}  // namespace

GridFit Run::fit_around(const Box& live) {
  plane_.left = record_.problem;
  plane_.left.steps = steps_ - (engine_ ? step() : record_.steps_before);
  options_.layout.blocks = record_.placement.devices();
  return {plane_.left, options_.layout, devices_.front()->description().kind, live, plane_.live};
}

// One kernel serves all the grids up to the forecast's, and a job has that one in its cache.
Layout Run::layout_on_plane(const Problem& problem) {
  constexpr double kOutgrownConfig = 8;
  if (const double cells = cells_of(problem.grid()); cells > kOutgrownConfig * plane_.config_cells) {
    plane_.config_cells = cells;
    return chosen_layout(problem);
  }
  Layout layout = options_.layout;
  layout.config = record_.config;
  layout.as_fields = record_.kernel == "fields";
  return layout;
}

void Run::make_engine_around(const Box& live) {
  engine_.reset();
  plane_ = {};
  GridFit fit = fit_around(live);
  const Box fastest = live.grown(fastest_growth(is_endless() ? setup_.problem : plane_.left));
  const Problem largest = on_plane(record_.problem, fastest.hull(fit.grid()));
  plane_.largest.emplace(make_plan(largest, chosen_layout(largest), devices_, world_));
  plane_.config_cells = cells_of(largest.grid());
  plane_.live = live;
  record_.config = plane_.largest->config();
  record_.kernel = plane_.largest->kernel().name();
  for (const Index thrift : kThrifts) {
    fit.thrift = thrift;
    plane_.fewest_steps = fit.fewest_steps();
    // A run of few steps has room for all of them.
    const bool follows = is_endless() || !fit.grid().contains(fastest);
    record_.following = follows ? std::optional(Following{}) : std::nullopt;
    const Problem problem = on_plane(record_.problem, in_whole_runs(fit, fit.grid().low));
    const Plan plan = follows ? make_plan(problem, layout_on_plane(problem), devices_, world_) : *plane_.largest;
    if (thrift != kThrifts.back() && lack_of_memory(bytes_of_blocks(plan, world_), 0, devices_, world_)) continue;
    check_memory(plan, devices_, world_, connection_.kind);
    return replace_engine(plan, kernels_for(plan));
  }
}

Record Run::as_forecast() const {
  Record record = record_;
  if (!record_.following) return record;
  record.problem = plane_.largest->problem();
  record.split = plane_.largest->partition().split();
  record.halo_depth = plane_.largest->halo_depth();
  record.overlap = plane_.largest->overlap();
  return record;
}

void Run::shift_to(const Problem& problem) {
  constexpr Index kFewCells = Index{1} << 20;
  const LiveBox live = engine().live_box().value();
  const engine::Move move{live.box, record_.problem.plane->corner - problem.plane->corner};
  const Plan& plan = engine().plan();
  const engine::Handover handover(
      engine(), plan, move, live.box.cells() < kFewCells ? engine::Handover::Place::kHost : place_for(move, plan));
  for (const Box& owned : engine().owned_boxes()) {
    for_each_band(live.box.intersection(owned), problem.format(), [&](const Box& band) {
      Tile empty(band, problem.format());
      empty.swap_with_zero(live.plane.background);
      engine().write(empty);
    });
  }
  engine().take_parameters(problem);
  record_.problem.plane = problem.plane;
  handover.give(engine());
  handover.tell_what_is_restless(engine());
}

void Run::follow(GridFit fit) {
  const Box present = box_on_plane(record_.problem);
  const Following before{0, cells_of(present) * real(record_.generation - record_.start_generation)};
  for (const Index thrift : kThrifts) {
    fit.thrift = thrift;
    const Box wanted = in_whole_runs(fit, present.low);
    const Box shifted = present.shifted(wanted.low - present.low);
    try {
      if (shifted.contains(wanted) && !is_far_larger(present, wanted)) {
        shift_to(on_plane(record_.problem, shifted));
      } else {
        const Problem problem = on_plane(record_.problem, wanted);
        move_to(problem, layout_on_plane(problem));
      }
      break;
    } catch (const InputError&) {
      if (thrift == kThrifts.back() || !engine_) throw;
    }
  }
  plane_.live = fit.live;
  plane_.fewest_steps = fit.fewest_steps();
  if (!record_.following) record_.following = before;
  ++record_.following->moves;
  if (checkpointer_) checkpointer_->expect_size(record_.problem.size);
}

Index Run::make_room(Index generations) {
  if (!record_.problem.plane) return generations;
  const auto in_whole_rounds = [&](Index room) {
    const Index depth = engine().plan().halo_depth();
    return room >= generations ? generations : room < depth ? room : round_down(room, depth);
  };
  const Index sure = engine().room_left();
  if (sure >= std::min({generations, engine().plan().halo_depth(), plane_.fewest_steps})) return in_whole_rounds(sure);

  const Stopwatch looking;
  // All of this counts as stepping, but for any compiling.
  const double seconds_before = step_seconds() + record_.compile_seconds;
  std::optional<LiveBox> live;
  try {
    live = engine().live_box();
    const GridFit fit = fit_around(Box::of_size(live->box.size()).shifted(live->plane.corner));
    const Box present = box_on_plane(record_.problem);
    if (engine().room_left() < std::min(plane_.fewest_steps, plane_.left.steps) ||
        is_far_larger(present, in_whole_runs(fit, present.low))) {
      follow(fit);
      engine().live_box();
    }
  } catch (const InputError& refusal) {
    if (!engine_) throw;
    // It uses up the room that it has.
    plane_.fewest_steps = 1;
    if (!live) break_off(std::current_exception());
    if (live && engine().room_left() < 1) stop_outgrown(live->box.size(), refusal.what());
  }
  earlier_step_seconds_ =
      seconds_before + world_.max(looking.seconds()) - engine().step_seconds() - record_.compile_seconds;
  return in_whole_rounds(engine().room_left());
}

void Run::stop_outgrown(const Point& size, const std::string& cause) {
  std::string& message =
      outgrown_.emplace(fmt::format("the pattern has outgrown the memory at generation {}, where it spans {}: {}",
                                    record_.generation, format_extents(size, record_.problem.dimensions()), cause));
  try {
    if (checkpointing_ != nullptr) {
      checkpointing_->write_now();
      message += fmt::format(". With more memory, devices or nodes, --resume goes on from {}",
                             outputs().checkpoint.path.string());
    }
  } catch (const InputError& fault) {
    message += fmt::format(". No checkpoint could be written: {}", fault.what());
  }
  break_off_with(message);
}

void Run::break_off_with(const std::string& message) {
  try {
    world_.agree([&] { throw InputError("{}", message); });
  } catch (const InputError&) {
    break_off(std::current_exception());
  }
}

void Run::save_outgrown() {
  if (checkpointing_ != nullptr) return break_off_with(*outgrown_);
  namespace fs = std::filesystem;
  const fs::path folder = outputs().files.empty() ? "" : outputs().files.front().parent_path();
  fs::path path = folder / fmt::format("outgrown-{}.h5", record_.generation);
  std::error_code ignored;
  for (int number = 2; fs::exists(path, ignored); ++number)
    path = folder / fmt::format("outgrown-{}-{}.h5", record_.generation, number);
  path = world_.broadcast(path.string());
  try {
    identity_ = identity_of(setup_, world_);
    write_output(path, {}, engine(), header());
    break_off_with(fmt::format("{}. It is saved: with more memory, devices or nodes, go on with --input {} --steps {}",
                               *outgrown_, path.string(), record_.steps_left));
  } catch (const InputError& fault) {
    break_off_with(fmt::format("{}. It could not be saved: {}", *outgrown_, fault.what()));
  }
}

}  // namespace halocell::simulation
