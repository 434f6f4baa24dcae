#include <algorithm>

#include "base/error.hpp"
#include "compiler/ir/field_rule.hpp"
#include "rules/cpp/program_reader.hpp"
#include "tests/fuzz/target.hpp"

// Text is refused with an InputError, or gives a program within the limits whose own text gives it again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  FieldProgram program;
  try {
    program = rules::read_field_program({reinterpret_cast<const char*>(data), size}, "fuzz.hpp");
  } catch (const InputError&) {
    return 0;
  }
  test::require(!program.fields.empty() && words_before(program.fields) <= kMaxCellWords,
                "a cell is within the limits");
  test::require(std::ranges::count(program.code, '\n') == std::ranges::count(program.text, '\n'),
                "lines keep their numbers");
  test::require(rules::read_field_program(program.text, "fuzz.hpp").fields == program.fields,
                "its text has the same fields");
  // It is made into gates or meets an obstacle, and nothing else is thrown.
  try {
    const FieldRule rule("fuzz.hpp", std::make_shared<FieldProgram>(program), {}, FieldRule::Origin::kStored);
    test::require(program.text.starts_with(rule.source()), "its source is its text, or the start of it");
    rule.place_of(program.phases.back().line);
    rule.lowering();
    rule.usage();
    rule.weights();
  } catch (const InputError&) {
  }
  return 0;
}
