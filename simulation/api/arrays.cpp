// Implements the public Arrays.
#include <fmt/ranges.h>
#include <halocell/arrays.hpp>

#include "device/gpus.hpp"
#include "simulation/api/array_views.hpp"
#include "simulation/api/simulation_state.hpp"
#include "simulation/setup/stages.hpp"
#include "simulation/window_values.hpp"

namespace halocell::api {
namespace {

using engine::StoredArray;

ArrayInfo info_of(const Rule& rule, const StoredArray& stored) {
  const Field& field = stored.field;
  ArrayInfo info{field.name, stored.is_layer ? ArrayInfo::Kind::kLayer : ArrayInfo::Kind::kField,
                 number_type(field.type)};
  if (field.length > 0) info.elements = {field.length};
  if (const auto range = simulation::allowed_range(rule, stored))
    info.range = {{static_cast<Index>(range->low), static_cast<Index>(range->high)}};
  return info;
}

ArrayInfo info_of(const FieldProgram::Table& table) {
  return {table.name, ArrayInfo::Kind::kTable, number_type(table.type), table.shape};
}

RuleArrays all_arrays(const Rule& rule) {
  RuleArrays all{rule.dimensions()};
  for (const StoredArray& stored : simulation::stored_arrays(rule)) all.arrays.push_back(info_of(rule, stored));
  for (const FieldProgram::Table& table : simulation::tables_of(rule)) all.arrays.push_back(info_of(table));
  return all;
}

std::optional<int> gpu_of(const engine::Block& block) {
  if (block.device().description().kind != DeviceKind::kCuda) return std::nullopt;
  static const std::vector<std::string> uuids = survey_gpus().uuids;
  return std::ranges::find(uuids, block.device().memory_id()) - uuids.begin();
}

}  // namespace

RuleArrays arrays_of(const Problem& problem) {
  return translating_errors(1, [&] {
    const Problem only_rule{problem.rule, problem.parameters, problem.rule_dirs, problem.size};
    const simulation::ProblemRequest request = request_of(only_rule, checked_flags(RunSpec{only_rule}));
    return all_arrays(*simulation::choose_rule(simulation::rule_before_input(request), request, {}));
  });
}

struct Arrays::State {
  enum Access { kRead, kWrite };

  Simulation::State& owner;
  /// By their ordinals, and the host as none.
  std::map<std::optional<int>, std::shared_ptr<engine::ArrayDevice>> devices;

  engine::Engine& engine() const { return owner.run->engine(); }
  const halocell::Problem& problem() const { return engine().plan().problem(); }

  /// For work that keeps no other rank waiting, so that the simulation outlives its errors.
  template <class Work>
  auto alone(const Work& work) const {
    const GpuGuard guard;
    return translating_errors(owner.world().size(), work);
  }

  const std::shared_ptr<engine::ArrayDevice>& device(std::optional<int> gpu) {
    if (const auto known = devices.find(gpu); known != devices.end()) return known->second;
    if (!gpu) return devices[gpu] = engine::ArrayDevice::host_beside(*engine().blocks().front());
    const GpuSurvey survey = survey_gpus();
    if (*gpu < 0 || *gpu >= std::ssize(survey.uuids)) {
      throw InputError(
          "there is no GPU {}: {}", *gpu,
          survey.uuids.empty() ? survey.why_none : "this process sees " + counted(std::ssize(survey.uuids), "GPU"));
    }
    // Its memory may be the last thing to go.
    const auto close = [](const engine::ArrayDevice* device) {
      const GpuGuard guard;
      delete device;
    };
    return devices[gpu] = {new engine::ArrayDevice(std::move(open_gpus({*gpu}, {}).front())), close};
  }

  /// `size` is the grid's. It reads a table there and then, and leaves no boxes.
  simulation::WindowValues window(Access access, const std::string& name, const ArrayView& view,
                                  const std::vector<Index>& corner, const Point& size) {
    if (access == kWrite) check_may_write(owner.run->setup(), name);
    if (const FieldProgram::Table* table = simulation::find_table(*problem().rule, name)) {
      read_table(*problem().rule, *table, view, corner);
      return {};
    }
    const StoredArray stored = simulation::stored_array(*problem().rule, name);
    simulation::AxesWindow axes = checked_window(name, simulation::shape_of(problem(), stored, size), view, corner);
    if (access == kRead) {
      check_own_type(stored.field, view.type);
      axes.type = stored.type();
    }
    engine::ArrayDevice& beside = *device(view.gpu);
    if (view.gpu) wait_for_foreign_stream(beside.device(), view.stream);
    const std::vector<engine::BoxValues> boxes = simulation::boxes_of(problem(), stored, axes);
    for (const engine::BoxValues& values : boxes) {
      if (access == kWrite) check_not_ended(owner.run->record(), stored, values.box);
    }
    return {stored, boxes, &beside};
  }

  simulation::WindowValues shared_window(Access access, const std::string& name, const ArrayView& view,
                                         const std::vector<Index>& corner) {
    const comm::World& world = owner.world();
    const Point size = owner.size();
    const std::string mine =
        fmt::format("{} {} in a window of shape ({}) from [{}] on", access == kRead ? "reads" : "writes", name,
                    fmt::join(view.shape, ", "), fmt::join(corner, ", "));
    const std::string first = world.broadcast(mine);
    simulation::WindowValues values;
    world.agree([&] {
      if (mine != first) throw InputError("it {}, but rank 0 {}. Each may use its own blocks instead", mine, first);
      values = window(access, name, view, corner, size);
    });
    return values;
  }

  /// Along the axes of a window.
  std::vector<Box> own_boxes() const {
    if (problem().plane && owner.world().size() > 1)
      throw InputError(
          "an unbounded pattern moves over the blocks of the ranks, so all must read and write it together");
    std::vector<Box> boxes = engine().owned_boxes();
    if (const std::optional<LiveBox> live = engine().live_box()) {
      for (Box& box : boxes) box = box.intersection(live->box).shifted(live->box.low * -1);
    }
    return boxes;
  }

  simulation::WindowValues own_window(Access access, const std::string& name, const ArrayView& view,
                                      const std::vector<Index>& corner) {
    const std::vector<Box> boxes = own_boxes();
    simulation::WindowValues values = window(access, name, view, corner, owner.size());
    if (access == kWrite && values.stored.is_layer && owner.world().size() > 1)
      throw InputError("other ranks hold a part of the layer {} too, so all must write it together", name);
    for (const engine::BoxValues& wanted : values.boxes) {
      if (std::ranges::none_of(boxes, [&](const Box& box) {
            return engine::part_owned(problem(), values.stored, box).contains(wanted.box);
          }))
        throw InputError("the window does not lie within one of the blocks of rank {}", owner.world().rank());
    }
    return values;
  }
};

Arrays::Arrays(Simulation& simulation) : state_(std::make_unique<State>(State{*simulation.state_})) {}
Arrays::Arrays(Arrays&& other) noexcept = default;
Arrays& Arrays::operator=(Arrays&& other) noexcept = default;
Arrays::~Arrays() = default;

RuleArrays Arrays::list() const { return all_arrays(*state_->problem().rule); }

ArrayInfo Arrays::info(const std::string& name) const {
  const Rule& rule = *state_->problem().rule;
  if (const FieldProgram::Table* table = simulation::find_table(rule, name)) return info_of(*table);
  return info_of(rule, simulation::stored_array(rule, name));
}

std::vector<Index> Arrays::shape(const std::string& name) const {
  const halocell::Problem& problem = state_->problem();
  if (const FieldProgram::Table* table = simulation::find_table(*problem.rule, name)) return table->shape;
  const StoredArray stored = simulation::stored_array(*problem.rule, name);
  return state_->owner.guarded([&] { return simulation::shape_of(problem, stored, state_->owner.size()); });
}

void Arrays::read(const std::string& name, const ArrayView& to, const std::vector<Index>& corner) {
  state_->owner.guarded(
      [&] { simulation::read_window(state_->engine(), state_->shared_window(State::kRead, name, to, corner)); });
}

void Arrays::write(const std::string& name, const ArrayView& from, const std::vector<Index>& corner) {
  state_->owner.guarded(
      [&] { simulation::write_window(state_->engine(), state_->shared_window(State::kWrite, name, from, corner)); });
}

std::vector<OwnBlock> Arrays::own_blocks() const {
  return state_->alone([&] {
    const halocell::Problem& problem = state_->problem();
    const std::vector<Box> boxes = state_->own_boxes();
    std::vector<OwnBlock> blocks;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      if (boxes[i].empty()) continue;
      blocks.push_back(
          {simulation::index_of(problem, {}, boxes[i].low, 0), simulation::shape_of(problem, {}, boxes[i].size())});
      blocks.back().gpu = gpu_of(*state_->engine().blocks()[i]);
    }
    return blocks;
  });
}

void Arrays::read_own(const std::string& name, const ArrayView& to, const std::vector<Index>& corner) {
  state_->alone(
      [&] { simulation::read_own_window(state_->engine(), state_->own_window(State::kRead, name, to, corner)); });
}

void Arrays::write_own(const std::string& name, const ArrayView& from, const std::vector<Index>& corner) {
  state_->alone(
      [&] { simulation::write_own_window(state_->engine(), state_->own_window(State::kWrite, name, from, corner)); });
}

std::optional<int> Arrays::first_gpu() const { return gpu_of(*state_->engine().blocks().front()); }

struct GpuBuffer::Memory {
  std::shared_ptr<engine::ArrayDevice> device;
  std::size_t bytes = 0;
  Buffer buffer;

  ~Memory() {
    const GpuGuard guard;
    buffer.reset();
  }
};

void* GpuBuffer::data() const { return memory_->buffer.get(); }

void GpuBuffer::copy_to_host(void* to) const {
  const GpuGuard guard;
  wait_for_foreign_stream(memory_->device->device(), nullptr);
  if (memory_->bytes > 0) memory_->device->copy(to, data(), memory_->bytes);
}

GpuBuffer Arrays::allocate(int gpu, std::size_t bytes) {
  return state_->alone([&] {
    const std::shared_ptr<engine::ArrayDevice>& device = state_->device(gpu);
    GpuBuffer buffer;
    buffer.memory_ = std::make_shared<GpuBuffer::Memory>();
    buffer.memory_->device = device;
    buffer.memory_->bytes = bytes;
    buffer.memory_->buffer = device->device().allocate(bytes);
    return buffer;
  });
}

}  // namespace halocell::api
