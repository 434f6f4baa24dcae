// What a record and a file of statistics keep of schedules, and of replicas' own starts.
#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "io/record/record_json.hpp"
#include "io/record/stats_file.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

Problem annealed_replicas() {
  Problem problem{rules::parse_rule("potts"), {8, 8, 1}};
  problem.set_replicas({{problem.rule, 1, 0.25, "=a,b.rle"}, {problem.rule, 2, 0.5, "c.rle"}});
  problem.schedules = {{"temperature", {{0, 2}, {10, 0.5}}}};
  return problem;
}

TEST(StudyRecord, GivesBackSchedulesAndStarts) {
  const ScratchFiles folder;
  const std::string text = io::to_json({.problem = annealed_replicas(), .transport = "none", .config = {1, 1, 1, 1}});
  write_file(folder / "record.json", text);
  const Problem problem = io::read_record(folder / "record.json").problem;
  EXPECT_EQ(problem.scheduled(4), annealed_replicas().scheduled(4));
  EXPECT_EQ(problem.replica(1).soup, 0.5);
  EXPECT_EQ(problem.replica(0).input, "=a,b.rle");

  write_file(folder / "record.json", replaced(text, "\"temperature\": {", "\"heat\": {"));
  EXPECT_THAT([&] { io::read_record(folder / "record.json"); }, is_refused_with("no such parameter"));
}

TEST(StudyRecord, RowsHaveAScheduledParameterOnceAndAFileAsText) {
  const io::StatsColumns columns(annealed_replicas(), {"temperature"});
  EXPECT_EQ(columns.heading(), "generation,population,energy,mx,my,temperature,replica,seed,q,soup,input\n");
  EXPECT_EQ(columns.row(4, 0, {64, {60, 4}, 0, 0, {-64, 32, 0}}, std::array{1.4}),
            "4,4,-1,0.5,0,1.4,0,1,5,0.25,\"'=a,b.rle\"\n");
}

}  // namespace
}  // namespace halocell::test
