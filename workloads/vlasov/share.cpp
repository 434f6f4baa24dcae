#include "workloads/vlasov/share.hpp"

#include <bit>

namespace halocell::workloads::vlasov {
namespace {

constexpr std::array kShareColumns{&Particle::r, &Particle::w, &Particle::l, &Particle::n};

template <class Value>
Buffer room_for(Device& device, Index count) {
  return device.allocate(count * sizeof(Value));
}

/// As many chunks as the device works on at a time, or a multiple of that, so that none of it idles at the end.
Index chunk_size_for(Index particles, const Config& config, const DeviceDescription& device) {
  constexpr Index kSmallestHostChunk = 2048;
  const bool is_gpu = device.kind == DeviceKind::kCuda;
  const Index at_once = Index{device.processors} * (is_gpu ? config.teams.per_processor : 1);
  const Index chunks = at_once * std::max<Index>(ceil_div(particles, at_once * config.chunk_size), 1);
  return std::max(round_up(ceil_div(particles, chunks), kWarpLanes), is_gpu ? config.teams.size : kSmallestHostChunk);
}

}  // namespace

Share::Share(Device& device, Index number, Index devices, const Problem& problem)
    : device_(device),
      number_(number),
      problem_(problem),
      grid_(problem.grid()),
      range_(range_of(problem.particles, number, devices)),
      sums_(device.allocate(problem.sums_bytes())),
      outward_(room_for<scheme::Outward>(device, problem.cells + 1)),
      nodes_(room_for<scheme::Node>(device, problem.cells + 1)),
      table_(room_for<double>(device, scheme::kTableColumns * (problem.cells + 1))),
      status_(room_for<scheme::Status>(device, 1)),
      readings_(room_for<scheme::Reading>(device, scheme::kReadingSlots)),
      totals_(room_for<scheme::Totals>(device, 1)),
      staging_(device.allocate_staging(std::min(range_.count, kPieceParticles) * sizeof(Particle))),
      mark_(device.make_event(Device::Timing::kUntimed)),
      stream_(device.make_stream(Device::Priority::kNormal)) {
  for (Buffer& column : columns_) column = room_for<double>(device, range_.count);
  Index others = 0;
  for (const SumStage& stage : sum_stages(devices)) others = std::max(others, stage.group_size - 1);
  received_ = device.allocate(others * problem.sums_bytes());
  restore({});
  if (!problem.sorts()) return;
  ids_ = room_for<std::uint32_t>(device, range_.count);
  places_ = room_for<std::uint32_t>(device, range_.count);
  spare_ = room_for<double>(device, range_.count);
  bin_counts_ = room_for<std::uint32_t>(device, scheme::kMaxBins);
  bin_cursors_ = room_for<std::uint32_t>(device, scheme::kMaxBins);
}

void Share::configure(const Config& config, const std::vector<std::string>& binaries) {
  const std::array<std::vector<std::string>, 3> entries{
      {{"push", "deposit_directly", "deposit_in_windows", "push_and_deposit"},
       {"count_bins", "start_bins", "choose_places", "move_column", "move_ids", "number_particles", "find_spans",
        "add_up"},
       {"solve_fields", "merge_sums"}}};
  stream_->synchronize();
  for (std::size_t i = 0; i < kernels_.size(); ++i)
    kernels_[i] = TeamKernels(device_, {binaries[i], entries[i]}, team_shapes(config)[i]);
  chunk_size_ = chunk_size_for(range_.count, config, device_.description());
  spans_ = room_for<scheme::Span>(device_, particles().chunks);
}

scheme::Particles Share::particles() const {
  const auto column = [&](std::size_t i) { return values_in<double>(columns_[i]); };
  return {column(0),
          column(1),
          column(2),
          column(3),
          values_in<kernel::u32>(ids_),
          range_.count,
          chunk_size_,
          ceil_div(range_.count, chunk_size_),
          values_in<scheme::Span>(spans_)};
}

scheme::StepTask Share::step_task() const {
  return {grid_, particles(), values_in<double>(table_), values_in<kernel::u64>(sums_),
          values_in<scheme::Status>(status_)};
}

void Share::launch_on_chunks(ProgramPlace program, const std::string& entry, const auto& task) {
  kernels_[program].launch(*stream_, entry, task, particles().chunks);
}

template <class Value>
std::vector<Value> Share::download(const Buffer& buffer, Index count) {
  std::vector<Value> values(count);
  stream_->copy(values.data(), buffer.get(), count * sizeof(Value));
  stream_->synchronize();
  return values;
}

void Share::load(const ParticleSource& source) {
  std::vector<Particle> piece;
  for (Index first = 0; first < range_.count; first += kPieceParticles) {
    piece.resize(std::min(kPieceParticles, range_.count - first));
    source.read(range_.first + first, piece);
    stream_->synchronize();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      double* staged = values_in<double>(staging_) + i * piece.size();
      std::ranges::transform(piece, staged, kShareColumns[i]);
      stream_->copy(values_in<double>(columns_[i]) + first, staged, piece.size() * sizeof(double));
    }
  }
  if (problem_.sorts()) launch_on_chunks(kOrderProgram, "number_particles", particles());
  stream_->synchronize();
}

void Share::read(Index first, std::span<Particle> to) {
  const auto staged = [&](std::size_t column) { return values_in<double>(staging_) + column * to.size(); };
  for (std::size_t i = 0; i < columns_.size(); ++i)
    stream_->copy(staged(i), values_in<double>(columns_[i]) + first, to.size() * sizeof(double));
  stream_->synchronize();
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = {staged(0)[i], staged(1)[i], staged(2)[i], staged(3)[i]};
}

// One column at a time, so that a sort needs room for only one more.
void Share::move_columns(const Buffer& places) {
  for (Buffer& column : columns_) {
    launch_on_chunks(kOrderProgram, "move_column",
                     scheme::MoveTask{particles(), values_in<kernel::u32>(places), column.get(), spare_.get()});
    std::swap(column, spare_);
  }
}

void Share::sort() {
  if (!problem_.sorts() || range_.count == 0) return;
  const auto last_cell = static_cast<unsigned>(grid_.cells - 1);
  const int shift = static_cast<int>(std::bit_width(last_cell / (scheme::kMaxBins - 1)));
  scheme::SortTask task{grid_,
                        particles(),
                        shift,
                        static_cast<int>(last_cell >> shift) + 2,
                        values_in<kernel::u32>(bin_counts_),
                        values_in<kernel::u32>(bin_cursors_),
                        values_in<kernel::u32>(places_)};
  launch_on_chunks(kOrderProgram, "count_bins", task);
  kernels_[kOrderProgram].launch(*stream_, "start_bins", task, 1);
  launch_on_chunks(kOrderProgram, "choose_places", task);
  move_columns(places_);
  launch_on_chunks(kOrderProgram, "move_ids", scheme::MoveTask{particles(), task.places, ids_.get(), spare_.get()});
  stream_->copy(ids_.get(), spare_.get(), range_.count * sizeof(std::uint32_t));
  task.particles = particles();
  if (problem_.variant != Variant::kSorted) launch_on_chunks(kOrderProgram, "find_spans", task);
}

void Share::unsort() {
  if (!problem_.sorts()) return;
  move_columns(ids_);
  launch_on_chunks(kOrderProgram, "number_particles", particles());
}

void Share::deposit() {
  launch_on_chunks(kStepProgram, problem_.variant < Variant::kAtomics ? "deposit_directly" : "deposit_in_windows",
                   step_task());
}

void Share::push_and_deposit() {
  const bool is_fused = problem_.variant == Variant::kFused;
  launch_on_chunks(kStepProgram, is_fused ? "push_and_deposit" : "push", step_task());
  if (!is_fused) deposit();
}

comm::Endpoint Share::endpoint(const SumStage& stage) {
  comm::Endpoint end{number_, &device_, stream_.get(), sums_.get(), received_.get()};
  const Index bytes = problem_.sums_bytes();
  for (const Index peer : stage.peers_of(number_)) {
    end.receives.push_back({peer, std::ssize(end.receives) * bytes, bytes});
    end.sends.push_back({peer, 0, bytes});
  }
  return end;
}

void Share::merge(const SumStage& stage) {
  const scheme::MergeTask task{grid_.cells, static_cast<int>(stage.group_size - 1), values_in<kernel::u64>(received_),
                               values_in<kernel::u64>(sums_)};
  kernels_[kFieldProgram].launch(*stream_, "merge_sums", task,
                                 ceil_div(scheme::fault_place(grid_.cells, scheme::kFaults), scheme::kMergedWords));
}

void Share::solve_fields() {
  const scheme::FieldTask task{grid_,
                               problem_.stop_lapse,
                               values_in<kernel::u64>(sums_),
                               values_in<scheme::Outward>(outward_),
                               values_in<scheme::Node>(nodes_),
                               values_in<double>(table_),
                               values_in<scheme::Status>(status_),
                               values_in<scheme::Reading>(readings_)};
  kernels_[kFieldProgram].launch(*stream_, "solve_fields", task, 1);
}

const Event& Share::mark() {
  stream_->record(*mark_);
  return *mark_;
}

scheme::Status Share::status() { return download<scheme::Status>(status_, 1).front(); }

std::vector<scheme::Reading> Share::readings(Index first, Index last) {
  std::vector<scheme::Reading> slots = download<scheme::Reading>(readings_, scheme::kReadingSlots);
  std::ranges::rotate(slots, slots.begin() + first % scheme::kReadingSlots);
  slots.resize(last + 1 - first);
  return slots;
}

GridState Share::grid_state() {
  const Index nodes = problem_.cells + 1;
  return {status(), download<scheme::Node>(nodes_, nodes), download<double>(table_, scheme::kTableColumns * nodes)};
}

void Share::restore(const GridState& state) {
  stream_->copy(status_.get(), &state.status, sizeof state.status);
  if (!state.nodes.empty()) {
    stream_->copy(nodes_.get(), state.nodes.data(), std::span(state.nodes).size_bytes());
    stream_->copy(table_.get(), state.table.data(), std::span(state.table).size_bytes());
  }
  stream_->synchronize();
}

scheme::Totals Share::totals() {
  stream_->zero(totals_.get(), sizeof(scheme::Totals));
  launch_on_chunks(kOrderProgram, "add_up",
                   scheme::TotalsTask{grid_, particles(), range_.first, values_in<scheme::Totals>(totals_)});
  return download<scheme::Totals>(totals_, 1).front();
}

}  // namespace halocell::workloads::vlasov
