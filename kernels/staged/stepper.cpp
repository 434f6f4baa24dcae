// Runs the staged kernel on one device, with each replica's probabilities as tables.
#include "base/error.hpp"
#include "compiler/ir/chance.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/fault_watch.hpp"
#include "kernels/staged/family.hpp"
#include "kernels/staged/templates/staged_sweep.hpp"
#include "kernels/streamed/config.hpp"

namespace halocell::kernels {
namespace {

kernel::MaskTable mask_table(ir::Mask::Way way, std::uint64_t threshold) {
  kernel::MaskTable table{.threshold = static_cast<Word>(threshold)};
  if (way != ir::Mask::kChance) return table;
  kernel::SplitChance split(threshold);
  const auto whole_word = [](bool holds) { return holds ? ~Word{0} : 0; };
  table.is_whole = whole_word(split.sixteenths == 16);
  table.sets = whole_word(split.sets);
  for (int digit = 0; digit < kernel::kCoarseDigits; ++digit) {
    const Word is_set = split.sixteenths >> (kernel::kCoarseDigits - 1 - digit) & 1;
    table.digits[digit] = whole_word(is_set != 0) | table.is_whole;
    table.used_digits |= is_set << digit;
  }
  for (Word& limit : table.limits) limit = split.next_limit();
  return table;
}

class StagedStepper final : public Stepper {
 public:
  StagedStepper(const Plan& plan, const StagedKernel& kernel, Device& device, std::unique_ptr<EntryPoints> module)
      : problem_(plan.problem()),
        program_(kernel.program()),
        lanes_(kernel.lanes()),
        is_gpu_(plan.device().kind == DeviceKind::kCuda),
        module_(std::move(module)),
        watch_(device) {
    for (const int depth : kernel.depths(plan.device().kind)) launches_[depth] = kernel.launches(depth);
    const std::vector<Replica> replicas = problem_.replicas_at(0);
    std::vector<kernel::RoundKeys> keys(replicas.size());
    std::ranges::transform(replicas, keys.begin(),
                           [](const Replica& replica) { return kernel::round_keys(random_key(replica.seed)); });
    const std::vector<Word> words = parameter_words(replicas);
    keys_ = upload(device, keys);
    tables_ = upload(device, words);
    const auto* masks = reinterpret_cast<const kernel::MaskTable*>(tables_.get());
    const int dimensions = problem_.dimensions();
    std::ranges::copy(std::as_bytes(std::span(words)).first(std::min(words.size() * sizeof(Word), mask_bytes())),
                      task_.rest.begin());
    task_.pass = {.width = problem_.size[kX],
                  .rows = static_cast<int>(problem_.size[stream_axis(dimensions)]),
                  .layers = static_cast<int>(problem_.size[layer_axis(dimensions)]),
                  .keys = keys.front(),
                  .all_keys = reinterpret_cast<const kernel::RoundKeys*>(keys_.get()),
                  .masks = masks,
                  .uniforms = reinterpret_cast<const Word*>(masks + replicas.size() * program_.masks.size()),
                  .slot = watch_.slot()};
  }

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    const StagedKernel::Launch& launch = launches_.at(pass.generations)[pass.phase];
    Task task = task_;
    Index strips = 0;
    for (std::size_t i = 0; i < pass.sweeps.size(); ++i) {
      const kernel::StagedSweep sweep = sweep_of(pass.sweeps[i], launch, from, to);
      std::memcpy(&task.rest[mask_bytes() + i * sizeof sweep], &sweep, sizeof sweep);
      strips = std::max<Index>(strips, sweep.strips * sweep.replicas);
    }
    module_->launch(stream, launch.entry, &task, std::ssize(pass.sweeps), strips * (is_gpu_ ? lanes_ : 1),
                    pass.sweeps.front().tiling.band_rows * lanes_ * kGroupWords * pass.generations);
  }

  std::size_t max_sweeps() const override { return kernel::sweeps_beside(inline_masks()); }

  void check_faults() const override {
    const kernel::Fault* fault = watch_.fault();
    if (fault == nullptr) return;
    std::vector<ir::Fault> all;
    for (const StagedProgram::Stage& stage : program_.stages)
      all.insert(all.end(), stage.faults.begin(), stage.faults.end());
    const ir::Fault& made = all.at(fault->line);
    throw InputError("{}: {}. That was {}", as_field_rule(*problem_.rule)->place_of(made.line), made.message,
                     place_of(*fault, problem_));
  }

  KernelReport report() const override { return module_->report(launches_.rbegin()->second.front().entry); }

  std::byte* parameter_table() const override { return tables_.get(); }

  /// All the replicas' masks, and then their uniform bits.
  std::vector<Word> parameter_words(const std::vector<Replica>& replicas) const override {
    std::vector<Word> words;
    std::vector<Word> all_uniforms;
    std::vector<kernel::MaskTable> masks;
    std::vector<Word> uniforms;
    const Rule* last = nullptr;
    for (const Replica& replica : replicas) {
      if (std::exchange(last, replica.rule.get()) != replica.rule.get()) add_tables(*last, masks = {}, uniforms = {});
      append_words(masks, words);
      append_words(uniforms, all_uniforms);
    }
    append_words(all_uniforms, words);
    return words;
  }

 private:
  /// A StagedTask of any count of masks.
  struct Task {
    kernel::StagedPass pass;
    std::array<std::byte, kernel::kMaxArgumentBytes - sizeof(kernel::StagedPass)> rest;
  };

  int inline_masks() const { return kernel::inline_masks(static_cast<int>(program_.masks.size())); }
  std::size_t mask_bytes() const { return inline_masks() * sizeof(kernel::MaskTable); }

  void add_tables(const Rule& rule, std::vector<kernel::MaskTable>& masks, std::vector<Word>& uniforms) const {
    const std::vector<double> parameters = parameter_values(rule);
    for (const auto& [source, numbers] : masks_by_source(program_)) {
      for (const int number : numbers)
        masks.push_back(mask_table(source.way, ir::threshold_for(*program_.graph, program_.masks[number], parameters)));
    }
    for (const auto& [id, bit] : program_.uniforms)
      uniforms.push_back((ir::value_for(*program_.graph, id, parameters) >> bit & 1) != 0 ? ~Word{0} : 0);
  }

  kernel::StagedSweep sweep_of(const Sweep& sweep, const StagedKernel::Launch& launch, std::byte* from,
                               std::byte* to) const {
    const bool is_solid = problem_.dimensions() == 3;
    const int along = stream_axis(problem_.dimensions());
    const int across = layer_axis(problem_.dimensions());
    const Patch& patch = sweep.store.patch;
    const Box& region = sweep.region;
    Box cover = Patch(region.grown({launch.reach, 0, 0}), patch.format()).box();
    cover.low[along] = round_down(cover.low[along], program_.periods[along]);
    cover.low[across] = round_down(cover.low[across], program_.periods[across]);
    const Point& corner = cover.low;
    const auto at_corner = [&](std::byte* buffer) {
      return view_of(sweep.store, buffer).slice(corner[kZ]).address(0, corner[kY], corner[kX] / kWordBits);
    };
    const auto narrow = [](Index value) { return static_cast<int>(value); };
    const Index columns = cover.extent(kX) / kernel::kGroupCells;
    const Index places = columns * sweep.tiling.bands * (is_solid ? sweep.tiling.layers : 1);
    return {.from = at_corner(from),
            .to = at_corner(to),
            .row_words = is_solid ? patch.slice_words() : patch.row_words(),
            .layer_words = is_solid ? patch.row_words() : patch.slice_words(),
            .plane_words = patch.plane_words(),
            .corner_group = corner[kX] / kernel::kGroupCells,
            .corner_row = narrow(corner[along]),
            .corner_layer = narrow(corner[across]),
            .left = region.low[kX],
            .right = region.high[kX],
            .first_row = narrow(region.low[along] - corner[along]),
            .end_row = narrow(region.high[along] - corner[along]),
            .first_layer = narrow(region.low[across] - corner[across]),
            .end_layer = narrow(region.high[across] - corner[across]),
            .generation = generation_of(sweep.store, from),
            .next_generation = generation_of(sweep.store, to),
            .columns = narrow(columns),
            .band_rows = narrow(sweep.tiling.band_rows),
            .places = places,
            .strips = ceil_div(places, lanes_ - 2),
            .layer_groups = narrow(sweep.tiling.layers),
            .replicas = narrow(is_solid ? 1 : sweep.tiling.layers)};
  }

  Problem problem_;
  const StagedProgram& program_;
  int lanes_;
  bool is_gpu_;
  std::unique_ptr<EntryPoints> module_;
  FaultWatch watch_;
  std::map<int, std::vector<StagedKernel::Launch>> launches_;
  Buffer keys_;
  Buffer tables_;
  Task task_{};
};

}  // namespace

std::unique_ptr<Stepper> staged_stepper(const Plan& plan, const StagedKernel& kernel, Device& device,
                                        std::unique_ptr<EntryPoints> module) {
  return std::make_unique<StagedStepper>(plan, kernel, device, std::move(module));
}

}  // namespace halocell::kernels
