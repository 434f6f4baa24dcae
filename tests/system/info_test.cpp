#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using Info = ProgramTest;
using ::testing::HasSubstr;

TEST_F(Info, NamesWhatARunWouldUse) {
  const nlohmann::json info = halocell("info --json", {.prelude = "export HALOCELL_CACHE=$PWD/kept"}).json();
  EXPECT_THAT(halocell("--version").out, HasSubstr(info.at("version").get<std::string>()));
  EXPECT_THAT(info.at("found").at("cache").at(0).get<std::string>(), ::testing::EndsWith("/kept"));
  EXPECT_THAT(info.at("found").at("mpi").at(0).get<std::string>(), HasSubstr("MPI"));
  EXPECT_FALSE(info.at("missing").contains("compiler"));
}

TEST_F(Info, SaysWhatIsMissingAndWhatThatCosts) {
  const Outcome outcome = halocell("info", {.prelude = "export HALOCELL_CXX=false CUDA_VISIBLE_DEVICES="});
  EXPECT_EQ(outcome.exit_code, 0);
  const std::string missing = outcome.out.substr(outcome.out.find("Missing:"));
  EXPECT_THAT(missing, HasSubstr("false cannot compile C++20"));
  EXPECT_THAT(missing, HasSubstr("Runs take the CPU."));
}

}  // namespace
}  // namespace halocell::test
