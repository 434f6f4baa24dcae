#include "rules/strings/life_like.hpp"

#include <map>

#include "base/process.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random_rule_strings.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

void expect_spellings(const std::string& canonical, std::initializer_list<const char*> spellings) {
  EXPECT_EQ(rules::parse_rule(canonical)->name(), canonical);
  for (const char* spelling : spellings) EXPECT_EQ(rules::parse_rule(spelling)->name(), canonical) << spelling;
}

/// `cells` are the nine states in reading order.
int next(const std::string& rule, const std::array<State, 9>& cells) {
  return rules::parse_rule(rule)->next(Neighbourhood(&cells[4], 3));
}

/// The next state for each pattern of live cells, in the order of a MAP string.
std::vector<int> meaning(const Rule& rule) {
  std::vector<int> states;
  for (unsigned pattern = 0; pattern < 512; ++pattern) {
    std::array<State, 9> cells{};
    for (int i = 0; i < 9; ++i) cells[i] = pattern >> (8 - i) & 1;
    states.push_back(rule.next(Neighbourhood(&cells[4], 3)));
  }
  return states;
}

std::string random_rule(Dice& dice) {
  const std::string rule =
      dice.coin() ? random_hensel(dice) : random_map(dice, std::array{86, 22, 6}[dice.between(0, 2)]);
  return dice.coin() ? rule : fmt::format("{}/{}", rule, dice.between(3, 256));
}

const std::string kLifeAsMap =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

TEST(RuleSpelling, LettersSettleTheOrderOfTheLists) {
  expect_spellings("B3/S23", {"b3/s23", "S23/B3", "B3S23", "s23b3", "B3_S23", "B3/23", "3/S23", "23/B3", "S23/3"});
}

TEST(RuleSpelling, WithoutLettersSurvivalComesFirst) { expect_spellings("B36/S23", {"23/36"}); }

TEST(RuleSpelling, BlanksAndTheOrderOfDigitsDoNotMatter) {
  expect_spellings("B36/S23", {" B36 / S23\t", "B63/S32", "B336/S223"});
}

TEST(RuleSpelling, EitherListMayBeEmpty) {
  expect_spellings("B2/S", {"/2", "B2", "B2/", "S/B2"});
  expect_spellings("B/S012345678", {"012345678/", "S012345678"});
  expect_spellings("B/S", {"/"});
}

TEST(RuleSpelling, ASuffixNamesTheNeighbourhood) {
  expect_spellings("B2/S34H", {"b2s34h", "34/2H"});
  expect_spellings("B13/S024V", {"b13/s024v", "024/13V"});
}

TEST(RuleSpelling, BirthOnNoNeighboursIsKeptAsWritten) { expect_spellings("B0123478/S34678", {"34678/0123478"}); }

TEST(RuleSpelling, NamesIgnoreCaseAndPunctuation) {
  expect_spellings("B3/S23", {"Life", "LIFE", "Conway's Life"});
  expect_spellings("B36/S23", {"HighLife", "high-life"});
  expect_spellings("B3678/S34678", {"Day & Night", "day_and_night"});
  expect_spellings("B35678/S5678", {"Diamoeba"});
  expect_spellings("B2/S", {"Seeds"});
  expect_spellings("B234/S", {"Serviettes"});
  expect_spellings("B345/S5", {"Long Life"});
}

TEST(RuleSpelling, ACountBeyondTheNeighbourhoodIsRefused) {
  EXPECT_THAT([] { rules::parse_rule("B3/S239"); },
              is_refused_with("'B3/S239' counts 9 neighbours, but a cell has only 8"));
  EXPECT_THAT([] { rules::parse_rule("B7/S2H"); }, is_refused_with("has only 6"));
  EXPECT_THAT([] { rules::parse_rule("B1/S5V"); }, is_refused_with("has only 4"));
}

TEST(RuleSpelling, OtherTextIsRefusedAndQuoted) {
  for (const std::string text : {"", "23", "H", "NoSuchRule", "B3/B3", "S2/S3", "B3//S23", "B3/S23X", "B3/S23HV"}) {
    EXPECT_THAT([&] { rules::parse_rule(text); }, is_refused_with("unknown rule '" + text + "'"));
  }
}

TEST(RuleSpelling, RulesOfOtherFamiliesAreNotTakenForLifeLike) {
  for (const char* text : {"R5,C0,M1,S34..58,B34..45,NM"}) {
    EXPECT_FALSE(rules::parse_life_like(text)) << text;
  }
}

TEST(RuleSpelling, HexagonalLettersAreOrthoMetaAndPara) {
  expect_spellings("B2o/S2m34H", {"b2-mp/s2m3omp4h", "2m34/2oH"});
  // The neighbours in turn, from the north-west.
  constexpr std::array kRing{0, 1, 5, 8, 7, 3};
  const std::vector<std::pair<std::string, std::string>> shapes{
      {"2o", "oo...."}, {"2m", "o.o..."}, {"2p", "o..o.."}, {"3o", "ooo..."}, {"3m", "oo.o.."},
      {"3m", "oo..o."}, {"3p", "o.o.o."}, {"4o", "oooo.."}, {"4m", "ooo.o."}, {"4p", "oo.oo."}};
  for (const auto& born : shapes) {
    const RulePointer rule = rules::parse_rule("B" + born.first + "/SH");
    for (const auto& [name, ring] : shapes) {
      for (std::size_t turn = 0; turn < kRing.size(); ++turn) {
        std::array<State, 9> cells{};
        for (std::size_t i = 0; i < kRing.size(); ++i) cells[kRing[(i + turn) % 6]] = ring[i] == 'o' ? 1 : 0;
        EXPECT_EQ(rule->next(Neighbourhood(&cells[4], 3)), name == born.first ? 1 : 0) << born.first << " " << ring;
      }
    }
  }
}

TEST(RuleSpelling, HenselLettersAreSortedAndAsFewAsCanBe) {
  expect_spellings("B2cin/S", {"B2nic/S", "B2NIC/S", "b2n2i2cs"});
  expect_spellings("B2-a/S12", {"B2ceikn/S12", "12/2-a", "b2-as12"});
  expect_spellings("B4aceikny/S", {"B4-qjrtwz/S"});
  expect_spellings("B23/S", {"B2aceikn3/S", "B2-3/S"});
  expect_spellings("B3/S", {"B2-aceikn3/S"});
}

TEST(RuleSpelling, GenerationsRulesAreNamedAsGollyNamesThem) {
  expect_spellings("/2/3", {"B2/S/C3", "b2/s/3", "B2/S/G3", "g3b2s", "C3/B2/S", "B2/C3", "B2SC3", "_2_3"});
  expect_spellings("345/2/4", {"B2/S345/C4", "S345/B2/4", "g4b2s345", "B2S345G4", "345/2/C4"});
  expect_spellings("12/2/256H", {"B2/S12/C256H", "B2/S12H/C256", "g256b2s12h"});
  expect_spellings("2-a/3c/8", {"B3c/S2ceikn/C8"});
  expect_spellings("B3/S23", {"23/3/2"});
  expect_spellings("B2/S345c", {"B2/S345C4"});
}

TEST(RuleSpelling, AMapLosesItsPaddingAndItsSpareBits) {
  EXPECT_EQ(rules::parse_rule(kLifeAsMap + "==")->name(), kLifeAsMap);
  expect_spellings("MAPabc/3w", {"MAPabc/3w==", "mapabc/3/", "MAPabc/3w/2"});
  expect_spellings("MAPabcd/w/3", {"MAPabcd/3/3", "MAPabcd/w==/3", "MAPabcd/w/C3", "MAPabcd/w/3=="});
}

TEST(RuleSpelling, AFaultInARuleOfAKnownFormIsNamed) {
  const std::map<std::string, std::string> faults{{"B1a/S", "has 1a, but 1 takes only the letters ce"},
                                                  {"/5z/8", "has 5z, but 5 takes only the letters aceijknqry"},
                                                  {"B3/S8c", "8 takes no letters"},
                                                  {"B2a-c/S", "minus sign that does not follow a digit"},
                                                  {"B2e/S2V", "do not go with V"},
                                                  {"B2a/S2H", "2 takes only the letters omp"},
                                                  {"B1o/S2H", "1 takes no letters"},
                                                  {"B2o/S2", "only the letters aceikn"},
                                                  {"/2/1", "from 2 to 256"},
                                                  {"/2/257", "from 2 to 256"},
                                                  {"/2/99999999999999999999", "from 2 to 256"},
                                                  {"MAPabcdef/0", "from 2 to 256"},
                                                  {"MAPabcde/12/3", "has 8 characters after MAP"},
                                                  {"MAPabc*ef", "not of base 64"}};
  for (const auto& fault : faults) EXPECT_THAT([&] { rules::parse_rule(fault.first); }, is_refused_with(fault.second));
  EXPECT_FALSE(rules::parse_life_like("Maple"));
}

TEST(RuleSpelling, ANameGivesTheSameRuleAgain) {
  Dice dice(1);
  for (int i = 0; i < 200; ++i) {
    const RulePointer rule = rules::parse_rule(random_rule(dice));
    const RulePointer again = rules::parse_rule(rule->name());
    ASSERT_EQ(again->name(), rule->name());
    ASSERT_EQ(again->states(), rule->states()) << rule->name();
    ASSERT_EQ(meaning(*again), meaning(*rule)) << rule->name();
  }
}

TEST(RuleSpelling, MutatedTextIsARuleOrBadInput) {
  constexpr std::string_view kLikely = "0123456789/_-=BSCGHVMAPacez ";
  Dice dice(2);
  int rules = 0;
  for (int i = 0; i < 1000; ++i) {
    std::string text = random_rule(dice);
    for (Index edits = dice.between(1, 3); edits > 0; --edits) {
      const char c = dice.between(0, 7) == 0 ? static_cast<char>(dice.bits()) : kLikely[dice.bits() % kLikely.size()];
      const Index place = dice.between(0, std::ssize(text));
      const Index cut = dice.between(0, 2);
      text.replace(place, cut, dice.coin() ? 1 : 0, c);
    }
    try {
      const std::string name = rules::parse_rule(text)->name();
      EXPECT_EQ(rules::parse_life_like(name).value().name(), name) << text;
      ++rules;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("rule"));
    }
  }
  EXPECT_GT(rules, 100);
}

TEST(RuleSpelling, GollyReadsEachNameAndWritesItTheSame) {
  const auto bgolly = find_program("bgolly");
  if (!bgolly) SKIP_FOR_WANT_OF("bgolly");
  const ScratchFiles files;
  Dice dice(3);
  for (int compared = 0; compared < 30;) {
    const RulePointer rule = rules::parse_rule(random_rule(dice));
    if (meaning(*rule).front() != 0) continue;  // Golly does not run every B0 rule.
    const std::string header = fmt::format("rule = {}\n", rule->name());
    const auto input = files.write("in.rle", "x = 1, y = 1, " + header + "o!\n");
    const std::string output = files / "out.rle";
    run_program(*bgolly, {"-a", rule->states() > 2 ? "Generations" : "QuickLife", "-m", "0", "-o", output, input});
    std::string line;
    std::getline(std::ifstream(output), line);
    EXPECT_THAT(line + "\n", ::testing::EndsWith(header));
    ++compared;
  }
}

TEST(Hensel, EachLetterIsItsShapeInEveryOrientationAndNothingElse) {
  // The live neighbours, clockwise from the north. Past four, a letter's shape is that of the dead ones.
  const std::map<std::string, std::string> shapes{
      {"1c", ".o......"}, {"1e", "o......."}, {"2a", "oo......"}, {"2c", ".o.o...."}, {"2e", "o.o....."},
      {"2i", "o...o..."}, {"2k", "o..o...."}, {"2n", ".o...o.."}, {"3a", "ooo....."}, {"3c", ".o.o.o.."},
      {"3e", "o.o.o..."}, {"3i", "oo.....o"}, {"3j", "oo....o."}, {"3k", "o.o..o.."}, {"3n", "oo.o...."},
      {"3q", "oo...o.."}, {"3r", "oo..o..."}, {"3y", "o..o.o.."}, {"4a", "oooo...."}, {"4c", ".o.o.o.o"},
      {"4e", "o.o.o.o."}, {"4i", "oo.oo..."}, {"4j", "oo..o.o."}, {"4k", "oo.o..o."}, {"4n", "oo.o...o"},
      {"4q", "ooo..o.."}, {"4r", "ooo.o..."}, {"4t", "oo..o..o"}, {"4w", "oo...oo."}, {"4y", "oo.o.o.."},
      {"4z", "oo..oo.."}};
  constexpr std::array kClockwise{7, 6, 3, 0, 1, 2, 5, 8};  // As bits of a pattern.
  for (const auto& [term, ring] : shapes) {
    std::vector<int> born(512);
    for (int image = 0; image < 8; ++image) {
      unsigned pattern = 0;
      for (int i = 0; i < 8; ++i)
        pattern |= (ring[i] == 'o' ? 1U : 0U) << kClockwise[(2 * image + (image < 4 ? i : 8 - i)) % 8];
      born[pattern] = 1;
    }
    EXPECT_EQ(meaning(*rules::parse_rule("B" + term + "/S")), born) << term;
    std::ranges::reverse(born);
    if (term[0] == '4') continue;
    EXPECT_EQ(meaning(*rules::parse_rule(fmt::format("B/S{}{}", '8' - term[0], term[1]))), born) << term;
  }
}

TEST(Map, ListsPatternsInReadingOrderForEachNeighbourhood) {
  EXPECT_EQ(meaning(*rules::parse_rule(kLifeAsMap)), meaning(*rules::parse_rule("Life")));
  // Only the second bit is set, and then only the first of the second half.
  EXPECT_EQ(next("MAPQAAAAA", {1, 0, 1, 0, 0, 0, 1, 1, 1}), 1);
  EXPECT_EQ(next("MAPAACAAA", {0, 1, 0, 0, 0, 0, 0, 0, 0}), 1);
  EXPECT_EQ(next("MAPAACAAA", {0, 0, 0, 0, 0, 0, 0, 1, 0}), 0);
  EXPECT_EQ(next("MAPQAAAAAAAAAAAAAAAAAAAAA", {0, 0, 1, 0, 0, 0, 1, 0, 1}), 1);
  EXPECT_EQ(next("MAPAAAAAAAAAACAAAAAAAAAAA", {1, 0, 0, 0, 0, 0, 0, 0, 0}), 1);
  EXPECT_EQ(next("MAPAAAAAAAAAACAAAAAAAAAAA", {0, 0, 0, 0, 0, 0, 0, 1, 0}), 0);
}

TEST(Generations, ACellThatDoesNotSurviveAgesAndIsNoNeighbourMeanwhile) {
  EXPECT_EQ(next("3/2/4", {1, 1, 2, 3, 0, 0, 0, 0, 0}), 1);
  EXPECT_EQ(next("3/2/4", {1, 1, 1, 3, 1, 0, 0, 0, 0}), 1);
  EXPECT_EQ(next("3/2/4", {1, 1, 2, 0, 1, 0, 0, 0, 0}), 2);
  EXPECT_EQ(next("3/2/4", {1, 1, 1, 0, 2, 0, 0, 0, 0}), 3);
  EXPECT_EQ(next("3/2/4", {1, 1, 0, 0, 3, 0, 0, 0, 0}), 0);
  EXPECT_EQ(next("3/2/256", {0, 0, 0, 0, 254, 0, 0, 0, 0}), 255);
  EXPECT_EQ(next("3/2/256", {0, 0, 0, 0, 255, 0, 0, 0, 0}), 0);
}

TEST(LifeLike, IsOnePlaneOfReachOne) {
  const RulePointer life = rules::parse_rule("Life");
  EXPECT_EQ(life->states(), 2);
  EXPECT_EQ(life->planes(), 1);
  EXPECT_EQ(life->dimensions(), 2);
  EXPECT_EQ(life->reach(), 1);
}

TEST(LifeLike, LifeIsBornOnThreeAndSurvivesOnTwoOrThree) {
  EXPECT_EQ(next("Life", {1, 1, 0, 0, 0, 0, 0, 0, 0}), 0);
  EXPECT_EQ(next("Life", {1, 1, 0, 0, 0, 0, 0, 0, 1}), 1);
  EXPECT_EQ(next("Life", {1, 0, 0, 0, 1, 0, 0, 0, 0}), 0);
  EXPECT_EQ(next("Life", {1, 0, 0, 0, 1, 0, 1, 0, 0}), 1);
  EXPECT_EQ(next("Life", {1, 0, 1, 0, 1, 0, 1, 0, 0}), 1);
  EXPECT_EQ(next("Life", {1, 0, 1, 0, 1, 0, 1, 0, 1}), 0);
}

TEST(LifeLike, EachNeighbourhoodCountsTheCellsThatGollyDoes) {
  const auto counted_cells = [](const std::string& rule) {
    std::string marks;
    for (int i = 0; i < 9; ++i) {
      std::array<State, 9> cells{};
      cells[i] = 1;
      marks += std::to_string(next(rule, cells));
    }
    return marks;
  };
  EXPECT_EQ(counted_cells("B1/S"), "111101111");
  EXPECT_EQ(counted_cells("B1/SH"), "110101011");
  EXPECT_EQ(counted_cells("B1/SV"), "010101010");
}

TEST(LifeLike, EmptySpaceComesAliveUnderB0) { EXPECT_EQ(next("B0/S", {}), 1); }

}  // namespace
}  // namespace halocell::test
