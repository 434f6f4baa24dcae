// `halocell vlasov` as a user starts it: its files, its refusals, its ranks, its checkpoints and its tuner.
#include <nlohmann/json.hpp>

#include <csignal>

#include "base/text.hpp"
#include "comm/libraries.hpp"
#include "comm/transports/transport.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"
#include "tests/workloads/clusters.hpp"

namespace halocell::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kStar = "vlasov --model king --y0 0.3 --kick -0.05 --particles 2e3 --cells 32 --rmax 3 --dt 0.04 ";
const std::string kCloud = "vlasov --input in.npy --cells 32 --rmax 3 --dt 0.02 --steps 5 ";

class VlasovCommand : public ProgramTest {
 protected:
  void write_cloud(const Particles& particles) const {
    write("in.npy", npy_bytes("'<f8'", fmt::format("{}, 4", particles.size()), particles));
  }
  nlohmann::json record(const std::string& arguments, const Launch& launch = {}) const {
    return halocell(arguments + " --json --threads 1", launch).json();
  }

  void expect_the_same_on_ranks(const std::string& flags, const Launch& launch) const {
    const std::string outputs = "--steps 40 --output {0}.npy --fields {0}-fields.npy --stats {0}.csv ";
    const nlohmann::json alone = record(kStar + fmt::format(fmt::runtime(outputs), "one") + "--backend cpu");
    const nlohmann::json shared = record(kStar + fmt::format(fmt::runtime(outputs), "many") + flags, launch);
    EXPECT_EQ(shared["ranks"], launch.ranks);
    EXPECT_EQ(shared["checksum"], alone["checksum"]);
    for (const std::string ending : {".npy", "-fields.npy", ".csv"})
      EXPECT_TRUE(read("many" + ending) == read("one" + ending)) << ending;
  }
};

TEST_F(VlasovCommand, WritesItsFiles) {
  const nlohmann::json json =
      record(kStar + "--steps 20 --output p.npy --fields f.npy --stats s.csv --plot s.svg --record r.json");
  EXPECT_EQ(nlohmann::json::parse(read("r.json")), json);
  EXPECT_THAT(read("p.npy"), HasSubstr("'descr': '<f8', 'fortran_order': False, 'shape': (2000, 4)"));
  EXPECT_EQ(npy_items<api::VlasovParticle>(read("p.npy")).size(), 2000);
  const auto fields = npy_items<api::VlasovNode>(read("f.npy"));
  ASSERT_EQ(fields.size(), 33);
  EXPECT_EQ(fields.front().lapse, json["central_lapse"]);
  EXPECT_NEAR(fields.back().mass, json["adm_mass"], 1e-14);
  const std::vector<std::string> rows = split(trimmed(read("s.csv")), "\n");
  ASSERT_EQ(rows.size(), 22);
  EXPECT_EQ(rows.front(), "time,adm_mass,max_compactness,central_lapse");
  EXPECT_EQ(parse_number<double>(split(rows.back(), ",").back()).value_or(0), json["central_lapse"]);
  EXPECT_THAT(read("s.svg"), ::testing::AllOf(HasSubstr("central lapse"), HasSubstr("greatest 2m/r")));
}

TEST_F(VlasovCommand, TellsItsForecastAndACollapseIsNoError) {
  const Outcome outcome = halocell(
      "vlasov --model king --y0 0.7 --kick -0.04 --particles 2000 --cells 96 --rmax 1.2 --dt 0.01 --steps 900");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("forecast: "));
  EXPECT_THAT(outcome.out, HasSubstr("  collapsed at step"));
}

TEST_F(VlasovCommand, WarnsOfMassThatIsLostAndKeepsAnInputsNameAsText) {
  write("<b>&.npy", npy_bytes("'<f8'", "2, 4", Particles{{1, 0, 0, 0.01}, {2.9, 3, 0, 0.01}}));
  const Outcome outcome =
      halocell("vlasov --input '<b>&.npy' --cells 32 --rmax 3 --dt 0.05 --steps 9 --plot p.svg --json");
  EXPECT_EQ(outcome.json()["particles_outside"], 1);
  EXPECT_THAT(outcome.err, HasSubstr("what reaches --rmax is lost"));
  EXPECT_THAT(read("p.svg"), ::testing::Not(HasSubstr("<b>")));
}

TEST_F(VlasovCommand, DoubtsAnOutcomeThatItsResolutionMayHaveMade) {
  const auto doubts = [&](const std::string& flags) {
    return record("vlasov --steps 1 " + flags)["doubts"].get<std::vector<std::string>>();
  };
  const std::string king = "--model king --y0 0.3 --cells 256 ";
  EXPECT_THAT(doubts(king + "--particles 2000 --rmax 4 --dt 0.015"), ElementsAre());
  EXPECT_THAT(doubts(king + "--particles 2000 --rmax 4 --dt 0.1"), ElementsAre(HasSubstr("take a --dt under 0.04")));
  EXPECT_THAT(doubts(king + "--particles 2000 --rmax 40 --dt 0.1"), ElementsAre(HasSubstr("can hide a collapse")));
  EXPECT_THAT(doubts(king + "--particles 100 --rmax 4 --dt 0.015"), ElementsAre(HasSubstr("only 100 particles")));
  ASSERT_EQ(halocell("vlasov --steps 0 --particles 2000 --rmax 4 --dt 1 --output in.npy " + king).exit_code, 0);
  EXPECT_THAT(doubts("--input in.npy --cells 256 --rmax 4 --dt 0.015"), ElementsAre());
  EXPECT_THAT(doubts("--input in.npy --cells 8 --rmax 4 --dt 0.015"), ElementsAre(HasSubstr("can hide a collapse")));
  EXPECT_THAT(doubts("--input in.npy --cells 256 --rmax 1 --dt 0.002"), ::testing::Contains(HasSubstr("leaves out")));
  expect_refusal("vlasov --model king --y0 3 --particles 2000 --cells 64 --rmax 2 --dt 0.01 --steps 1",
                 "give a --stop-lapse below that");
}

TEST_F(VlasovCommand, KeepsItsStatisticsWhenACheckpointsNameIsMistyped) {
  record(kStar + "--steps 9 --stats s.csv --checkpoint a.h5 --resume");
  record(kStar + "--steps 12 --stats s.csv --checkpoint a.h5 --resume");
  const std::string rows = read("s.csv");
  record(kStar + "--steps 2 --stats s.csv --checkpoint typo.h5 --resume");
  EXPECT_EQ(read("s.csv.old"), rows);
}

TEST_F(VlasovCommand, ReadsAnyTypeByteOrderAndLayout) {
  Particles particles = cloud(300, 6);
  std::vector<float> by_columns;
  for (const auto column :
       {&api::VlasovParticle::r, &api::VlasovParticle::w, &api::VlasovParticle::l, &api::VlasovParticle::n}) {
    for (api::VlasovParticle& particle : particles) particle.*column = by_columns.emplace_back(particle.*column);
  }
  write_cloud(particles);
  const nlohmann::json wanted = record(kCloud)["checksum"];
  write("in.npy", npy_bytes("'<f4'", "300, 4", by_columns, true));
  EXPECT_EQ(record(kCloud + "--slices 3")["checksum"], wanted);
  for (auto bytes = std::as_writable_bytes(std::span(particles)); !bytes.empty(); bytes = bytes.subspan(sizeof(double)))
    std::ranges::reverse(bytes.first(sizeof(double)));
  write("in.npy", npy_bytes("'>f8'", "300, 4", particles));
  EXPECT_EQ(record(kCloud)["checksum"], wanted);
}

TEST_F(VlasovCommand, RefusesBadParticlesAndWritesNothing) {
  for (const auto& [particle, words] :
       {std::pair{api::VlasovParticle{0, 0, 0, 0}, "row 7 has (r, w, L, n) = (0, 0, 0, 0), and r must"},
        {{1, NAN, 0, 0}, "must be finite"},
        {{1, 0, -1, 0}, "L must not be negative"},
        {{1, 0, 0, -1}, "n must not be negative"},
        {{1, 1e200, 0, 0}, "energy is too large"},
        {{1, 0, 0, 1e300}, "trapped surface"},
        {{1, 0, 0, 8}, "trapped surface"}}) {
    Particles particles = cloud(20, 7);
    particles[7] = particle;
    write_cloud(particles);
    expect_refusal(kCloud + "--output p.npy --stats s.csv --checkpoint c.h5", words);
  }
  for (const auto& [shape, words] :
       {std::pair{"4, 5", "must be (particles, 4)"}, {"0, 4", "one or more"}, {"6, 4", "cut short"}}) {
    write("in.npy", npy_bytes("'<f8'", shape, cloud(5, 8)));
    expect_refusal(kCloud + "--output p.npy", words);
  }
  EXPECT_THAT(files(), ElementsAre("in.npy"));
}

TEST_F(VlasovCommand, RefusesBadFlagsAndSparesItsInput) {
  write_cloud(cloud(20, 9));
  const std::string before = read("in.npy");
  const std::string grid = " --cells 8 --rmax 3 --dt 0.1 --steps 1 --output p.npy";
  for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
           {kStar, "--steps is missing"},
           {"vlasov" + grid, "where should the particles come from"},
           {"vlasov --model polytrope --y0 0.1 --particles 9" + grid, "--index is missing"},
           {"vlasov --model king --y0 0.1 --particles 1.5" + grid, "--particles must be a whole number"},
           {"vlasov --model king --y0 0.1 --particles 1e12" + grid, "do not fit"},
           {"vlasov --input in.npy --cells 8 --rmax nan --dt 0.1 --steps 1", "--rmax must be a number"},
           {kCloud + "--kick 0.1", "--kick is for a --model"},
           {kCloud + "--model king", "only one of"},
           {kCloud + "--kernel-shape 100,1,1024,8", "whole warps"},
           {kCloud + "--resume", "--resume needs --checkpoint"},
           {kCloud + "--output ./in.npy", "would replace"},
           {kCloud + "--output p.npy --fields p.npy", "would replace"},
           {kCloud + "--output p.npy --plot p.png", "end its name in .svg"},
           {kCloud + "--output p.npy --stats nowhere/s.csv", "cannot write"}})
    expect_refusal(arguments, words);
  EXPECT_THAT(files(), ElementsAre("in.npy"));
  EXPECT_TRUE(read("in.npy") == before);
}

TEST_F(VlasovCommand, StopsAtACheckpointForASignalOrTheTime) {
  const std::string slow = replaced(kStar, "0.04", "1e-7");  // It has no time to collapse.
  const std::string run = slow + "--checkpoint c.h5 --resume --json --threads 1 --output p.npy --steps ";
  for (const int signal : {SIGTERM, SIGINT}) {
    Process process = start(run + "1e8");
    ASSERT_TRUE(process.wait_until_it_says("forecast: "));
    process.signal_rank(0, signal);
    const Outcome outcome = process.finish();
    EXPECT_EQ(outcome.exit_code, 75) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("stopped by SIG"));
  }
  const Outcome late = halocell(run + "1e8 --wall-time 0.5");
  ASSERT_EQ(late.exit_code, 75) << late;
  EXPECT_THAT(files(), ::testing::Not(::testing::Contains("p.npy")));
  const std::int64_t done = nlohmann::json::parse(late.out)["steps"];
  const nlohmann::json resumed = halocell(run + std::to_string(done + 7)).json();
  EXPECT_EQ(resumed["start_step"], done);
  EXPECT_EQ(resumed["checksum"], record(slow + "--steps " + std::to_string(done + 7))["checksum"]);
}

TEST_F(VlasovCommand, KeepsACheckpointFromOtherRuns) {
  record(kStar + "--steps 9 --checkpoint c.h5");
  record("run --size 8x8 --soup 0.5 --steps 1 --checkpoint cells.h5");
  const std::string before = read("c.h5") + read("cells.h5");
  expect_refusal(kStar + "--steps 20 --checkpoint c.h5", "give --resume");
  expect_refusal(kStar + "--steps 5 --checkpoint c.h5 --resume", "past --steps 5");
  expect_refusal(replaced(kStar, "-0.05", "-0.06") + "--steps 20 --checkpoint c.h5 --resume", "another run");
  expect_refusal(kStar + "--steps 20 --checkpoint cells.h5 --resume", "no checkpoint of halocell vlasov");
  expect_refusal("run --size 8x8 --soup 0.5 --steps 1 --output c.h5", "would be lost");
  expect_refusal("run --size 8x8 --soup 0.5 --steps 1 --checkpoint c.h5 --resume", "'vlasov'");
  EXPECT_TRUE(read("c.h5") + read("cells.h5") == before);
}

TEST_F(VlasovCommand, GoesOnFromTheCheckpointBeforeADamagedOne) {
  const std::string run = kStar + "--checkpoint c.h5 --resume --json --steps ";
  halocell(run + "5").json();
  halocell(run + "10").json();
  std::string bytes = read("c.h5");
  bytes.at(bytes.size() - 1000) ^= 1;
  write("c.h5", bytes);
  const Outcome outcome = halocell(run + "15");
  EXPECT_THAT(outcome.err, HasSubstr("its particles are damaged"));
  EXPECT_EQ(outcome.json()["start_step"], 5);
  EXPECT_EQ(outcome.json()["checksum"], record(kStar + "--steps 15")["checksum"]);
  EXPECT_EQ(halocell("status --checkpoint c.h5.previous").out, "5\n");
}

TEST_F(VlasovCommand, TunesAndThenForecastsFromItsTimings) {
  const Launch own_cache{.prelude = "export HALOCELL_CACHE=$PWD/cache"};
  const nlohmann::json tuning =
      record("tune vlasov --backend cpu --seconds 0.3 --kernel-shape 32,1,4096,128", own_cache);
  EXPECT_EQ(tuning["trials"][0]["shape"], "32,1,4096,128");
  const nlohmann::json run = record(kStar + "--steps 1 --backend cpu", own_cache);
  EXPECT_EQ(run["kernel_shape"], tuning["shape"]);
  EXPECT_EQ(run["forecast"]["grade"], "calibrated");
  EXPECT_EQ(record("predict " + kStar + "--steps 1 --backend cpu", own_cache)[0]["step_seconds"],
            run["forecast"]["step_seconds"]);
}

class VlasovRanks : public VlasovCommand {
 protected:
  void SetUp() override {
    if (const auto why = comm::why_no_mpi()) GTEST_SKIP() << *why;
  }
};

TEST_F(VlasovRanks, GiveTheSameFiles) {
  expect_the_same_on_ranks("--backend cpu", {.ranks = 3});
  expect_the_same_on_ranks("--backend cpu --slices 5", {.ranks = 2});
}

TEST_F(VlasovRanks, MayOutnumberTheParticles) {
  write_cloud(cloud(2, 10));
  EXPECT_EQ(record(kCloud + "--backend cpu --output p.npy", {.ranks = 3})["checksum"], record(kCloud)["checksum"]);
  EXPECT_EQ(npy_items<api::VlasovParticle>(read("p.npy")).size(), 2);
}

TEST_F(VlasovRanks, ResumeOnAnotherCount) {
  write_cloud(cloud(500, 11));
  const std::string run = replaced(kCloud, "--steps 5", "--backend cpu --checkpoint c.h5 --resume");
  record(run + "--steps 2", {.ranks = 3});
  const nlohmann::json resumed = record(run + "--steps 5", {.ranks = 2});
  EXPECT_EQ(resumed["start_step"], 2);
  EXPECT_EQ(resumed["checksum"], record(kCloud)["checksum"]);
}

TEST_F(VlasovRanks, RefuseTogetherWhatOneOfThemReads) {
  Particles particles = cloud(20, 12);
  particles.back().n = -1;
  write_cloud(particles);
  expect_refusal(kCloud + "--backend cpu", "row 19", {.ranks = 2});
}

using GpuVlasovRanks = VlasovRanks;

TEST_F(GpuVlasovRanks, GiveTheSameFilesByMpiAndNccl) {
  SKIP_WITHOUT_GPU();
  expect_the_same_on_ranks("--backend cuda --transport mpi --slices 2", {.ranks = 2});
  if (comm::why_no_nccl()) GTEST_SKIP() << *comm::why_no_nccl();
  expect_the_same_on_ranks("--backend cuda --transport nccl", {.ranks = 3, .prelude = kNcclOnOneGpu});
}

}  // namespace
}  // namespace halocell::test
