#include "rules/strings/margolus.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "rules/cpp/program_reader.hpp"
#include "rules/strings/string_cursor.hpp"

namespace halocell::rules {
namespace {

constexpr int kBlockPatterns = 16;

/// A block's number has a bit for each of its cells in reading order, the first the lowest.
constexpr std::string_view kBlockProgram = R"(FIELD(uint8_t, state, 0, 1);

UPDATE(margolus) {
  const int becomes[16] = {TABLE};
  const int next = becomes[block[0].state + 2 * block[1].state + 4 * block[2].state + 8 * block[3].state];
  for (int i = 0; i < 4; ++i) block[i].state = next >> i & 1;
}
)";

bool take_separator(StringCursor& cursor) { return cursor.take(",") || cursor.take(";"); }

/// At the first number, if the text starts as such a rule does.
std::optional<StringCursor> start_of_blocks(std::string_view text) {
  StringCursor cursor(text);
  if (!cursor.take("M")) return std::nullopt;
  if (cursor.take("S")) return cursor.take(",") && cursor.take("D") ? std::optional(cursor) : std::nullopt;
  StringCursor ahead = cursor;
  return ahead.take_number() && take_separator(ahead) ? std::optional(cursor) : std::nullopt;
}

}  // namespace

bool is_margolus_string(std::string_view text) { return start_of_blocks(text).has_value(); }

RulePointer parse_margolus(std::string_view text) {
  std::optional<StringCursor> cursor = start_of_blocks(text);
  if (!cursor) return nullptr;
  std::vector<int> blocks;
  while (const std::optional<int> block = cursor->take_number()) {
    if (*block >= kBlockPatterns) throw InputError("rule {}: a Margolus block is from 0 to 15", in_quotes(text));
    blocks.push_back(*block);
    if (!take_separator(*cursor)) break;
  }
  if (!cursor->is_at_end()) {
    throw InputError("rule {} has {}, but a Margolus rule is a list of numbers", in_quotes(text),
                     in_quotes(cursor->take_rest()));
  }
  if (std::ssize(blocks) != kBlockPatterns) {
    throw InputError("rule {} has {}, but a Margolus rule needs 16", in_quotes(text),
                     counted(std::ssize(blocks), "number"));
  }
  const std::string list = fmt::format("{}", fmt::join(blocks, ","));
  const std::string name = "M" + list;
  const auto program =
      std::make_shared<const FieldProgram>(read_field_program(replaced(kBlockProgram, "TABLE", list), name));
  return std::make_shared<FieldRule>(name, program, Parameters{}, FieldRule::Origin::kBuiltIn);
}

}  // namespace halocell::rules
