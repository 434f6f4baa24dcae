#include "rules/catalogue.hpp"

#include "rules/built_in.hpp"
#include "rules/named_rules.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;

class RuleFolders : public ::testing::Test {
 protected:
  RuleFolders() {
    for (const fs::path& folder : options.folders) fs::create_directory(folder);
    fs::create_directory(files / "golly");
    setenv("HALOCELL_GOLLY_RULES", ((files / "absent").string() + ":" + (files / "golly").string()).c_str(), 1);
  }
  ~RuleFolders() override { unsetenv("HALOCELL_GOLLY_RULES"); }

  /// Tables are told apart by their counts of states.
  fs::path add(const std::string& name, int states) const {
    return files.write(name,
                       fmt::format("@RULE Own\n@TABLE\nn_states:{}\nneighborhood:Moore\nsymmetries:none\n", states));
  }
  int states_of(const std::string& text) const { return rules::find_rule(text, options)->states(); }
  void expect_refused(const std::string& text, const std::string& words) const {
    EXPECT_THAT([&] { rules::find_rule(text, options); }, is_refused_with(words));
  }

  ScratchFiles files;
  rules::RuleOptions options{.folders = {files / "first", files / "second"}};
};

TEST_F(RuleFolders, AreSearchedInOrderAndWinOverBuiltInNames) {
  add("second/WireWorld.rule", 7);
  EXPECT_EQ(states_of("WireWorld"), 7);
  const fs::path first = add("first/WireWorld.rule", 9);
  EXPECT_EQ(states_of("WireWorld"), 9);
  EXPECT_EQ(rules::file_of(*rules::find_rule("WireWorld", options)), first);
  EXPECT_EQ(rules::file_of(*rules::parse_rule("WireWorld")), std::nullopt);
}

TEST_F(RuleFolders, AFileOfColoursAloneIsPassedOver) {
  files.write("first/Mine.rule", "@RULE Mine\n@COLORS\n1 2 3 4\n");
  add("second/Mine.rule", 7);
  EXPECT_EQ(states_of("Mine"), 7);
}

TEST_F(RuleFolders, ANameInAnotherCaseFindsAFileOnlyIfNothingElseFits) {
  add("second/MyLoop.rule", 7);
  add("second/WireWorld.rule", 9);
  EXPECT_EQ(rules::find_rule("myloop", options)->name(), "MyLoop");
  EXPECT_EQ(states_of("wireworld"), 4);
  add("second/MYLOOP.rule", 8);
  expect_refused("myloop", "rule 'myloop' could be ");
}

TEST_F(RuleFolders, APatternsRuleCannotReachOutsideThem) {
  const fs::path outside = add("Outside.rule", 7);
  EXPECT_EQ(states_of(outside), 7);
  options.takes_paths = false;
  for (const std::string& name : {outside.string(), (files / "Outside").string(), std::string("../Outside")}) {
    expect_refused(name, "unknown rule");
  }
  add("first/Inside.rule", 5);
  EXPECT_EQ(states_of("Inside.rule"), 5);
}

TEST_F(RuleFolders, ARuleGoesByItsFilesNameIfThatCanBeOne) {
  EXPECT_EQ(rules::find_rule(add("Renamed.RULE", 3).string(), options)->name(), "Renamed");
  EXPECT_EQ(rules::find_rule(add("Own (1).rule", 3).string(), options)->name(), "Own");
}

TEST_F(RuleFolders, WhatCannotBeReadOrFoundIsRefusedWithTheCause) {
  expect_refused(files / "absent.rule", "absent.rule: No such file");
  fs::create_directory(files / "folder.rule");
  expect_refused(files / "folder.rule", "Is a directory");
  fs::resize_file(add("huge.rule", 2), 50'000'000'000);
  expect_refused(files / "huge.rule", "past the limit of 16 MB");
  expect_refused("Mine", (files / "first").string() + " or " + (files / "second").string());
  expect_refused("Lief", "Did you mean Life?");
}

TEST_F(RuleFolders, GollysHppIsNeverRunAsSomethingElse) {
  expect_refused("HPP", "Golly's HPP.rule, which was not found");
  add("second/HPP.rule", 34);
  EXPECT_EQ(states_of("HPP"), 34);
}

TEST_F(RuleFolders, AnInstalledGollysComesAfterAllElse) {
  for (const char* name : {"golly/WireWorld.rule", "golly/Loop.rule", "golly/HPP.rule"}) add(name, 9);
  EXPECT_EQ(states_of("WireWorld"), 4);
  for (const char* name : {"Loop", "LOOP", "HPP"}) EXPECT_EQ(states_of(name), 9) << name;
  add("second/loop.rule", 5);
  EXPECT_EQ(states_of("Loop"), 5);
  expect_refused("Mine", (files / "second").string() + " or " + (files / "golly").string());
  EXPECT_THAT([] { rules::parse_rule("Loop"); }, is_refused_with("unknown rule"));
}

TEST_F(RuleFolders, ATableOrTreeFileNeedsNoHeadingAndComesAfterARuleFile) {
  files.write("first/Old.tree", "num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 1 0\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n");
  EXPECT_EQ(states_of("old"), 2);
  const fs::path table =
      files.write("first/Old.table", "# Mine\r\nn_states:3\r\nneighborhood:Moore\r\nsymmetries:none\r\n");
  EXPECT_EQ(states_of("Old"), 3);
  const RulePointer rule = rules::find_rule(table.string(), {});
  EXPECT_EQ(rules::restore_rule("Old", rule->source(), {})->identity(), rule->identity());
  add("first/Old.rule", 4);
  EXPECT_EQ(states_of("Old"), 4);
  EXPECT_EQ(states_of(add("Renamed.table", 6)), 6);
  expect_refused(files.write("Bad.table", "n_states:3\nn_states:many\n"), "Bad.table:2: ");
}

TEST(NamedRules, VonNeumannsGoByTheirOlderNamesToo) {
  for (const auto& [text, name] : {std::pair("jvn-29", "JvN29"), {"JvN-32", "Nobili32"}, {"modJvN-32", "Hutton32"}})
    EXPECT_EQ(rules::parse_rule(text)->name(), name);
}

TEST(NamedRules, EachComesBackFromWhatARecordKeeps) {
  std::vector<std::string_view> names(rules::named_rules().size());
  std::ranges::transform(rules::named_rules(), names.begin(), &rules::NamedRule::name);
  std::ranges::transform(rules::built_in_rules(), std::back_inserter(names), &rules::BuiltInRule::name);
  for (const std::string_view name : names) {
    const RulePointer rule = rules::parse_rule(name);
    EXPECT_EQ(rules::restore_rule(rule->name(), rule->source(), rule->parameters())->identity(), rule->identity());
  }
}

TEST(NamedRules, StandForTheirStrings) {
  EXPECT_EQ(rules::parse_rule("Brian\xE2\x80\x99s Brain")->name(), rules::parse_rule("/2/3")->name());
  EXPECT_EQ(rules::parse_rule("StarWars")->states(), 4);
  EXPECT_EQ(rules::parse_rule("bosco")->reach(), 5);
}

const std::vector<ParameterRange> kRanges{{"p1", 0.5, 0, 1, "The first."}, {"p2", 2, -3, 3, "The second."}};

TEST(RuleParameters, ComeInTheRulesOrderWithDefaultsForTheRest) {
  EXPECT_THAT(settle_parameters("mine", kRanges, {{"p2", 1}, parse_parameter(" P2 = -3e0 ")}),
              ElementsAre(Parameter{"p1", 0.5}, Parameter{"p2", -3}));
  EXPECT_EQ(format_parameters({{"p1", 0.705485}, parse_parameter("p2=-0")}), "p1=0.705485,p2=0");
}

TEST(RuleParameters, OneThatIsUnknownOrOutOfRangeIsRefusedWithTheList) {
  const std::string list = "p1 (from 0 to 1, default 0.5): The first.\n  p2 (from -3 to 3, default 2): The second.";
  EXPECT_THAT(
      [] {
        settle_parameters("mine", kRanges, {{"q", 0}});
      },
      is_refused_with("no parameter 'q'. It has:\n  " + list));
  EXPECT_THAT([] { settle_parameters("mine", kRanges, {{"p1", 1.5}}); }, is_refused_with(list));
  EXPECT_THAT([] { rules::find_rule("Life", {.parameters = {{"p", 1}}}); }, is_refused_with("It has none"));
  for (const char* text : {"p", "=1", "p=", "p=nan", "p=inf", "p=0,5", "p=1=2"}) {
    EXPECT_THAT([&] { parse_parameter(text); }, is_refused_with("must be a name and a number"));
  }
}

}  // namespace
}  // namespace halocell::test
