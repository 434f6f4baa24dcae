#include "base/text.hpp"

#include "base/sourced.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;

TEST(Text, TrimmingAndCaseLeaveBytesBeyondAsciiAlone) {
  EXPECT_EQ(trimmed(" \t a b\r\n"), "a b");
  EXPECT_EQ(trimmed("\xC3\xA0"), "\xC3\xA0");
  EXPECT_EQ(lower_case("B3/S23 \xC3\x89"), "b3/s23 \xC3\x89");
}

TEST(Text, SplitTrimsPartsAndKeepsEmptyOnes) {
  EXPECT_THAT(split("a, b ;;c,", ",;"), ElementsAre("a", "b", "", "c", ""));
  EXPECT_THAT(split("", ","), ElementsAre(""));
}

TEST(Text, ANumberMustFillTheTextAndFitItsType) {
  EXPECT_EQ(parse_integer("-12"), -12);
  EXPECT_EQ(parse_integer("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(parse_number<double>("2.5e-1"), 0.25);
  EXPECT_EQ(parse_number<std::uint64_t>("-1"), std::nullopt);
  for (const char* text : {"", "12x", "1.5", "1 2", "0x10", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Text, QuotingEscapesControlBytesAndCutsLongText) {
  EXPECT_EQ(in_quotes("a\x1b\n\xff"), R"('a\x1b\x0a\xff')");
  EXPECT_EQ(in_quotes(std::string(60, 'a')), "'" + std::string(60, 'a') + "'");
  EXPECT_EQ(in_quotes(std::string(61, 'a')), "'" + std::string(60, 'a') + "...'");
}

TEST(Text, OnlyOneTakesTheSingular) {
  EXPECT_EQ(counted(0, "rank"), "0 ranks");
  EXPECT_EQ(counted(1, "rank"), "1 rank");
  EXPECT_EQ(counted(2, "rank"), "2 ranks");
}

TEST(Text, BytesRoundIntoTheNextUnit) {
  EXPECT_EQ(format_bytes(0), "0 B");
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(999'600), "1 MB");
  EXPECT_EQ(format_bytes(62.5e9), "62.5 GB");
}

TEST(Text, SecondsRoundIntoTheNextUnit) {
  EXPECT_EQ(format_seconds(57e-6), "57 us");
  EXPECT_EQ(format_seconds(0.25), "250 ms");
  EXPECT_EQ(format_seconds(0.9999), "1 s");
  EXPECT_EQ(format_seconds(119.7), "2 min 00 s");
  EXPECT_EQ(format_seconds(3599.7), "1 h 00 min");
  EXPECT_EQ(format_seconds(7500), "2 h 05 min");
}

TEST(Text, AnEmptyVariableCountsAsUnset) {
  const VariableOverride set("HALOCELL_TEST_VARIABLE", "value");
  EXPECT_EQ(environment("HALOCELL_TEST_VARIABLE"), "value");
  const VariableOverride emptied("HALOCELL_TEST_VARIABLE", "");
  EXPECT_EQ(environment("HALOCELL_TEST_VARIABLE"), std::nullopt);
}

TEST(Sourced, PutsItsOriginBeforeAParsersComplaint) {
  const auto parser = [](const std::string& text) -> int { throw InputError("bad {}", text); };
  const Sourced from_file{"rule", "glider.rle:2"};
  EXPECT_THAT([&] { from_file.parse(parser); }, is_refused_with("glider.rle:2: bad rule"));
  EXPECT_THAT([&] { Sourced{"rule"}.parse(parser); },
              ::testing::ThrowsMessage<InputError>(::testing::StrEq("bad rule")));
}

}  // namespace
}  // namespace halocell::test
