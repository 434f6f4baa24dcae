#include "rules/golly/rule_tree.hpp"
#include "tests/fuzz/rule_file_claims.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  test::check_rule_file(data, size, rules::RuleText::Form::kTree, [](const rules::RuleSection& section) {
    return rules::diagram_of(rules::parse_tree(section));
  });
  return 0;
}
