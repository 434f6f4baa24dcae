// `halocell divide` as a user starts it: its files, its refusals, its ranks and its tuner.
#include <nlohmann/json.hpp>

#include "comm/libraries.hpp"
#include "comm/transports/transport.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Narrow = std::vector<std::uint32_t>;

class DivideCommand : public ProgramTest {
 protected:
  nlohmann::json record(const std::string& arguments, const Launch& launch = {}) const {
    return halocell(arguments + " --json --threads 1", launch).json();
  }

  void expect_the_same_as_alone(const std::string& numbers, const std::string& flags, const Launch& launch) const {
    record("divide " + numbers + " --quotient q1.npy --remainder r1.npy --backend cpu");
    EXPECT_GT(record("divide " + numbers + " --quotient q.npy --remainder r.npy " + flags, launch)["devices"], 1);
    EXPECT_TRUE(read("q.npy") == read("q1.npy") && read("r.npy") == read("r1.npy")) << numbers;
  }
};

TEST_F(DivideCommand, ReadsArraysOfEitherOrder) {
  write("rows.npy", npy_bytes("'<u4'", "3, 2", Narrow{7, 0, 0, 1, 20, 30}));
  write("columns.npy", npy_bytes("'>u4'", "3, 2", Narrow{7 << 24, 0, 20 << 24, 0, 1 << 24, 30 << 24}, true));
  write("d.npy", npy_bytes("'<u4'", "3,", Narrow{2, 3, 10}));
  for (const std::string input : {"rows.npy", "columns.npy"}) {
    const nlohmann::json json = record("divide --divisors d.npy --quotient q.npy --remainder r.npy --input " + input);
    EXPECT_EQ(json["count"], 3);
    EXPECT_EQ(json["word_bits"], 32);
    EXPECT_THAT(read("q.npy"), HasSubstr("'<u4', 'fortran_order': False, 'shape': (3, 2)"));
    EXPECT_THAT(npy_items<std::uint32_t>(read("q.npy")), ElementsAre(3, 0, 0x55555555, 0, 2, 3));
    EXPECT_THAT(npy_items<std::uint32_t>(read("r.npy")), ElementsAre(1, 1, 0));
  }
}

TEST_F(DivideCommand, ReadsAndWritesHexadecimal) {
  write("x.hex",
        "\xEF\xBB\xBF"
        "0\r\n 0xFF \r\n1000000000000000000000000000000a5\r\n\r\n");
  write("d.hex", "7\n10\n100");
  record("divide --input x.hex --divisors d.hex --quotient q.hex --remainder r.hex");
  EXPECT_EQ(read("q.hex"), "0\nf\n1000000000000000000000000000000\n");
  EXPECT_EQ(read("r.hex"), "0\nf\na5\n");
}

TEST_F(DivideCommand, DrawsNumbersOfSoManyBits) {
  record("divide --random 64 --bits 33 --word 32 --divisor 1 --quotient q.npy");
  const Narrow words = npy_items<std::uint32_t>(read("q.npy"));
  Narrow tops;
  for (std::size_t i = 1; i < words.size(); i += 2) tops.push_back(words[i]);
  EXPECT_EQ(tops.size(), 64);
  EXPECT_EQ(std::ranges::max(tops), 1);
}

TEST_F(DivideCommand, RefusesBadInputAndWritesNothing) {
  write("x.npy", npy_bytes("'<u4'", "2, 1", Narrow{5, 6}));
  write("signed.npy", npy_bytes("'<i4'", "2,", Narrow{5, 6}));
  write("cube.npy", npy_bytes("'<u4'", "2, 1, 1", Narrow{5, 6}));
  write("short.npy", npy_bytes("'<u4'", "3,", Narrow{5, 6}));
  write("zero.npy", npy_bytes("'<u4'", "2,", Narrow{5, 0}));
  write("wide.npy", npy_bytes("'<u8'", "2,", Narrow{5, 0, 6, 0}));
  write("signed.hex", "1\n-2\n");
  write("gap.hex", "1\n\n2\n");
  write("one.hex", "1\n");
  const std::vector<std::string> before = files();
  for (const auto& [flags, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"--input x.npy", "give --divisor N or"},
           {"--input x.npy --divisor 0", "--divisor must be"},
           {"--input x.npy --divisor 4294967296", "from 1 to 2^32 - 1"},
           {"--input x.npy --divisors zero.npy", "index 1 is 0"},
           {"--input x.npy --divisors wide.npy", "must be uint32 of shape (2)"},
           {"--input x.npy --divisors one.hex", "each of 2 numbers"},
           {"--input x.npy --divisor 3 --lanes 3", "--lanes must be"},
           {"--input x.npy --divisor 3 --remainder r.txt", ".npy or .hex"},
           {"--input x.npy --divisor 3 --remainder ./x.npy", "x.npy"},
           {"--input x.npy --divisor 3 --remainder q.npy", "q.npy"},
           {"--input signed.npy --divisor 3", "must hold uint32 or uint64"},
           {"--input cube.npy --divisor 3", "one or two axes"},
           {"--input short.npy --divisor 3", "cut short"},
           {"--input signed.hex --divisor 3", "line 2 is '-2'"},
           {"--input gap.hex --divisor 3", "line 2 is empty"},
           {"--random 5 --divisor 3", "--bits N is missing"},
           {"--random 1e9 --bits 1e9 --divisor 3", "limit of 2^36 words"}}) {
    const Outcome outcome = halocell("divide --quotient q.npy " + flags);
    EXPECT_EQ(outcome.exit_code, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
  EXPECT_EQ(files(), before);
  EXPECT_THAT(npy_items<std::uint32_t>(read("x.npy")), ElementsAre(5, 6));
}

TEST_F(DivideCommand, GivesTheSameOnSeveralRanks) {
  if (const auto why = comm::why_no_mpi()) GTEST_SKIP() << *why;
  write("d.hex", "3\nfffffffe\n1\n10\n");
  // The third rank has none of the batch.
  expect_the_same_as_alone("--random 4 --bits 999 --word 32 --divisors d.hex", "--backend cpu", {.ranks = 3});
  expect_the_same_as_alone("--random 1 --bits 3000001 --divisor 1000000008", "--backend cpu --repeats 2", {.ranks = 3});
}

TEST_F(DivideCommand, GivesTheSameOnSlicesOfAGpu) {
  SKIP_WITHOUT_GPU();
  expect_the_same_as_alone("--random 1 --bits 3000001 --divisor 1000000008", "--backend cuda --slices 3", {});
}

TEST_F(DivideCommand, TakesTheTunersWinnerAndItsTimings) {
  const Launch own_cache{.prelude = "export HALOCELL_CACHE=$PWD/cache"};
  const std::string numbers = " --backend cpu --random 500 --bits 1024 --divisor 7";
  EXPECT_EQ(record("predict divide" + numbers, own_cache)[0]["grade"], "estimated");
  const nlohmann::json kinds =
      record("tune divide --backend cpu --bits 1024 --word 64 --trial-bytes 65536", own_cache)["kinds"];
  ASSERT_EQ(kinds.size(), 2);
  EXPECT_GT(kinds[0]["trials"].size(), 3);
  const nlohmann::json run = record("divide" + numbers, own_cache);
  EXPECT_EQ(run["variant"], kinds[0]["variant"]);
  EXPECT_EQ(run["lanes"], kinds[0]["lanes"]);
  EXPECT_EQ(run["forecast"]["grade"], "calibrated");
}

}  // namespace
}  // namespace halocell::test
