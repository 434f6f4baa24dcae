// Help, config files, and every kind of bad input.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;

using Help = ProgramTest;
using BadInput = ProgramTest;

class Config : public ProgramTest {
 protected:
  nlohmann::json record_with(const std::string& config, const std::string& flags = "--json") const {
    write("job.conf", config);
    return halocell("run --backend reference --config job.conf " + flags).json();
  }
};

TEST_F(Help, ListsTheCommandsWithExamplesOnStandardOutput) {
  for (const char* word : {"--help", "-h", "help"}) {
    const Outcome outcome = halocell(word);
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_EQ(outcome.err, "");
    for (const char* words : {"  run ", "  check ", "Examples:"}) EXPECT_THAT(outcome.out, HasSubstr(words));
  }
}

TEST_F(Help, OfACommandListsItsOptionsWithinAHundredColumns) {
  const Outcome outcome = halocell("run --help");
  EXPECT_EQ(outcome.exit_code, 0);
  for (const char* option :
       {"rule",    "size",    "boundary",    "soup",   "seed",   "input",      "at",        "steps",
        "backend", "threads", "devices",     "slices", "split",  "halo-depth", "transport", "output",
        "window",  "stats",   "stats-every", "record", "config", "json"}) {
    EXPECT_THAT(outcome.out, HasSubstr(fmt::format("\n  --{} ", option)));
  }
  for (const std::string& line : split(outcome.out, "\n")) EXPECT_LE(line.size(), 100) << line;
  EXPECT_EQ(halocell("help run").out, outcome.out);
  EXPECT_EQ(halocell("run --steps many --config absent -h").out, outcome.out);
}

TEST_F(Help, TheVersionIsOneLine) { EXPECT_THAT(halocell("--version").out, MatchesRegex("halocell [0-9.]+\n")); }

TEST_F(Config, MeansWhatTheFlagsMeanHoweverPeopleTypeIt) {
  const nlohmann::json expected = record_with("", "--rule B36/S23 --size 40x30 --soup 0.35 --steps 9 --json");
  for (const char* config : {
           "rule = B36/S23\nsize = 40x30\nsoup = 0.35\nsteps = 9\nhalo-depth = 2\njson = true\n",
           "\xEF\xBB\xBFrule=B36/S23\r\nsize=40x30\r\nsoup=.35\r\nsteps=9\r\nhalo-depth=2\r\njson=Yes",
           "--rule B36/S23\n--size=40x30\n--soup 0.35\n--steps 9\n--halo-depth 2\n--json\n",
           "Rule: B36/S23:T40,30\nSOUP: 0.35\nSteps: 9\nhalo_depth: 2\njson: on\n",
           "# HighLife\n\n; x\n\trule\t= \"B36/S23\" # x\n size='40 x 30'\nsoup .35 \nsteps=9\nhalo-depth=2\njson # x",
       }) {
    const nlohmann::json record = record_with(config, "");
    EXPECT_EQ(record["checksum"], expected["checksum"]) << config;
    EXPECT_EQ(record["halo_depth"], 2) << config;
  }
}

TEST_F(Config, AValueInQuotesMayHoldAHash) {
  const std::string config = "rule = 'R2,C2,S2-4,B3,N#' # x\nsize = 9x9\nsoup = 0.5\nsteps = 0";
  EXPECT_EQ(record_with(config, "--json")["rule"], "R2,C0,S2-4,B3,N#");
}

TEST_F(Config, LosesToFlagsAndWinsOverTheInput) {
  write("in.rle", "x = 3, y = 1, rule = B2/S:P9,8\n3o!");
  const nlohmann::json record =
      record_with("input = in.rle\nrule = B36/S23\nsteps = 5\njson = off", "--steps 2 --json");
  EXPECT_EQ(record["generation"], 2);
  EXPECT_EQ(record["rule"], "B36/S23");
  EXPECT_EQ(record["boundary"], "dead");
}

TEST_F(Config, AStartGivenAsAFlagReplacesTheOtherKind) {
  write("in.rle", "x = 3, y = 1\n3o!");
  EXPECT_EQ(record_with("soup = 1\nsize = 9x9\nsteps = 0", "--input in.rle --json")["population"], 3);
  EXPECT_EQ(record_with("input = in.rle\nat = 1,1\nsize = 9x9\nsteps = 0", "--soup 1 --json")["population"], 81);
}

TEST_F(Config, OutputsRepeatAndFlagsReplaceThemAll) {
  const std::string config = "soup = 0.5\nsize = 9x9\nsteps = 0\noutput = a b.rle\noutput = b.npy";
  record_with(config, "--output c.png --json");
  EXPECT_THAT(files(), ElementsAre("c.png", "job.conf"));
  record_with(config);
  EXPECT_THAT(files(), ElementsAre("a b.rle", "b.npy", "c.png", "job.conf"));
}

TEST_F(Config, AMistakeIsToldWithItsFileAndLine) {
  const std::vector<std::array<std::string, 2>> mistakes{
      {"colour = red", "'colour' is not an option"},
      {"= 3", "'' is not an option"},
      {"seed = 1,000", "seed must be a whole number"},
      {"seed =", "--seed has an empty value"},
      {"seed", "--seed has an empty value"},
      {"steps = 2", "--steps is given more than once"},
      {"rule = B9/S", "rule 'B9/S'"},
      {"boundary = donut", "boundary 'donut'"},
      {"quiet = maybe", "quiet must be one of"},
      {"output = \"a.rle", "a quote is not closed"},
      {"output = a#1.rle", "# starts a comment"},
      {"[run]", "a config file has no sections"},
      {"config = job.conf", "--config cannot be given in a config file"},
      {"rule = " + std::string(9000, 'B'), "the line is over"}};
  for (const auto& [line, words] : mistakes) {
    write("job.conf", "steps = 1\r\n\r\n" + line + "\r\n");
    expect_refusal("run --size 9x9 --soup 0.5 --config job.conf", "job.conf:3: " + words);
  }
}

TEST_F(Config, AFileThatIsAbsentOrNotUtf8IsRefused) {
  write("wide.conf", std::string("\xFF\xFEs\0t\0", 6));
  expect_refusal("run --config wide.conf", "save it as UTF-8");
  expect_refusal("run --config absent.conf", "absent.conf: No such file");
}

TEST_F(BadInput, ACommandLineThatMakesNoSenseIsRefused) {
  expect_refusal("", "no command was given");
  expect_refusal("walk", "unknown command 'walk'");
  expect_refusal("run glider.rle", "unexpected argument 'glider.rle'");
  expect_refusal("run --step 1", "'--step'");
  expect_refusal("run --steps", "'--steps' is missing");
  expect_refusal("run --steps 1 --steps 2", "more than once");
  expect_refusal("run --size 9x9 --soup 0.5", "--steps N is missing");
  expect_refusal("run --steps 1", "nothing to start from");
}

TEST_F(BadInput, AWrongProblemIsRefusedByName) {
  for (const char* size : {"0x5", "-4x4", "9", "9x9x9", "9x", "4.5x4", "1e3x1e3", "99999999999999999999x1"}) {
    expect_refusal(fmt::format("run --soup 0.5 --steps 1 --size={}", size), fmt::format("'{}'", size));
  }
  for (const char* steps : {"-1", "1.5", "ten", "9223372036854775807"}) {
    expect_refusal(fmt::format("run --soup 0.5 --size 9x9 --steps {}", steps), "--steps must be a whole number");
  }
  for (const char* density : {"1.01", "-0.1", "nan", "50%", "0,5"}) {
    expect_refusal(fmt::format("run --size 9x9 --steps 1 --soup {}", density), "--soup must be a number from 0 to 1");
  }
  expect_refusal("run --soup 0.5 --steps 1 --size 68719476736x68719476736", "past the limit");
  expect_refusal("run --soup 0.5 --steps 1 --size 100000000x100000000", "of memory");
}

TEST_F(BadInput, AWrongOptionIsRefusedBeforeAnEndlessRunAndLeavesNoFile) {
  const std::vector<std::array<std::string, 2>> mistakes{
      {"--rule B3/S29", "'B3/S29'"},
      {"--rule Lief", "unknown rule 'Lief'"},
      {"--rule Life:S20,30", "sphere"},
      {"--boundary torus,dead,dead", "boundary 'torus,dead,dead'"},
      {"--seed -1", "--seed must be"},
      {"--at 1,1", "--at places an --input pattern"},
      {"--backend opencl", "--backend must be one of"},
      {"--backend cuda", "there is no GPU"},
      {"--devices 0", "there is no GPU"},
      {"--backend cpu --devices all", "are for GPUs"},
      {"--threads 0", "--threads must be"},
      {"--slices 0", "--slices must be"},
      {"--slices 23", "too small to cut into 23 blocks"},
      {"--split 2x2", "split 2x2 makes 4 blocks"},
      {"--slices 21 --split 21x1", "more blocks along an axis"},
      {"--halo-depth 0", "--halo-depth must be"},
      {"--kernel-shape 3,1,1,64", "the kernel config needs"},
      {"--overlap sometimes", "--overlap must be one of"},
      {"--transport pigeon", "--transport must be one of"},
      {"--transport nccl", "only connects GPUs"},
      {"--stall-timeout -1", "--stall-timeout must be"},
      {"--output end.txt", "end.txt"},
      {"--output absent/end.npy", "cannot write absent/end.npy"},
      {"--record absent/record.json", "cannot write absent/record.json"},
      {"--stats ''", "--stats has an empty value"},
      {"--stats --json", "--stats needs a value"},
      {"--stats-every 5", "needs --stats"},
      {"--window 1,2,3", "--window must be 4 whole numbers"},
      {"--window 15,0,6,1", "does not lie within the grid"}};
  for (const auto& [flags, words] : mistakes) {
    expect_refusal("run --size 20x20 --soup 0.5 --steps 1000000000000 --output good.rle " + flags, words,
                   {.prelude = "export CUDA_VISIBLE_DEVICES=-1"});
  }
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(BadInput, AWrongFileIsRefusedByNameAndLine) {
  write("letters.rle", "#C a comment\nx = 3, y = 2\n3o$\n2o?!");
  write("header.rle", "\nx = three, y = 2\n3o!");
  write("short.npy", "\x93NUMPY\x01");
  write("wide.rle", "x = 30, y = 1\n30o!");
  expect_refusal("run --steps 1 --input letters.rle", "letters.rle:4");
  expect_refusal("run --steps 1 --input header.rle", "header.rle:2");
  expect_refusal("run --steps 1 --input short.npy", "short.npy");
  expect_refusal("run --steps 1 --input absent.rle", "absent.rle: No such file");
  expect_refusal("run --steps 1 --input .", "cannot read .");
  expect_refusal("run --steps 1 --input wide.rle --size 20x20", "do not fit");
}

}  // namespace
}  // namespace halocell::test
