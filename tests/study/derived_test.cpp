// Quantities that are derived from observables and from means, their table and plot, and the study of the Potts model.
#include <nlohmann/json.hpp>

#include <cmath>
#include <regex>

#include "base/text.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class Derived : public ProgramTest {
 protected:
  json run(const std::string& flags, const Launch& launch = {}) const {
    return halocell("run --json --threads 1 " + flags, launch).json();
  }

  std::vector<double> column(const std::string& file, const std::string& name) const {
    const std::vector<std::string> lines = split(trimmed(read(file)), "\n");
    const std::vector<std::string> names = split(lines.front(), ",");
    std::vector<double> values;
    for (std::size_t row = 1; row < lines.size(); ++row)
      values.push_back(std::stod(split(lines[row], ",").at(std::ranges::find(names, name) - names.begin())));
    return values;
  }

  const std::string ising = "--backend cpu --rule ising --size 8x8 --soup 1 ";
};

TEST_F(Derived, FormulasFollowTheRulesOfArithmetic) {
  const std::vector<std::pair<std::string, double>> cases{{"1 + 2 * 3 - 8 / 4 / 2", 6},
                                                          {"-2^2", -4},
                                                          {"2^3^2", 512},
                                                          {"2**-1 - -.5e1", 5.5},
                                                          {"10 - 3 - 2", 5},
                                                          {"pow(Temperature, 2) * cells", 576},
                                                          {"min(1, 2) + max(3, abs(-4)) + sqrt(9)", 8},
                                                          {"log(exp(2)) * cos(pi)", -2},
                                                          {"(energy < -1) + (state_0 >= 1) + population", 65},
                                                          {"f0 * f1", -24}};
  std::string flags = ising + "--steps 0 --param temperature=3";
  for (std::size_t i = 0; i < cases.size(); ++i) flags += fmt::format(" --derive 'f{}={}'", i, cases[i].first);
  const json observed = run(flags).at("observables");
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_DOUBLE_EQ(observed.at(fmt::format("f{}", i)), cases[i].second) << cases[i].first;
}

TEST_F(Derived, AgreeWithTheBuiltInOnesAndWithTheRows) {
  const json means = run(ising +
                         "--param temperature=3 --steps 6000 --burn-in 100 --stats s.csv "
                         "--derive 'u=1-mean(abs_magnetisation^4)/(3*mean(abs_magnetisation^2)^2)' "
                         "--derive 'c=cells*var(energy)/temperature^2' --derive 'both=energy*abs_magnetisation' "
                         "--derive 'cov=mean(energy*abs_magnetisation)-mean(energy)*mean(abs_magnetisation)'")
                         .at("means");
  for (const char* key : {"mean", "error"}) {
    EXPECT_NEAR(means.at("u").at(key), means.at("binder").at(key), 1e-12);
    EXPECT_NEAR(means.at("c").at(key), means.at("specific_heat").at(key), 1e-12);
  }
  const std::vector<double> e = column("s.csv", "energy");
  const std::vector<double> m = column("s.csv", "abs_magnetisation");
  double covariance = 0;
  for (std::size_t i = 101; i < e.size(); ++i)
    covariance += (e[i] - means["energy"]["mean"].get<double>()) * m[i] / 5900;
  EXPECT_NEAR(means.at("cov").at("mean"), covariance, 1e-12);
  EXPECT_EQ(column("s.csv", "both").back(), e.back() * m.back());
}

// A cell is 1 with probability p, and is drawn anew once in 4 steps, so all is known of the means.
TEST_F(Derived, ErrorsCoverTheExactValuesAsOftenAsTheyShould) {
  write("coins.hpp", R"(
    PARAMETER(double, p, 0.3, 0, 1, "");
    FIELD(uint8_t, s, 0, 1);
    START { cell.s = chance(p); }
    UPDATE { if (chance(0.25)) cell.s = chance(p); }
    MEAN(a) { return cell.s; }
    MEAN(b) { return x < 2 ? 2 * cell.s : 0; }
    DERIVED(fano, cells * var(a) / mean(a));
    DERIVED(correlation, (mean(a * b) - mean(a) * mean(b)) / sqrt(var(a) * var(b)));
    DERIVED(decay, log(mean(exp(-cells * a / 8))));
  )");
  const json record = run("--backend cpu --rule coins.hpp --size 4x4 --steps 4000 --burn-in 0 --replicas seed=1..100");
  for (const auto& [name, exact] : {std::pair("fano", 0.7), std::pair("correlation", std::sqrt(0.5)),
                                    std::pair("decay", 16 * std::log(0.7 + 0.3 * std::exp(-0.125)))}) {
    std::vector<double> misses;
    for (const json& replica : record.at("replicas")) {
      const json& estimate = replica.at("means").at(name);
      if (!estimate.at("error").is_null())
        misses.push_back(std::abs(estimate["mean"].get<double>() - exact) / estimate["error"].get<double>());
    }
    const auto share_within = [&](double errors) {
      return static_cast<double>(std::ranges::count_if(misses, [&](double miss) { return miss < errors; })) /
             static_cast<double>(misses.size());
    };
    EXPECT_GT(misses.size(), 70) << name;
    EXPECT_NEAR(share_within(1), 0.68, 0.12) << name;
    EXPECT_GT(share_within(2), 0.88) << name;
    const json& pooled = record.at("pooled").at(0).at("means").at(name);
    EXPECT_NEAR(pooled.at("mean"), exact, 3 * pooled.at("error").get<double>()) << name;
    EXPECT_LT(pooled.at("error"), 0.005) << name;
  }
  const json brief = run("--backend cpu --rule coins.hpp --size 4x4 --steps 200 --burn-in 0 --replicas seed=1,2");
  EXPECT_EQ(brief.at("replicas").at(0).at("means").at("fano").at("withheld"), "too short");
}

TEST_F(Derived, SurviveAResumeWithTheSameBits) {
  const std::string flags = ising + "--replicas seed=1..3 --burn-in 5 --derive 'q=mean(energy*density)/mean(density)' ";
  const json whole = run(flags + "--derive 'late=var(energy*density)' --steps 300");
  const std::string piece = flags + "--checkpoint c.h5 --resume ";
  run(piece + "--steps 131", {.ranks = 2});
  expect_refusal("run " + piece + "--steps 300 --derive 'r=mean(1/energy)'", "leave out the new --derive");
  const json resumed = run(piece + "--derive 'late=var(energy*density)' --steps 300");
  for (const char* key : {"replicas", "pooled"}) EXPECT_EQ(resumed.at(key), whole.at(key)) << key;
}

TEST_F(Derived, MistakesAreRefusedWithTheirCause) {
  for (const auto& [formula, words] :
       std::vector<std::pair<std::string, std::string>>{{"a=mean(energy) * energy", "like mean(energy)"},
                                                        {"a=mean((energy - mean(energy))^2)", "like mean(energy)"},
                                                        {"a=mean(mean(energy))", "write var(x)"},
                                                        {"a=mean(spin)", "ising has no 'spin'"},
                                                        {"a=ln(2)", "'ln' is not a function"},
                                                        {"a=min(1)", "min takes 2 arguments, not 1"},
                                                        {"a=(1", "a ) is missing at the end"},
                                                        {"a=2 energy", "an operator is missing before 'energy'"},
                                                        {"a=" + std::string(99, '(') + "1", "nest at most"},
                                                        {"binder=1", "already has a meaning"},
                                                        {"mean(energy)", "NAME=FORMULA"}}) {
    expect_refusal(fmt::format("run {}--steps 1 --burn-in 0 --derive '{}'", ising, formula), words);
  }
  expect_refusal("run " + ising + "--steps 1 --derive 'a=mean(energy)'", "needs --burn-in");
  write("bad.hpp", "FIELD(int, n);\nUPDATE {}\nDERIVED(a, mean(m));\n");
  expect_refusal("run --rule bad.hpp --steps 1 --size 8x8 --soup 1", "bad.hpp, line 3: ");
}

TEST_F(Derived, TheTableAndThePlotHaveThePooledMeans) {
  const std::string flags = "--backend reference --rule domany-kinzel --size 32 --soup 1 --steps 900 --burn-in 50 ";
  const json record = run(flags +
                          "--replicas p2=0.8,0.9 --replicas p1=0.9,0.95,0.85 --replicas seed=1..3 "
                          "--derive 'v=var(density)' --means-table m.csv --means-plot m.svg --means-of v");
  EXPECT_THAT(read("m.csv"), ::testing::StartsWith("rule,size,p1,p2,soup,seeds,samples,v,v.error,withheld\n"
                                                   "\"domany-kinzel\",32,0.9,0.8,1,3,2550,"));
  int bars = 0;
  for (std::size_t row = 0; row < 6; ++row) {
    const json& pooled = record.at("pooled").at(row).at("means").at("v");
    EXPECT_EQ(column("m.csv", "v").at(row), pooled.at("mean"));
    bars += pooled.at("error").is_null() ? 0 : 1;
  }
  const std::string plot = read("m.svg");
  EXPECT_GT(bars, 2);
  EXPECT_EQ(occurrences(plot, "h8m-4"), bars);
  EXPECT_EQ(occurrences(plot, "<polyline"), 2);
  EXPECT_THAT(plot, ::testing::AllOf(HasSubstr(">p2=0.9<"), HasSubstr(">p1<")));

  expect_refusal("run " + flags + "--means-plot a.svg --replicas seed=1,2", "a parameter that takes several values");
  expect_refusal("run " + flags + "--means-plot a.svg --replicas p1=0,1 --means-against p2", "only against: p1");
  expect_refusal("run " + flags + "--means-table a.csv --means-of v", "only of: density, density_2");
  expect_refusal("run " + flags + "--means-table a.svg", "must end in .csv");
  expect_refusal("run " + flags + "--means-table s.csv --stats s.csv", "named as an output twice");
}

TEST_F(Derived, FormulasAndRowsGoByASchedule) {
  const std::string flags = ising + "--steps 400 --burn-in 10 --derive 'c=cells*var(energy)/temperature^2' ";
  const json record = run(flags + "--schedule temperature=0:1,8:3 --derive 'et=energy*temperature' --stats s.csv");
  EXPECT_EQ(column("s.csv", "temperature").at(2), 1.5);
  EXPECT_EQ(column("s.csv", "et").at(2), 1.5 * column("s.csv", "energy").at(2));
  EXPECT_EQ(record.at("schedules").at("temperature").at("points"), json::parse("[[0, 1], [8, 3]]"));
  const json& means = record.at("means");
  const double variance = means["energy_2"]["mean"].get<double>() - std::pow(means["energy"]["mean"].get<double>(), 2);
  for (const char* name : {"c", "specific_heat"})
    EXPECT_NEAR(means.at(name).at("mean"), 64 * variance / 9, 1e-9) << name;
}

TEST_F(Derived, ReplicasArePooledAndPlottedByTheirSoups) {
  const json record =
      run("--backend reference --size 16x16 --steps 40 --burn-in 0 --replicas soup=0.2,0.6 "
          "--replicas seed=1..2 --derive 'kept=mean(density)/soup' --means-plot m.svg --stats s.csv");
  ASSERT_EQ(record.at("pooled").size(), 2);
  const json& dense = record.at("pooled").at(1);
  EXPECT_EQ(dense.at("soup"), 0.6);
  EXPECT_EQ(dense.at("replicas"), json({2, 3}));
  EXPECT_DOUBLE_EQ(dense["means"]["kept"]["mean"], dense["means"]["density"]["mean"].get<double>() / 0.6);
  EXPECT_EQ(column("s.csv", "soup").at(2), 0.6);
  EXPECT_THAT(read("m.svg"), HasSubstr(">soup<"));
}

using PottsStudy = ProgramTest;

TEST_F(PottsStudy, FindsTheCriticalTemperatureWithinItsError) {
  const Outcome outcome = shell(fmt::format("SEEDS=8 HALOCELL={} '{}' --small potts --backend reference --threads 1",
                                            program(), source_path("examples/potts/run.sh").string()));
  ASSERT_EQ(outcome.exit_code, 0) << outcome;
  std::smatch found;
  ASSERT_TRUE(std::regex_search(outcome.out, found, std::regex(R"(cross at T = (\S+) \+- (\S+))"))) << outcome;
  EXPECT_NEAR(std::stod(found[1]), 1 / std::log(1 + std::sqrt(3.0)), 2 * std::stod(found[2]));
  EXPECT_LT(std::stod(found[2]), 0.01);
  EXPECT_EQ(occurrences(read("potts/binder.svg"), "<polyline"), 2);
}

}  // namespace
}  // namespace halocell::test
