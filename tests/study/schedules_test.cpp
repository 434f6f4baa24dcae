#include "tests/study/plain_study.hpp"

namespace halocell::test {
namespace {

class Schedules : public PlainStudy {
 protected:
  /// The schedule 2:high,4:low, against a run for each value that goes on from the one before.
  void expect_cells_of_separate_runs(const std::string& rule, const std::string& name, double high, double low) const {
    const std::string start = rule + " --size 140x36 --soup 0.5 --replicas seed=1,2 ";
    run(fmt::format("{} --param {}={} --steps 3 --output a.h5", start, name, high));
    run(fmt::format("{} --input a.h5 --param {}={} --steps 1 --output b.h5", rule, name, (high + low) / 2));
    const nlohmann::json wanted = run(fmt::format("{} --input b.h5 --param {}={} --steps 5", rule, name, low));
    const std::string scheduled = fmt::format("{} --schedule {}=2:{},4:{} --steps ", start, name, high, low);
    EXPECT_EQ(run(scheduled + "9 --halo-depth 4 --split 1x2x1", 2)["checksum"], wanted["checksum"]);
    EXPECT_EQ(halocell("run --json --backend reference " + scheduled + "9").json()["checksum"], wanted["checksum"]);
    run(scheduled + "3 --checkpoint k.h5");
    EXPECT_EQ(run(scheduled + "9 --checkpoint k.h5 --resume")["checksum"], wanted["checksum"]);
  }
};

TEST_P(Schedules, AnnealIsing) { expect_cells_of_separate_runs("--rule ising", "temperature", 4, 1); }

TEST_P(Schedules, AnnealARuleInGates) { expect_cells_of_separate_runs("--rule potts", "temperature", 2, 0.5); }

TEST_P(Schedules, ReachTheMasksOfARunOnItsOwn) {
  write("rule.hpp", "FIELD(uint8_t, s, 0, 1); PARAMETER(float, p, 0.5); UPDATE { cell.s = chance(p); }");
  run("--rule rule.hpp --size 64x4 --soup 0 --schedule p=0:1,1:0,2:1,3:0 --steps 4 --stats s.csv");
  EXPECT_EQ(read("s.csv"), "generation,population,density,p\n0,0,0,1\n1,256,1,0\n2,0,0,1\n3,256,1,0\n4,0,0,0\n");
}

TEST_P(Schedules, GiveEachStepItsValueForLongerThanTheirRing) {
  write("rule.hpp", R"(FIELD(double, sum); PARAMETER(double, a, 0); PARAMETER(int, k, 0);
    START { cell.sum = a; } UPDATE { cell.sum += a + k; } MEAN(now) { return a; } MEAN(total) { return cell.sum; })");
  const nlohmann::json record =
      run("--rule rule.hpp --size 40x40 --schedule a=0:5,4096:4101 --schedule k=10:0,14:1 --steps 3000");
  EXPECT_EQ(record["observables"]["now"], 3005);
  // k is 1 from generation 12 on.
  EXPECT_EQ(record["observables"]["total"], 5 + 3000 * 5 + 2999 * 1500 + 2988);
}

ON_CPU_AND_GPU(Schedules);

class ScheduleFiles : public ProgramTest {
 protected:
  nlohmann::json checksum(const std::string& schedules) const { return halocell(run_ + schedules).json()["checksum"]; }

  const std::string run_ = "run --rule domany-kinzel --size 500 --soup 0.5 --steps 30 --json ";
};

TEST_F(ScheduleFiles, GiveWhatTheirPointsDo) {
  const nlohmann::json wanted = checksum("--schedule p1=0:0.9,10:0.7,20:0.8 --schedule p2=0:1,20:0.5");
  write("both.csv", "time,Generation,P1,p2\r\n06:00,0,0.9,1\r\n07:00,10,0.7,\r\n08:00,20,0.8,0.5\r\n");
  write("more.csv", "generation,first,p2,rain\n0,0.9,1,0\n10,0.7,,0\n20,0.8,0.5,1\n");
  EXPECT_EQ(checksum("--schedule both.csv"), wanted);
  EXPECT_EQ(checksum("--schedule p1=more.csv:first --schedule p2=more.csv"), wanted);
  EXPECT_NE(checksum(""), wanted);
  expect_refusal(run_ + "--schedule more.csv", "has a column 'first'");
}

TEST_F(ScheduleFiles, AreRefusedWithTheCause) {
  write("falling.csv", "generation,p1\n5,0.5\n5,0.6\n");
  write("hours.csv", "hour,p1\n5,0.5\n");
  expect_refusal(run_ + "--schedule falling.csv", "falling.csv:3: the generations of the schedule of p1 must rise");
  expect_refusal(run_ + "--schedule hours.csv", "needs a column named generation");
  expect_refusal(run_ + "--schedule p1=0:0.5,9:1.5", "1.5");
  expect_refusal(run_ + "--schedule p1=0.5", "GENERATION:VALUE");
  expect_refusal(run_ + "--schedule p3=0:1", "has no parameter 'p3', only: p1, p2");
  expect_refusal(run_ + "--schedule p1=0:1 --param p1=1", "cannot be given with --param");
  expect_refusal("run --rule potts --size 8x8 --steps 1 --schedule q=0:3,5:4", "sets the range");
}

TEST_F(ScheduleFiles, AreAPartOfTheProblemThatACheckpointKeeps) {
  checksum("--schedule p1=0:0.9,40:0.7 --checkpoint k.h5");
  expect_refusal(run_ + "--schedule p1=0:0.9,41:0.7 --checkpoint k.h5 --resume", "its schedule of p1 is");
  expect_refusal(run_ + "--param p1=0.7 --checkpoint k.h5 --resume", "not none");
  expect_refusal("run --input k.h5 --steps 5", "give that --schedule again, or --param p1=VALUE");
}

TEST_F(ScheduleFiles, LeaveARecordAndAnArrayTheValueOfItsGeneration) {
  EXPECT_EQ(halocell(run_ + "--schedule p1=0:1,60:0.5 --output end.npy").json()["parameters"]["p1"], 0.75);
  EXPECT_EQ(halocell("run --input end.npy --steps 1 --json").json()["parameters"]["p1"], 0.75);
}

}  // namespace
}  // namespace halocell::test
