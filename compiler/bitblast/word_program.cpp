#include "compiler/bitblast/word_program.hpp"

#include <algorithm>
#include <utility>

namespace halocell {
namespace {

/// Works backwards from the outputs, so that nothing is computed at a place where it is not needed.
class Writer {
 public:
  Writer(const RowProgram& rows, bool holds_rows)
      : rows_(rows), result_{.lead = rows.lead, .results = rows.results, .holds_rows = holds_rows} {}

  WordProgram write(int words, int rows) {
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < words; ++x) {
        for (const int output : rows_.outputs) result_.outputs.push_back(word_of(output, {x, y}));
      }
    }
    while (result_.memories.size() < remembered_.size()) {
      const Word next = remembered_[result_.memories.size()];
      result_.memories.push_back(word_of(next.first, next.second));
    }
    return result_;
  }

 private:
  using Word = std::pair<int, Offset>;

  int word_of(int signal, const Offset& place) {
    if (const auto found = known_.find({signal, place}); found != known_.end()) return found->second;
    const int word = result_.holds_rows && place.x != 0
                         ? add({Operation::kRotation, place.x, place, {word_of(signal, {0, place.y, place.z})}})
                         : make(rows_.operations[signal], place);
    known_[{signal, place}] = word;
    return word;
  }

  int make(Operation operation, const Offset& place) {
    if (operation.kind == Operation::kShift) return shifted(operation.operands.front(), operation.offset, place);
    if (operation.kind == Operation::kRemembered) {
      remembered_.emplace_back(rows_.memories[operation.value], place);
      operation.value = static_cast<int>(remembered_.size()) - 1;
    }
    operation.offset = place;
    for (int& operand : operation.operands) operand = word_of(operand, place);
    return add(operation);
  }

  int shifted(int signal, const Offset& cells, const Offset& place) {
    const Offset low = place + Offset{cells.x >> 5, cells.y, cells.z};
    const int bits = cells.x & 31;
    const int first = word_of(signal, low);
    return bits == 0 ? first : add({Operation::kShift, bits, place, {first, word_of(signal, low + Offset{1})}});
  }

  int add(const Operation& operation) {
    result_.operations.push_back(operation);
    return static_cast<int>(result_.operations.size()) - 1;
  }

  const RowProgram& rows_;
  WordProgram result_;
  std::map<Word, int> known_;
  /// What each memory is to be given.
  std::vector<Word> remembered_;
};

/// The bits of each operation that an output depends on.
std::vector<std::uint32_t> needed_bits_of(const WordProgram& program) {
  std::vector<std::uint32_t> needed(program.operations.size());
  for (const int output : program.outputs) needed[output] = ~0U;
  // A memory leads back to a later operation.
  for (std::vector<std::uint32_t> before; before != needed;) {
    before = needed;
    for (std::size_t i = needed.size(); i-- > 0;) {
      const auto& [kind, value, offset, operands] = program.operations[i];
      if (kind == Operation::kShift) {
        needed[operands[0]] |= needed[i] << value;
        needed[operands[1]] |= needed[i] >> (32 - value);
      } else if (kind == Operation::kRemembered) {
        needed[program.memories[value]] |= needed[i];
      } else {
        for (const int operand : operands) needed[operand] |= needed[i];
      }
    }
  }
  return needed;
}

/// Only a few bits of a word beside a thread's own matter, and those seldom depend on the word beyond it.
WordProgram trimmed(const WordProgram& whole) {
  const std::vector<std::uint32_t> needed = needed_bits_of(whole);
  WordProgram kept{.lead = whole.lead, .results = whole.results};
  std::vector<int> renamed(needed.size());
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (needed[i] == 0) continue;
    Operation operation = whole.operations[i];
    std::vector<int>& in = operation.operands;
    if (operation.kind == Operation::kShift && needed[i] << operation.value == 0) in[0] = in[1];
    if (operation.kind == Operation::kShift && needed[i] >> (32 - operation.value) == 0) in[1] = in[0];
    for (int& operand : in) operand = renamed[operand];
    if (operation.kind == Operation::kRemembered)
      kept.memories.push_back(whole.memories[std::exchange(operation.value, static_cast<int>(kept.memories.size()))]);
    renamed[i] = static_cast<int>(kept.operations.size());
    kept.operations.push_back(std::move(operation));
    kept.needed_bits.push_back(needed[i]);
  }
  kept.outputs = whole.outputs;
  for (std::vector<int>* words : {&kept.outputs, &kept.memories}) {
    for (int& word : *words) word = renamed[word];
  }
  return kept;
}

}  // namespace

int WordProgram::count(Operation::Kind kind) const {
  return static_cast<int>(std::ranges::count(operations, kind, &Operation::kind));
}

int WordProgram::calls(Routine routine) const {
  return static_cast<int>(std::ranges::count_if(operations, [&](const Operation& operation) {
    return operation.kind == Operation::kRoutine && operation.value == static_cast<int>(routine);
  }));
}

std::vector<DrawnRow> WordProgram::drawn_rows() const {
  std::vector<DrawnRow> rows;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (operations[i].kind != Operation::kRoutine || operations[i].value != static_cast<int>(Routine::kChances))
      continue;
    const Offset& place = operations[i].offset;
    auto row = std::ranges::find_if(
        rows, [&](const DrawnRow& each) { return each.first.y == place.y && each.first.z == place.z; });
    if (row == rows.end()) row = rows.insert(row, {i, place, 1});
    const int end = std::max(row->first.x + row->words, place.x + 1);
    const std::uint32_t bits = holds_rows ? ~0U : needed_bits[i];
    if (place.x <= row->first.x) row->first_bits = bits;
    if (place.x + 1 == end) row->last_bits = bits;
    row->first.x = std::min(row->first.x, place.x);
    row->words = end - row->first.x;
  }
  return rows;
}

WordProgram write_out(const RowProgram& program, int words, int rows) {
  return trimmed(Writer(program, false).write(words, rows));
}

WordProgram write_out_whole_rows(const RowProgram& program, int rows) { return Writer(program, true).write(1, rows); }

}  // namespace halocell
