#include "rules/golly/transition_table.hpp"
#include "tests/fuzz/rule_file_claims.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  test::check_rule_file(data, size, rules::RuleText::Form::kTable, [](const rules::RuleSection& section) {
    return rules::diagram_of(rules::parse_table(section));
  });
  return 0;
}
