#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {
namespace {

TEST(MargolusStrings, TakeMCellsSpellingToLifeViewers) {
  for (const char* text : {"MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", "m 0, 8,4,3,2,5,9,7,1,6,10,11,12,13,14,015"}) {
    const RulePointer rule = rules::parse_rule(text);
    EXPECT_EQ(rule->name(), "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15");
    EXPECT_EQ(rule->source(), "");
  }
}

TEST(MargolusStrings, NameWhatIsWrongWithARule) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"M0,8,4", "has 3 numbers, but a Margolus rule needs 16"},
      {"M0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0", "has 17 numbers"},
      {"MS,D0;16", "from 0 to 15"},
      {"M0,1 2", "has '2', but"},
      {"M30", "unknown rule"}};
  for (const auto& each : cases) EXPECT_THAT([&] { rules::parse_rule(each.first); }, is_refused_with(each.second));
}

}  // namespace
}  // namespace halocell::test
