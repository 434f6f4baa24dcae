#include "compiler/bitblast/step_program.hpp"

#include <climits>
#include <ranges>
#include <set>
#include <utility>

namespace halocell {
namespace {

using Step = StepProgram::Step;
using Place = StepProgram::Place;

int floor_mod(int value, int modulus) { return (value % modulus + modulus) % modulus; }

/// First it makes a RowProgram whose cell is a whole step's words: a shift along y is by steps, and along x by bits.
/// Then each of its operations is computed once a step, for the furthest row that needs it, and remembered for the
/// rest.
class StepWriter {
 public:
  StepWriter(const StagedProgram& program, const StepRequest& request)
      : program_(program),
        request_(request),
        stages_(std::span(program.stages).subspan(request.first_stage, request.end_stage - request.first_stage)),
        shares_rows_(stages_.front().rows.count(Operation::kRemembered) == 0),
        result_{.rows = program.periods[program.dimensions == 3 ? 2 : 1], .layers = request.layers} {}

  StepProgram write() {
    const int last = request_.generations * static_cast<int>(stages_.size()) - 1;
    std::vector<Word> roots;
    for_each_place([&](const Place& place) {
      if (place.word != 0) return;
      for (int i = 0; i < program_.planes * kGroupWords; ++i)
        roots.push_back(output(last, i / kGroupWords, {i % kGroupWords, place.layer, place.row}));
    });
    const std::size_t outputs = roots.size();
    add_checks(roots);
    std::vector<Word> remembered;
    while (remembered.size() < to_remember_.size()) {
      const auto [signal, place] = to_remember_[remembered.size()];
      remembered.push_back(word_of(0, signal, place));
    }
    roots.insert(roots.end(), remembered.begin(), remembered.end());

    schedule(roots);
    result_.memories.resize(remembered.size());
    std::vector<int> steps(roots.size());
    std::ranges::transform(roots, steps.begin(), [&](const Word& root) { return step_of(root); });
    result_.outputs.assign(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(outputs));
    for (std::size_t i = 0; i < result_.checks.size(); ++i) result_.checks[i].step = steps[outputs + i];
    std::copy_n(steps.end() - std::ssize(remembered), remembered.size(), result_.memories.begin());
    result_.lead += (stages_.front().rows.lead + result_.rows - 1) / result_.rows;
    return result_;
  }

 private:
  /// A signal of the steps' program, so many steps ahead.
  struct Word {
    int signal = 0;
    int ahead = 0;

    friend auto operator<=>(const Word&, const Word&) = default;
  };

  const StagedProgram::Stage& stage_of(int stage) const { return stages_[stage % stages_.size()]; }
  const Operation& operation_of(int signal) const { return builder_.so_far().operations[signal]; }

  void for_each_place(const std::function<void(const Place&)>& visit) const {
    for (int i = 0; i < result_.rows * result_.layers * kGroupWords; ++i)
      visit({i % kGroupWords, i / kGroupWords % result_.layers, i / kGroupWords / result_.layers});
  }

  void add_checks(std::vector<Word>& roots) {
    int fault = 0;
    for (std::size_t i = 0; i < request_.first_stage; ++i) fault += static_cast<int>(program_.stages[i].faults.size());
    for (int stage = 0; stage < std::ssize(stages_); ++stage) {
      for (const int condition : std::span(stages_[stage].rows.outputs).subspan(program_.planes)) {
        for_each_place([&](const Place& place) {
          const Word word = word_of(stage, condition, place);
          if (word == constant(false)) return;
          roots.push_back(word);
          result_.checks.push_back({fault, place});
        });
        ++fault;
      }
    }
  }

  Word constant(bool value) { return {builder_.constant(value).index}; }

  Word leaf(const Step& step) {
    const auto [place, is_new] = leaf_numbers_.emplace(step, static_cast<int>(leaves_.size()));
    if (is_new) leaves_.push_back(step);
    return {builder_.add({Operation::kPlane, place->second}).index};
  }

  /// The same in every step.
  bool is_timeless(int signal) {
    while (std::ssize(timeless_) <= signal) {
      const Operation& operation = operation_of(static_cast<int>(timeless_.size()));
      const Step::Kind kind = operation.kind == Operation::kPlane ? leaves_[operation.value].kind : Step::kConstant;
      timeless_.push_back(kind != Step::kLoad && kind != Step::kMask && kind != Step::kRowInside &&
                          kind != Step::kMemory &&
                          std::ranges::all_of(operation.operands, [&](int operand) { return timeless_[operand]; }));
    }
    return timeless_[signal];
  }

  /// With any shift along the stream taken out of the signal.
  Word normal(int signal, int ahead) {
    if (is_timeless(signal)) return {signal};
    const Operation operation = operation_of(signal);
    if (operation.kind != Operation::kShift) return {signal, ahead};
    return {builder_.shift({&builder_, operation.operands[0]}, {operation.offset.x}).index, ahead + operation.offset.y};
  }

  Word gate_of(std::uint8_t table, const std::array<Word, 3>& operands) {
    int ahead = INT_MIN;
    for (const Word& word : operands) ahead = is_timeless(word.signal) ? ahead : std::max(ahead, word.ahead);
    Signals inputs;
    for (const Word& word : operands)
      inputs.push_back(
          builder_.shift({&builder_, word.signal}, {0, is_timeless(word.signal) ? 0 : word.ahead - ahead}));
    return normal(builder_.gate(table, inputs).index, ahead);
  }

  /// What a stage leaves in a plane, or with -1 what lies in memory.
  Word output(int stage, int plane, const Place& place) {
    return stage < 0 ? at_place(place,
                                [&](const Place& within) {
                                  return leaf({Step::kLoad, plane, within});
                                })
                     : word_of(stage, ~plane, place);
  }

  Word at_place(Place place, const std::function<Word(const Place&)>& within_step) {
    const int bits = (place.word - floor_mod(place.word, kGroupWords)) / kGroupWords;
    const int ahead = shares_rows_ ? (place.row - floor_mod(place.row, result_.rows)) / result_.rows : 0;
    const Word word = within_step({place.word - bits * kGroupWords, place.layer, place.row - ahead * result_.rows});
    return normal(builder_.shift({&builder_, word.signal}, {bits}).index, word.ahead + ahead);
  }

  /// A signal below 0 stands for the plane that is its complement, as the stage leaves it.
  Word word_of(int stage, int signal, const Place& place) {
    return at_place(place, [&](const Place& within) {
      const auto key = std::tuple(stage, signal, within);
      if (const auto known = words_.find(key); known != words_.end()) return known->second;
      const Word word = signal < 0 ? masked_output(stage, ~signal, within) : made(stage, signal, within);
      return words_[key] = word;
    });
  }

  Word inside_and(const Word& word, const Place& place) {
    constexpr std::uint8_t kAllThree = 0x80;
    if (!request_.has_dead_edge) return word;
    return gate_of(kAllThree, {word, leaf({Step::kColumnInside, 0, {place.word}}),
                               leaf({Step::kRowInside, 0, {0, place.layer, place.row}})});
  }

  Word masked_output(int stage, int plane, const Place& place) {
    const Word word = word_of(stage, stage_of(stage).rows.outputs[plane], place);
    return word == output(stage - 1, plane, place) ? word : inside_and(word, place);
  }

  Word residue(const Operation& operation, const Place& place, int generation) {
    const int axis = operation.offset.x;
    const int modulus = operation.offset.y;
    if (axis == ir::kGeneration && modulus != 2) return leaf({Step::kTimeBit, operation.value, {modulus}, generation});
    const std::array along{place.word, program_.dimensions == 3 ? place.layer : place.row, place.row,
                           generation + (request_.starts_odd ? 1 : 0)};
    return constant((floor_mod(along[axis], modulus) >> operation.value & 1) != 0);
  }

  /// Constants come first, since they may make the other operands needless.
  Word made_gate(int stage, const Operation& operation, const Place& place) {
    const std::vector<Operation>& all = stage_of(stage).rows.operations;
    const std::function<bool(int)> is_fixed = [&](int signal) {
      const auto [known, is_new] = fixed_.try_emplace(&all[signal]);
      if (is_new) {
        known->second = all[signal].kind == Operation::kResidue ||
                        (all[signal].kind == Operation::kGate && std::ranges::all_of(all[signal].operands, is_fixed));
      }
      return known->second;
    };
    std::array order{0, 1, 2};
    std::ranges::stable_partition(order, [&](int k) { return is_fixed(operation.operands[k]); });
    Gate gate{static_cast<std::uint8_t>(operation.value)};
    std::array words{constant(false), constant(false), constant(false)};
    for (const int k : order) {
      if (!gate.depends_on(k)) continue;
      words[k] = word_of(stage, operation.operands[k], place);
      if (operation_of(words[k].signal).kind != Operation::kConstant) continue;
      std::array<std::uint64_t, 3> tables{Gate::kOperands[0], Gate::kOperands[1], Gate::kOperands[2]};
      tables[k] = operation_of(words[k].signal).value != 0 ? 0xFF : 0;
      gate.table = static_cast<std::uint8_t>(gate.apply(tables[0], tables[1], tables[2]));
    }
    return gate_of(gate.table, words);
  }

  Word made(int stage, int signal, const Place& place) {
    const RowProgram& rows = stage_of(stage).rows;
    const Operation& operation = rows.operations[signal];
    const int generation = stage / static_cast<int>(stages_.size());
    const Offset& by = operation.offset;
    switch (operation.kind) {
      case Operation::kPlane:
        return output(stage - 1, operation.value, place);
      case Operation::kInside:
        return inside_and(constant(true), place);
      case Operation::kGate:
        return made_gate(stage, operation, place);
      case Operation::kShift:
        return word_of(stage, operation.operands[0],
                       program_.dimensions == 3 ? Place{place.word + by.x, place.layer + by.y, place.row + by.z}
                                                : Place{place.word + by.x, place.layer, place.row + by.y});
      case Operation::kRemembered:
        if (place.row > 0)
          return word_of(stage, rows.memories[operation.value], {place.word, place.layer, place.row - 1});
        to_remember_.emplace_back(rows.memories[operation.value], Place{place.word, place.layer, result_.rows - 1});
        return leaf({Step::kMemory, static_cast<int>(to_remember_.size()) - 1});
      case Operation::kMask:
        return leaf({Step::kMask, operation.value, place, generation});
      case Operation::kUniform:
        return leaf({Step::kUniform, operation.value});
      case Operation::kResidue:
        return residue(operation, place, generation);
      default:
        return constant(operation.value != 0);
    }
  }

  /// The words of a row are loaded together, and the masks of a source drawn together.
  std::optional<std::pair<Step, ir::Mask::Source>> batch_of(int signal) const {
    if (operation_of(signal).kind != Operation::kPlane) return std::nullopt;
    Step step = leaves_[operation_of(signal).value];
    step.place.word = 0;
    const ir::Mask::Source source =
        step.kind == Step::kMask ? program_.masks[std::exchange(step.value, 0)].source : ir::Mask::Source{};
    return std::pair(step, source);
  }

  void schedule(const std::vector<Word>& roots) {
    std::map<int, int> earliest;
    const auto need = [&](const Word& word, int latest, int first) {
      ahead_[word.signal] = std::max(ahead_.try_emplace(word.signal, INT_MIN).first->second, latest + word.ahead);
      earliest[word.signal] = std::min(earliest.try_emplace(word.signal, INT_MAX).first->second, first + word.ahead);
    };
    for (const Word& root : roots) need(root, 0, 0);
    // A shift may be made as late as this, so signals are not in order.
    std::vector<int> order;
    std::set<int> seen;
    const std::function<void(int)> visit = [&](int signal) {
      if (!seen.insert(signal).second) return;
      for (const int operand : std::vector(operation_of(signal).operands)) visit(normal(operand, 0).signal);
      order.push_back(signal);
    };
    for (const Word& root : roots) visit(root.signal);
    for (const auto signal : std::views::reverse(order)) {
      for (const int operand : std::vector(operation_of(signal).operands))
        need(normal(operand, 0), ahead_[signal], earliest[signal]);
    }
    std::map<std::pair<Step, ir::Mask::Source>, int> batches;
    for (const auto& [signal, ahead] : ahead_) {
      if (const auto batch = batch_of(signal))
        batches[*batch] = std::max(batches.try_emplace(*batch, ahead).first->second, ahead);
    }
    for (auto& [signal, ahead] : ahead_) {
      if (const auto batch = batch_of(signal)) ahead = batches[*batch];
      if (!is_timeless(signal)) result_.lead = std::max(result_.lead, ahead - earliest[signal]);
    }
  }

  int step_of(Word word) {
    const int newest = ahead_.at(word.signal);
    if (is_timeless(word.signal)) word.ahead = newest;
    if (const auto known = written_.find(word); known != written_.end()) return known->second;
    const Operation operation = operation_of(word.signal);
    Step step{Step::kConstant, operation.value};
    if (word.ahead < newest) {
      const int next = step_of({word.signal, word.ahead + 1});
      step = {Step::kMemory, static_cast<int>(result_.memories.size())};
      result_.memories.push_back(next);
    } else if (operation.kind == Operation::kPlane) {
      step = leaves_[operation.value];
      if (!is_timeless(word.signal)) step.place.row += newest * result_.rows;
    } else if (operation.kind != Operation::kConstant) {
      step = operation.kind == Operation::kGate ? Step{Step::kGate, operation.value}
                                                : Step{Step::kShift, operation.offset.x};
      for (const int operand : operation.operands) step.operands.push_back(step_of(normal(operand, newest)));
    }
    result_.steps.push_back(std::move(step));
    return written_[word] = static_cast<int>(result_.steps.size()) - 1;
  }

  const StagedProgram& program_;
  StepRequest request_;
  std::span<const StagedProgram::Stage> stages_;
  /// Or else it reads and computes each row anew, as a running sum must.
  bool shares_rows_;
  StepProgram result_;
  RowBuilder builder_;
  std::vector<Step> leaves_;
  std::map<Step, int> leaf_numbers_;
  std::vector<bool> timeless_;
  std::map<const Operation*, bool> fixed_;
  std::map<std::tuple<int, int, Place>, Word> words_;
  std::vector<std::pair<int, Place>> to_remember_;
  /// For each signal that is needed, the steps ahead at which it is computed.
  std::map<int, int> ahead_;
  std::map<Word, int> written_;
};

}  // namespace

bool StepProgram::leads_undrawn() const {
  std::vector<bool> is_drawn(steps.size());
  const auto any_drawn = [&](const std::vector<int>& some) {
    return std::ranges::any_of(some, [&](int step) -> bool { return is_drawn[step]; });
  };
  for (std::size_t i = 0; i < steps.size(); ++i)
    is_drawn[i] = steps[i].kind == Step::kMask || any_drawn(steps[i].operands);
  const auto is_drawn_ahead = [&](const Check& check) { return check.place.row >= rows && is_drawn[check.step]; };
  return lead > 0 && count(Step::kMask) > 0 && !any_drawn(memories) && std::ranges::none_of(checks, is_drawn_ahead);
}

const StepProgram& step_program(const StagedProgram& program, const StepRequest& request) {
  auto& [mutex, programs] = *program.written;
  const std::lock_guard lock(mutex);
  if (!programs.contains(request)) programs[request] = StepWriter(program, request).write();
  return programs.at(request);
}

}  // namespace halocell
