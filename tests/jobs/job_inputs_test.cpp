// The files of a study in a job: those that it reads are copied, and those that it writes are placed.
#include "base/text.hpp"
#include "tests/jobs/slurm_stand_ins.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

const std::string kStudy =
    "--rule rule.hpp --steps 6 --layer b=two/map.npy --layer c=./two/map.npy --schedule wind.csv ";

class JobInputs : public Submit {
 protected:
  JobInputs() {
    write("sizes.hpp", "constexpr int kModulus = 1000;\n");
    write("rule.hpp", R"(#include "sizes.hpp"
      FIELD(int, n); LAYER(uint8_t, a); LAYER(uint8_t, b); LAYER(uint8_t, c); TABLE(int, w[2]);
      PARAMETER(double, wind, 0, 0, 99, "Of the test.");
      START { cell.n = cell.a; }
      UPDATE { cell.n = (at(1, 0).n + w[0] * cell.a + w[1] * cell.b + 7 * cell.c + int(wind)) % kModulus; })");
    write("w.csv", "2\n3\n");
    write("wind.csv", "generation,wind\n0,0\n6,60\n");
    shell("mkdir one two");
    write_soup("one/map.npy", 1);
    write_soup("two/map.npy", 2);
  }

  void write_soup(const std::string& name, int seed) const {
    local_checksum(fmt::format("--size 40x24 --soup 0.5 --steps 0 --seed {} --output {}", seed, name));
  }
  int copies(const std::string& name) const {
    return occurrences(shell("find . -path '*/inputs/*' -name " + name).out, "\n");
  }
};

TEST_F(JobInputs, BringTheWorldFileThatPlacesAPicture) {
  write_soup("start.png", 1);
  write("start.pgw", "30\n0\n0\n-30\n15\n985\n");
  const Outcome outcome =
      halocell("sweep --local --job-dir j --vary seed=1 -- --input start.png --steps 1 --output end.png");
  EXPECT_EQ(shell("cat $(find j -name end.pgw)").out, read("start.pgw")) << outcome;
}

TEST_F(JobInputs, AreCopiedOnceEachAndBelongToTheProblem) {
  const std::string flags = kStudy + "--layer a=one/map.npy --table w=w.csv";
  const std::string folder = "T=2:" + kAwkwardName;
  const std::string submit = "submit --machine cpu.json --json --job-dir " + jobs::shell_word(folder) + " -- " + flags;
  const nlohmann::json checksum = local_checksum(flags);
  run(submit).json();
  EXPECT_EQ(copies("map.npy"), 2);
  for (const auto& [name, other] : std::map<std::string, std::string>{
           {"w.csv", "2\n4\n"}, {"wind.csv", "generation,wind\n0,0\n6,66\n"}, {"one/map.npy", read("two/map.npy")}}) {
    const std::string before = read(name);
    write(name, other);
    refused(submit, "already holds another job");
    write(name, before);
  }
  refused("scaling --machine cpu.json --job-dir weak --scaling weak --nodes 1,2 -- " + flags, "has one size");
  shell("rm -r one two *.csv *.hpp");
  const Outcome job = start_job(folder + "/job.sbatch");
  ASSERT_EQ(job.exit_code, 0) << job;
  EXPECT_EQ(read_json(folder + "/record.json")["checksum"], checksum);
}

TEST_F(JobInputs, OfReplicasAreCopiedToo) {
  const std::string flags = "--replicas input=one/map.npy,two/map.npy --steps 5";
  const nlohmann::json checksum = local_checksum(flags);
  refused("submit --machine cpu.json --job-dir 'a;b' -- " + flags, "a plainer name");
  run("submit --machine cpu.json --job-dir a,b --json -- " + flags).json();
  shell("rm -r one two");
  const Outcome job = start_job("a,b/job.sbatch");
  ASSERT_EQ(job.exit_code, 0) << job;
  EXPECT_EQ(read_json("a,b/record.json")["checksum"], checksum);
}

TEST_F(JobInputs, MayBeVariedButNotChanged) {
  write("v.csv", "5\n1\n");
  const std::string sweep = "sweep --local --job-dir job --json --vary layer.a=one/map.npy,two/map.npy --vary table.w=";
  const std::string flags = " -- --backend cpu " + kStudy;
  run(sweep + "w.csv" + flags).json();
  EXPECT_EQ(run(sweep + "w.csv,v.csv" + flags).json().at("finished_cases"), 4);
  for (const char* files : {"--layer a=one/map.npy --table w=v.csv", "--layer a=two/map.npy --table w=w.csv"})
    EXPECT_THAT(read("job/results.csv"), HasSubstr(local_checksum(kStudy + files).dump())) << files;
  write_soup("one/map.npy", 3);
  refused(sweep + "w.csv" + flags, "before the file of layer.a=one/map.npy changed");
}

TEST_F(JobInputs, EachCaseWritesItsOwnFilmsAndAnalysesAndItsMeansArePlotted) {
  const std::string sweep =
      "sweep --local --job-dir job --json --vary soup=0.3,0.5 --vary seed=1..3 -- --backend cpu " +
      std::string("--size 32x32 --steps 8 --burn-in 2 --frames film.gif --means-table m.csv --histogram ");
  refused(sweep + "state=one/h.csv", "a bare name");
  run(sweep + "state=h.csv").json();
  for (const fs::path& each : fs::directory_iterator(path("job/cases"))) {
    EXPECT_EQ(shell("cd '" + each.string() + "' && LC_ALL=C ls | xargs").out,
              "attempts.log film.gif flags h.csv m.csv record.json run.log\n");
  }
  refused(sweep + "state=h.csv --enlarge 2", "other measurements or outputs");
  run("gather job --json --means-plot chosen.svg --means-table means.csv").json();
  run("gather job --json --means-plot soup.svg --means-against soup").json();
  EXPECT_THAT(read("chosen.svg"), HasSubstr("seed=3"));
  EXPECT_EQ(read("chosen.svg"), read("soup.svg"));
  EXPECT_EQ(occurrences(read("means.csv"), "\n"), 7);
}

}  // namespace
}  // namespace halocell::test
