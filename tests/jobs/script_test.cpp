#include "jobs/slurm/script.hpp"

#include "jobs/slurm/quoting.hpp"
#include "tests/support/expect.hpp"

namespace halocell::jobs {
namespace {

using test::is_refused_with;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

ScriptHead usual_head() {
  return {.name = "job-1234",
          .folder = "/scratch/job",
          .program = "/opt/halocell",
          .kernel_cache = "/scratch/job/kernels",
          .resources = {.nodes = 2,
                        .ranks_per_node = 4,
                        .gpus_per_node = 4,
                        .cpus_per_rank = 2,
                        .mebibytes_per_node = 9000,
                        .limit_seconds = 90060,
                        .warning_seconds = 45}};
}

TEST(Quoting, EachKindOfLineHasItsOwnRules) {
  EXPECT_EQ(shell_word("B3/S23"), "B3/S23");
  EXPECT_EQ(shell_word(""), "''");
  EXPECT_EQ(shell_word("~it's $5"), R"('~it'\''s $5')");
  EXPECT_EQ(directive_word(R"(a "b" \ #c)"), R"("a \"b\" \\ #c")");
  EXPECT_EQ(plain_name("a b,c/../d-e", 10), "a_b_c_.._d");
  EXPECT_THAT([] { shell_word("a\nb"); }, is_refused_with("newline"));
  EXPECT_THAT([] { directive_word("a\nb"); }, is_refused_with("newline"));
}

TEST(Directive, IsTakenAsPeopleWriteIt) {
  for (const char* text : {"--constraint=h100", "constraint=h100", "--constraint h100", " constraint = 'h100' "})
    EXPECT_EQ(parse_directive(text), "--constraint=h100");
  EXPECT_EQ(parse_directive("-C a&b"), "-C \"a&b\"");
  EXPECT_EQ(parse_directive("--exclusive"), "--exclusive");
  EXPECT_EQ(parse_directive("--comment=two words"), "--comment=\"two words\"");
  EXPECT_THAT([] { parse_directive("--exclusive --mem=0"); }, is_refused_with("one option"));
  EXPECT_THAT([] { parse_directive("--mem=0 --exclusive"); }, is_refused_with("several options"));
  EXPECT_THAT([] { parse_directive("-N4"); }, is_refused_with("--nodes itself"));
  EXPECT_THAT([] { parse_directive("--clusters=other"); }, is_refused_with("SLURM_CLUSTERS"));
}

TEST(Script, AsksForItsResourcesBeforeItsFirstCommand) {
  const std::string text = run_script(usual_head(), {{{"size", "64x64"}, {"quiet"}}, "checkpoint.h5"});
  EXPECT_THAT(text.substr(0, text.find("\nfolder=")),
              HasSubstr("#SBATCH --open-mode=append\n#SBATCH --time=1-01:01:00\n#SBATCH --nodes=2\n"
                        "#SBATCH --ntasks-per-node=4\n#SBATCH --gpus-per-node=4\n#SBATCH --cpus-per-task=2\n"
                        "#SBATCH --mem=9000M\n#SBATCH --signal=USR1@45\n#SBATCH --requeue\n"));
  EXPECT_THAT(text, HasSubstr("flags=(\n  --size 64x64\n  --quiet\n)\n"));
}

TEST(Script, TheLogsFolderIsNoPattern) {
  ScriptHead head = usual_head();
  head.folder = "/100%j";
  EXPECT_THAT(run_script(head, {}), HasSubstr("--output=/100%%j/slurm-%j.log\n"));
  head.folder = R"(/100%j\a)";
  EXPECT_THAT(run_script(head, {}), HasSubstr(R"(--output="/100%j\\\\a/slurm.log")"));
}

TEST(Script, RemarksCannotBecomeCommandsOrDirectives) {
  ScriptHead head = usual_head();
  head.remarks = "one\nSBATCH --nodes=9\rtwo";
  EXPECT_THAT(sweep_script(head, 3),
              AllOf(HasSubstr("# one\n# SBATCH --nodes=9\n# two\n"), HasSubstr("--array=0-2\n")));
}

TEST(Script, ASitesOwnRequestForGpusOrMemoryReplacesOurs) {
  ScriptHead head = usual_head();
  head.site.directives = {"--gres=gpu:h100:4", "--mem-per-cpu=4G"};
  EXPECT_THAT(calibration_script(head, {}),
              AllOf(Not(HasSubstr("--gpus-per-node")), Not(HasSubstr("--mem=")), HasSubstr("--exclusive\n")));
  head.site.directives = {"--mem-bind=local"};
  EXPECT_THAT(calibration_script(head, {}), HasSubstr("--mem=0\n"));
}

TEST(Script, AReportTakesOneCoreOfItsOwnPartition) {
  ScriptHead head = usual_head();
  head.site = {.partition = "gpu", .account = "ours", .report_partition = "cpu", .directives = {"--constraint=h100"}};
  EXPECT_THAT(report_script(head, {"a", "b"}, {}),
              AllOf(HasSubstr("--nodes=1\n"), HasSubstr("--partition=cpu\n"), HasSubstr("--account=ours\n"),
                    HasSubstr("runs=a,b\n"), Not(HasSubstr("gpu")), Not(HasSubstr("h100"))));
}

}  // namespace
}  // namespace halocell::jobs
