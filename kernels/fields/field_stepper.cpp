#include "kernels/fields/field_stepper.hpp"

#include <atomic>

#include "base/error.hpp"
#include "compiler/ir/chance.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/fields/config.hpp"
#include "kernels/fields/templates/field_values_task.hpp"

namespace halocell::kernels {
namespace {

std::vector<std::uint64_t> keys_of(const Problem& problem) {
  std::vector<std::uint64_t> keys(problem.replica_count());
  for (Index z = 0; z < problem.replica_count(); ++z) keys[z] = random_key(problem.replica(z).seed);
  return keys;
}

Index piece_cells(const kernel::FieldBox& box) {
  return std::min<Index>(box.column_cells, box.extent.x) * std::min<Index>(box.band_rows, box.extent.y);
}

}  // namespace

std::vector<std::string> field_entries(const Plan& plan) {
  std::vector<std::string> entries(plan.fields()->program().phases.size());
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = fmt::format("field_phase_{}", i);
  entries.insert(entries.end(), {"field_start", "field_sum", "field_draw", "field_values"});
  return entries;
}

KernelConfig field_config(const Plan& plan) {
  return plan.storage().bit_planes == 0 ? plan.config() : unfused_field_config(plan.device(), plan.fields()->program());
}

FieldStepper::FieldStepper(const Plan& plan, Device& device, std::unique_ptr<EntryPoints> module)
    : problem_(plan.problem()),
      config_(field_config(plan)),
      device_(device),
      module_(std::move(module)),
      entries_(field_entries(plan)),
      stages_(plan.fields()->program().stages()),
      parameters_(upload(device, parameter_words(problem_.replicas_at(0)))),
      keys_(upload(device, keys_of(problem_))),
      watch_(device),
      grid_{size_of(problem_), reinterpret_cast<const double*>(parameters_.get()),
            reinterpret_cast<const kernel::u64*>(keys_.get()), watch_.slot()} {}

std::vector<Word> FieldStepper::parameter_words(const std::vector<Replica>& replicas) const {
  std::vector<Word> words;
  for (const Replica& replica : replicas) append_words(parameter_values(*replica.rule), words);
  return words;
}

void FieldStepper::set_layers(const LayerStore& store, const std::byte* values) {
  grid_.layers = {reinterpret_cast<const unsigned char*>(values), store.layer_cells, store.box.extent(kX),
                  store.box.extent(kX) * store.box.extent(kY), triple_of(store.box.low)};
}

kernel::FieldBox FieldStepper::box_of(const Sweep& sweep, std::byte* from, std::byte* to) const {
  const Patch& patch = sweep.store.patch;
  const Tiling& tiling = sweep.tiling;
  const CellFormat& format = patch.format();
  const Index place = patch.box().index_of(sweep.region.low);
  const Index first_cell = format.is_narrow() ? place : format.whole_words ? 0 : place % format.run_cells();
  const Index corner = sweep.store.offset_bytes + (place - first_cell) / format.word_cells() * kWordBytes;
  return {.from = reinterpret_cast<const Word*>(from + corner),
          .to = reinterpret_cast<Word*>(to + corner),
          .row_cells = patch.box().extent(kX),
          .slice_cells = patch.slice_words() * format.word_cells(),
          .plane_words = patch.plane_words(),
          .corner = triple_of(sweep.region.low),
          .extent = triple_of(sweep.region.size()),
          .generation = generation_of(sweep.store, from),
          .next_generation = generation_of(sweep.store, to),
          .columns = tiling.columns,
          .bands = tiling.bands,
          .column_cells = static_cast<int>(field_column_cells(config_, device_.description().kind, format)),
          .band_rows = static_cast<int>(tiling.band_rows),
          .skipped = static_cast<int>(sweep.region.low[kX] - tiling.cover.low[kX]),
          .first_cell = first_cell,
          .first_slice = patch.box().low[kZ]};
}

kernel::FieldBox FieldStepper::box_of(const StoredCells& cells, bool stores) const {
  constexpr int kRows = 8;  // Enough to share the work of finding a piece.
  const KernelConfig config{.unroll = kRows, .block_size = config_.block_size};
  const CellFormat format =
      stores && !cells.store.patch.format().whole_words ? cells.store.patch.format() : CellFormat::of_words(1);
  kernel::FieldBox box = box_of({cells.store, cells.box, tile_fields(cells.box, config, device_.description(), format)},
                                cells.buffer, cells.buffer);
  box.column_cells = static_cast<int>(field_column_cells(config, device_.description().kind, format));
  return box;
}

void FieldStepper::advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) {
  kernel::FieldPass task{grid_};
  Index pieces = 0;
  for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
    task.boxes[i] = box_of(pass.sweeps[i], from, to);
    task.boxes[i].colour = stages_[pass.phase].colour;
    task.boxes[i].ends_generation = pass.phase + 1 == std::ssize(stages_);
    pieces = std::max(pieces, pass.sweeps[i].tiling.pieces());
  }
  module_->launch(stream,
                  pass.generations > 1 ? fused_field_entry(pass.generations) : entries_[stages_[pass.phase].phase],
                  &task, std::ssize(pass.sweeps), pieces, piece_cells(task.boxes[0]));
}

void FieldStepper::check_faults() const {
  if (watch_.fault() == nullptr) return;
  const kernel::Fault& fault = *watch_.fault();
  const std::string rule = as_field_rule(*problem_.rule)->place_of(fault.line);
  if (fault.kind == kernel::Fault::kBadIndex) {
    throw InputError("{}: the index {} is outside an array of {}", rule, fault.index, fault.length);
  }
  if (fault.kind == kernel::Fault::kDivisionByZero) throw InputError("{}: a whole number is divided by 0", rule);
  const std::string place =
      place_of(fault, problem_) +
      (fault.line == kernel::kInStart
           ? ", in the start, where a field is 0 unless a soup, a file, START or FROM_STATE sets it"
           : "");
  const char* message = static_cast<const char*>(fault.message);
  if (fault.kind == kernel::Fault::kFailed) throw InputError("{}: {}. That was {}", rule, message, place);
  throw InputError(
      "{}: the field {} is NaN or infinite {}. The rule may be unstable with these parameters or this start", rule,
      message, place);
}

void FieldStepper::start(Stream& stream, const StoredCells& cells, const FieldStart& held, const Word* high_states) {
  kernel::StartTask task{grid_, box_of(cells, true), held.has_states, high_states, held.kept_fields};
  if (high_states != nullptr) task.high_states += task.box.from - view_of(cells.store, cells.buffer).words;
  task.box.generation = nullptr;
  module_->launch(stream, "field_start", &task, 1, task.box.slice_pieces() * task.box.extent.z, piece_cells(task.box));
  stream.synchronize();
}

void FieldStepper::start_sums(Stream& stream, const StoredCells& cells, std::span<const kernel::ExactSum> sums) {
  const DeviceDescription& device = device_.description();
  const Index parts = problem_.replicas ? cells.box.extent(kZ) / problem_.replica_depth() : 1;
  kernel::SumTask task{grid_, box_of(cells, false), cells.box.extent(kZ) / parts};
  // Each warp or item ends in atomics, so there are no more than keep the device busy.
  const Index most_items = Index{device.processors} * (device.kind == DeviceKind::kCuda ? 2048 : 4);
  const Index pieces = task.box.slice_pieces() * task.part_slices;
  task.items = std::min(pieces, ceil_div(most_items, parts));
  task.sums = reinterpret_cast<kernel::ExactSum*>(scratch_.reserve(sums.size_bytes()));
  stream.copy(task.sums, sums.data(), sums.size_bytes());
  module_->launch(stream, "field_sum", &task, parts, task.items, piece_cells(task.box) * ceil_div(pieces, task.items));
}

void FieldStepper::finish_sums(Stream& stream, std::span<kernel::ExactSum> sums) {
  stream.copy(sums.data(), scratch_.get(), sums.size_bytes());
  stream.synchronize();
}

std::vector<std::uint64_t> FieldStepper::draw(Stream& stream, const StoredCells& cells, const DensityMap& map,
                                              int quantity, int scale) {
  const Box pixels = map.pixels_of(cells.box);
  const Index count = pixels.cells();
  if (count == 0) return {};
  std::vector<std::uint64_t> results(count);
  const std::size_t bytes = std::span(results).size_bytes();
  const kernel::DrawTask task{grid_,
                              box_of(cells, false),
                              map.window.low[kX],
                              map.window.low[kY],
                              map.scale,
                              rectangle_of(pixels),
                              quantity,
                              scale,
                              reinterpret_cast<kernel::u64*>(scratch_.reserve(bytes))};
  module_->launch(stream, "field_draw", &task, 1, count, ceil_div(cells.box.cells(), count));
  stream.copy(results.data(), task.results, bytes);
  stream.synchronize();
  return results;
}

void FieldStepper::evaluate(Stream& stream, const StoredCells& cells, int quantity, double* values) {
  const kernel::FieldValuesTask task{grid_, box_of(cells, false), quantity, values};
  module_->launch(stream, "field_values", &task, 1, task.box.slice_pieces() * task.box.extent.z, piece_cells(task.box));
}

}  // namespace halocell::kernels
