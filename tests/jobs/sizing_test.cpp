#include "jobs/slurm/sizing.hpp"

#include "jobs/slurm/slurm.hpp"
#include "model/presets.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"

namespace halocell::jobs {
namespace {

using test::is_refused_with;

Resources timed(double work_seconds, double checkpoint_seconds, const Site& site) {
  Resources resources;
  set_time(resources, work_seconds, {.checkpoint_seconds = checkpoint_seconds}, site);
  return resources;
}

TEST(Sizing, TheLimitIsTheForecastWithAMarginInWholeMinutes) {
  const Resources resources = timed(4000, 10, {});
  EXPECT_EQ(resources.limit_seconds, 86 * 60);  // 5,000 s, two checkpoints, and two minutes to launch.
  EXPECT_EQ(resources.attempts, 1);
  EXPECT_EQ(resources.warning_seconds, 50);
  EXPECT_EQ(timed(1, 1, {}).warning_seconds, 0);
}

TEST(Sizing, AWeekInAQueueOfADayTakesSeveralJobs) {
  const Resources resources = timed(7 * 86400, 100, {.limits = {.seconds = 86400}});
  EXPECT_EQ(format_time_limit(resources.limit_seconds), "1-00:00:00");
  EXPECT_EQ(resources.attempts, 9);
  EXPECT_EQ(format_time_limit(timed(1e30, 1, {}).limit_seconds), "364-00:00:00");
}

TEST(Sizing, JobsTooShortForTheirCheckpointsAreRefused) {
  EXPECT_THAT([] { timed(86400, 200, {.limits = {.seconds = 600}}); }, is_refused_with("most of their time"));
}

TEST(Sizing, CheckpointsTakeLittleOfARunButComeInEveryJob) {
  EXPECT_EQ(checkpoint_interval_seconds(1, {}), 600);
  EXPECT_EQ(checkpoint_interval_seconds(100, {}), 5000);
  EXPECT_EQ(checkpoint_interval_seconds(100, {.limits = {.seconds = 3600}}), 1800);
}

TEST(Sizing, MemoryHasAMarginAsFarAsTheNodesAllow) {
  const model::Forecast forecast{
      .job = {.problem = {rules::parse_rule("Life")}, .placement = {.ranks = 4, .ranks_per_node = 2}},
      .bytes_per_device = Index{1000} << 20};
  const auto memory = [&](const Site& site) { return resources_for({}, forecast, site).mebibytes_per_node; };
  EXPECT_EQ(memory({.margin = 0}), 2573);
  EXPECT_EQ(memory({.margin = 1}), 2 * 2573);
  EXPECT_EQ(memory({.limits = {.mebibytes = 2600}}), 2573);
  EXPECT_EQ(memory({.limits = {.mebibytes = 3000}}), 2700);
  EXPECT_EQ(memory({.mebibytes = parse_mebibytes("1.5 TB")}), 1536 * 1024);
  EXPECT_EQ(memory({.mebibytes = parse_mebibytes("none")}), 0);
  EXPECT_THAT([&] { memory({.limits = {.mebibytes = 2000}}); }, is_refused_with("nodes have 2000M"));
  EXPECT_THAT([] { parse_mebibytes("64"); }, is_refused_with("like 500M"));
  EXPECT_EQ(resources_for(*model::machine_preset("h100-infiniband"), forecast, {}).gpus_per_node, 2);
}

TEST(Sizing, GpusGetRoomForACheckpointsCopyWhereTheNodesHaveIt) {
  const model::Forecast forecast{.job = {.problem = {rules::parse_rule("Life"), {1 << 18, 3 << 15, 1}},
                                         .overheads = {.checkpoint_every_seconds = 600}},
                                 .step_seconds = 1000};
  const auto memory = [&](std::optional<Index> of_node) {
    const Site site{.limits = {.mebibytes = of_node}, .margin = 0};
    return resources_for(*model::machine_preset("h100-infiniband"), forecast, site).mebibytes_per_node;
  };
  EXPECT_EQ(memory(64000), memory({}) + 4096);
  EXPECT_EQ(memory(5000), memory({}));
}

TEST(Limits, ComeFromWhatSlurmPrints) {
  const std::string partitions =
      "debug|5:00|2|1-infinite|1000\ngpu*|2-00:00:00|10|1-64|256000\ngpu*|2-00:00:00|6|1-64|512000\n";
  const Limits usual = parse_limits(partitions, "JobRequeue   = 0\nMaxArraySize   = 1001\n", true);
  EXPECT_EQ(usual.seconds, 2 * 86400);
  EXPECT_EQ(usual.nodes, 16);
  EXPECT_EQ(usual.mebibytes, 512000);
  EXPECT_EQ(usual.array_tasks, 1001);
  EXPECT_FALSE(usual.requeues);
  EXPECT_EQ(parse_limits(partitions, "", false).seconds, 300);
  EXPECT_EQ(parse_limits("", "MaxArraySize = 1001\nSchedulerParameters = a,max_array_tasks=50\n", true).array_tasks,
            50);
  const Limits none = parse_limits("all*|infinite|4|1-2|1\n", "", true);
  EXPECT_TRUE(!none.seconds && none.requeues && none.nodes == 2);
  // Slurm's figure for a node whose memory was never configured.
  EXPECT_FALSE(none.mebibytes);
}

}  // namespace
}  // namespace halocell::jobs
