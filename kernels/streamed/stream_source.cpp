#include "kernels/streamed/stream_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/common/arguments.hpp"

namespace halocell::kernels {
namespace {

std::string place_of(const Operation& operation) {
  return fmt::format("{}, {}, {}", operation.offset.x, operation.offset.y, operation.offset.z);
}

std::string operands_of(const Operation& operation) {
  return operation.operands.empty() ? "" : fmt::format("w{}", fmt::join(operation.operands, ", w"));
}

/// The first word of a row that is asked for draws for them all.
std::string draw(const WordProgram& program, std::size_t index) {
  const Offset& place = program.operations[index].offset;
  const std::vector<DrawnRow> rows = program.drawn_rows();
  const DrawnRow& row = *std::ranges::find_if(
      rows, [&](const DrawnRow& each) { return each.first.y == place.y && each.first.z == place.z; });
  std::string word = fmt::format("const Word* w{} = d{}[{}];", index, row.operation, place.x - row.first.x);
  if (index != row.operation) return word;
  return fmt::format("Word d{0}[{1}][{2}]; draw_chances<{1}, {2}, {7:#x}, {8:#x}>(at, {3}, {4}, {5}, d{0}); {6}", index,
                     row.words, program.results.at(Routine::kChances), row.first.x, row.first.y, row.first.z, word,
                     row.first_bits, row.last_bits);
}

std::string call(const WordProgram& program, std::size_t index) {
  constexpr std::array kNames{"look_up", "count_outline"};
  const Operation& operation = program.operations[index];
  if (operation.value == static_cast<int>(Routine::kChances)) return draw(program, index);
  return fmt::format("Word in{0}[{1} + 1] = {{{2}}}, w{0}[{3}]; {4}<{1}, {3}>(at, {5}, in{0}, w{0});", index,
                     operation.operands.size(), operands_of(operation),
                     program.results.at(static_cast<Routine>(operation.value)), kNames[operation.value],
                     place_of(operation));
}

std::string expression(const Operation& operation) {
  switch (operation.kind) {
    case Operation::kPlane:
      return fmt::format("at.load({}, {})", operation.value, place_of(operation));
    case Operation::kInside:
      return fmt::format("at.inside({})", place_of(operation));
    case Operation::kOdd:
      return fmt::format("at.odd({})", place_of(operation));
    case Operation::kGate:
      return fmt::format("gate<{:#04x}>({})", operation.value, operands_of(operation));
    case Operation::kShift:
      return fmt::format("funnel({}, {})", operands_of(operation), operation.value);
    case Operation::kRotation:
      return fmt::format("at.template rotated<{}>({})", operation.value, operands_of(operation));
    case Operation::kRemembered:
      return fmt::format("memory[{}]", operation.value);
    case Operation::kResult:
      return fmt::format("{}[{}]", operands_of(operation), operation.value);
    default:
      return operation.value != 0 ? "~Word{}" : "Word{}";
  }
}

std::string step_source(const WordProgram& program) {
  std::string text =
      "  template <class Cursor, class Word>\n"
      "  static HALOCELL_INLINE void step(const Cursor& at, Word* memory, Word* results) {\n";
  for (std::size_t i = 0; i < program.operations.size(); ++i) {
    const Operation& operation = program.operations[i];
    text += operation.kind == Operation::kRoutine ? fmt::format("    {}\n", call(program, i))
                                                  : fmt::format("    const Word w{} = {};\n", i, expression(operation));
  }
  const auto assign = [&](std::string_view array, const std::vector<int>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) text += fmt::format("    {}[{}] = w{};\n", array, i, words[i]);
  };
  assign("results", program.outputs);
  assign("memory", program.memories);
  return text + "  }\n";
}

}  // namespace

std::string stream_source(const Plan& plan, const WordProgram& program, int generations) {
  const Rule& rule = *plan.problem().rule;
  int most_drawn_words = 0;
  for (const DrawnRow& row : program.drawn_rows()) most_drawn_words = std::max(most_drawn_words, row.words);
  const bool whole_words =
      !rule.chances().empty() && plan.device().kind == DeviceKind::kCuda && plan.problem().size[kX] % kWordBits == 0;
  return fmt::format(
      "struct Rule {{\n"
      "  static constexpr int kPlanes = {}, kDimensions = {}, kReach = {}, kStacking = {};\n"
      "  static constexpr int kWords = {}, kRows = {}, kLead = {}, kMemories = {}, kWidth = {}, kMaxDrawnWords = {};\n"
      "  static constexpr bool kRandom = {}, kDeadEdges = {}, kWholeWords = {}, kWrapsRows = {};\n{}}};\n",
      plan.format().planes, rule.dimensions(), rule.reach() * generations, stacking_of(plan.problem()),
      plan.config().words_per_thread, plan.config().unroll, program.lead, program.memories.size(),
      plan.config().block_size, most_drawn_words, !rule.chances().empty(), plan.problem().has_dead_edge(), whole_words,
      plan.storage().wraps_rows, step_source(program));
}

}  // namespace halocell::kernels
