#include "engine/block.hpp"

#include "engine/trace.hpp"
#include "kernels/common/arguments.hpp"
#include "plan/field_tile.hpp"
#include "plan/walls.hpp"

namespace halocell::engine {
namespace {

const char* name_of(Phase phase) {
  constexpr std::array kNames{"interior", "boundary", "packing"};
  return kNames[static_cast<std::size_t>(phase)];
}

}  // namespace

std::vector<kernel::WallTask> wall_tasks(const Plan& plan, const std::vector<Part>& parts, std::byte* buffer) {
  std::vector<kernel::WallTask> tasks;
  for (const auto& [store, box, mirrors, value] : wall_fills(plan, parts))
    tasks.push_back({kernels::view_of(store, buffer), kernels::cuboid_of(box), kernels::triple_of(mirrors), value});
  return tasks;
}

Block::Block(const Plan& plan, Index index, Device& device, kernels::Kernels kernels)
    : plan_(plan),
      layout_(plan.block(index)),
      device_(device),
      kernels_(std::move(kernels)),
      cells_{device.allocate(layout_.cell_buffer_bytes), device.allocate(layout_.cell_buffer_bytes)},
      layers_(device.allocate(layout_.layers.bytes)),
      send_buffer_(device.allocate(layout_.send_buffer_bytes)),
      receive_buffer_(device.allocate(layout_.receive_buffer_bytes)),
      stream_(device.make_stream(Device::Priority::kNormal)),
      access_(device, *stream_, *kernels_.tasks),
      timer_(device, *stream_) {
  for (const int side : {0, 1}) {
    copies_[side] = {upload(layout_.copy_in, side),
                     upload(layout_.pack, side),
                     upload(layout_.copy_out, side),
                     upload(layout_.unpack, side),
                     upload_walls({{layout_.owned, layout_.interior.store}}, layout_.seams, side),
                     upload_walls(layout_.shell, {}, side)};
  }
  if (kernels_.fields) kernels_.fields->set_layers(layout_.layers, layers_.get());
  if (!plan.problem().schedules.empty() && kernels_.stepper->parameter_table() != nullptr)
    schedule_.emplace(plan, *kernels_.stepper, device, *stream_);
}

void Block::capture_rounds() {
  for (const int front : {0, 1}) capture(rounds_[{plan_.halo_depth(), front}] = make_round(plan_.halo_depth(), front));
}

kernel::View Block::cells() const { return kernels::view_of(layout_.interior.store, cells_[front_].get()); }

void Block::check_faults() const {
  kernels_.stepper->check_faults();
  if (kernels_.fields) kernels_.fields->check_faults();
}

void Block::write_states(const Box& box, const Tile& states) {
  kernel::View view = cells();
  const int fitting = view.planes;
  access_.write(view, box, planes_from(states, 0, fitting));
  view.planes = states.patch().format().planes - fitting;
  if (view.planes <= 0) return;
  const Tile high = planes_from(states, fitting, view.planes);
  if (std::ranges::count(high.words(), 0) == std::ssize(high.words())) return;
  if (!high_states_) high_states_ = device_.allocate((8 - fitting) * view.plane_words * kWordBytes);
  view.words = reinterpret_cast<Word*>(high_states_.get());
  access_.write(view, box, high);
}

void Block::start_fields(const kernels::FieldStart& held) {
  fields()->start(*stream_, stored(owned()), held, reinterpret_cast<const Word*>(high_states_.get()));
  high_states_ = {};
}

std::byte* Block::layer_values(std::size_t layer) const {
  const Fields& layers = plan_.fields()->program().layers;
  const Index before = packed_cell_bytes({layers.begin(), layers.begin() + static_cast<Index>(layer)});
  return layers_.get() + before * layout_.layers.layer_cells;
}

void Block::write_layer(std::size_t layer, const Box& band, std::span<const std::byte> values) {
  const Index bytes = plan_.fields()->program().layers[layer].bytes();
  stream_->copy(layer_values(layer) + layer_box().index_of(band.low) * bytes, values.data(), values.size());
  stream_->synchronize();
}

void Block::set_generation(Index generation) {
  std::vector<Word> parameters;
  if (kernels_.fields && !plan_.problem().schedules.empty()) {
    parameters = kernels_.fields->parameter_words(plan_.problem().replicas_at(generation));
    stream_->copy(kernels_.fields->parameter_table(), parameters.data(), parameters.size() * sizeof(Word));
  }
  set_count(generation);
  stream_->synchronize();
}

void Block::set_count(Index generation) {
  count_ = generation;
  const auto set = [&](const Part& part) {
    stream_->copy(kernels::generation_of(part.store, cells_[front_].get()), &count_, sizeof count_);
  };
  set(layout_.interior);
  std::ranges::for_each(layout_.shell, set);
}

kernels::CopyBatch Block::upload(const std::vector<Copy>& copies, int side) {
  const std::array buffers{cells_[side].get(), send_buffer_.get(), receive_buffer_.get()};
  std::vector<kernel::CopyTask> tasks;
  tasks.reserve(copies.size());
  for (const Copy& copy : copies) {
    tasks.push_back(kernels::copy_task(kernels::view_of(copy.from, buffers[copy.from.buffer]),
                                       kernels::view_of(copy.to, buffers[copy.to.buffer]), copy.box, copy.shift));
  }
  return access_.upload(tasks);
}

kernels::WallBatch Block::upload_walls(const std::vector<Part>& parts, std::span<const SeamFill> seams, int side) {
  kernels::WallBatch batch;
  std::vector<kernel::WallTask> tasks = wall_tasks(plan_, parts, cells_[side].get());
  for (const auto& [from, piece] : seams) {
    const Point offset = piece.turn.offset;
    tasks.push_back(
        {.cells = kernels::view_of(layout_.interior.store, cells_[side].get()),
         .box = kernels::cuboid_of(piece.ghosts),
         .mirrors = {},
         .value = 0,
         .seam = kernels::view_of(from, (from.buffer == Store::kCells ? cells_[side] : receive_buffer_).get()),
         .per_x = kernels::triple_of(piece.turn(Point{1, 0, 0}) - offset),
         .per_y = kernels::triple_of(piece.turn(Point{0, 1, 0}) - offset),
         .offset = kernels::triple_of(offset)});
  }
  for (const kernel::WallTask& task : tasks) batch.most_items = std::max<Index>(batch.most_items, items_of(task));
  batch.count = std::ssize(tasks);
  batch.tasks = kernels::upload(device_, *stream_, tasks);
  return batch;
}

Block::Step Block::copy_step(const kernels::CopyBatch& batch) const {
  return {Phase::kPacking, [this, &batch] { kernels_.tasks->run(*stream_, batch); }};
}

void Block::queue_pass(const Pass& pass, std::byte* from, std::byte* to) const {
  if (schedule_ && pass.phase == 0)
    kernels_.tasks->run(*stream_, schedule_->task(kernels::generation_of(pass.sweeps.front().store, from)));
  kernels_.stepper->advance(*stream_, pass, from, to);
}

void Block::move_to_front(int front) {
  if (front != front_) stream_->copy(spare_buffer(), cells_[front_].get(), layout_.cell_buffer_bytes);
  front_ = front;
}

Block::Step Block::advance_step(Phase phase, std::vector<Pass> passes, int front) const {
  const auto walls = phase == Phase::kInterior ? &Copies::interior_walls : &Copies::shell_walls;
  return {phase, [this, front, walls, all = std::move(passes)] {
            int from = front;
            for (const Pass& pass : all) {
              if (&pass != all.data()) kernels_.tasks->run(*stream_, copies_[from].*walls);
              queue_pass(pass, cells_[from].get(), cells_[1 - from].get());
              from = 1 - from;
            }
          }};
}

Block::Round Block::make_round(Index generations, int front) const {
  std::vector<Pass> passes = plan_.passes({layout_.interior}, generations);
  Round round;
  round.front_after = static_cast<int>((front + passes.size()) % 2);
  const Copies& after = copies_[round.front_after];
  const Step interior = advance_step(Phase::kInterior, std::move(passes), front);
  if (layout_.shell.empty()) {
    round.steps[kBefore] = {interior, copy_step(after.pack)};
  } else {
    const Step boundary = advance_step(Phase::kBoundary, plan_.passes(layout_.shell, generations), front);
    round.steps[kBefore] = {copy_step(copies_[front].copy_in), boundary, copy_step(after.pack)};
    round.steps[kDuring] = {interior, copy_step(after.copy_out)};
  }
  round.steps[kAfter] = {copy_step(after.unpack)};
  if (after.interior_walls.count > 0)
    round.steps[kAfter].push_back(
        {Phase::kPacking, [this, &after] { kernels_.tasks->run(*stream_, after.interior_walls); }});
  return round;
}

void Block::capture(Round& round) const {
  for (int stage = 0; stage < kStages; ++stage) {
    if (round.steps[stage].size() < 2) continue;
    round.captured[stage] = stream_->capture([steps = round.steps[stage]] {
      for (const Step& step : steps) step.work();
    });
  }
}

void Block::loop_back() {
  std::vector<Copy> copies;
  for (const Copy& copy : layout_.unpack) {
    if (copy.from.buffer != Store::kReceiveBuffer) continue;
    Point inward{};
    for (int axis = 0; axis < kAxes; ++axis) {
      if (copy.box.low[axis] < owned().low[axis]) inward[axis] = owned().high[axis] - copy.box.high[axis];
      if (copy.box.high[axis] > owned().high[axis]) inward[axis] = owned().low[axis] - copy.box.low[axis];
    }
    const Point to_message = copy.shift + inward * -1;
    const Box box = copy.box.shifted(inward).intersection(owned()).shifted(to_message);
    copies.push_back({layout_.interior.store, copy.from, box, to_message * -1});
  }
  const kernels::CopyBatch batch = upload(copies, front_);
  kernels_.tasks->run(*stream_, batch);
  stream_->synchronize();
}

const Block::Round& Block::next_round(Index generations) {
  auto found = rounds_.find({generations, front_});
  if (found == rounds_.end())
    found = rounds_.emplace(std::pair(generations, front_), make_round(generations, front_)).first;
  return found->second;
}

void Block::queue_launches(Stage stage, Index generations) {
  const Round& round = next_round(generations);
  for (const Step& step : round.steps[stage]) step.work();
  if (stage == kAfter) front_ = round.front_after;
}

void Block::queue(Stage stage, Index generations, bool timed) {
  const Round& round = next_round(generations);
  if (round.captured[stage] && !timed) {
    const TraceRange range(stage == kBefore && !layout_.shell.empty() ? "boundary" : "interior");
    round.captured[stage]();
  } else {
    for (const Step& step : round.steps[stage]) {
      const TraceRange range(name_of(step.phase));
      if (timed) {
        timer_.time(step.phase, step.work);
      } else {
        step.work();
      }
    }
  }
  if (stage == kAfter) front_ = round.front_after;
}

}  // namespace halocell::engine
