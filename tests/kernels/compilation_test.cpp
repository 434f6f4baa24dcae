// From a program's text to loaded code: the cache, the host's compiler and NVRTC.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <future>
#include <latch>

#include "base/descriptor.hpp"
#include "device/host/host_device.hpp"
#include "device/jit/cache.hpp"
#include "device/jit/gpu_module.hpp"
#include "device/jit/host_compiler.hpp"
#include "kernels/analysis/value_runner.hpp"
#include "kernels/arrays/array_runner.hpp"
#include "kernels/fields/field_stepper.hpp"
#include "kernels/utility/peaks.hpp"
#include "rules/catalogue.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/looked_up_rule.hpp"
#include "tests/support/scramble_rule.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

Program program_of(const std::string& text) {
  return {"main.cpp", {{"main.cpp", text}}, {"-std=c++20", "-fPIC", "-shared"}};
}

class Cache : public ::testing::Test {
 protected:
  /// Each call opens the cache anew, as another process would.
  std::string binary(const Program& program = program_of("source"), const std::string& identity = "compiler") {
    const auto compile = [&](const Program& source) {
      ++compilations;
      return "binary of " + source.files.at(source.main);
    };
    return KernelCache(folder / "cache").binary(program, {identity, compile});
  }

  fs::path entry() const {
    for (const fs::path name : folder.names("cache")) {
      if (name.extension() != ".lock") return folder / "cache" / name;
    }
    return {};
  }

  ScratchFiles folder;
  std::atomic<int> compilations = 0;
};

TEST_F(Cache, CompilesAProgramOnce) {
  EXPECT_EQ(binary(), "binary of source");
  EXPECT_EQ(binary(), "binary of source");
  EXPECT_EQ(compilations, 1);
}

TEST_F(Cache, CompilesAgainWhenTheSourceAHeaderAFlagOrTheCompilerChanges) {
  Program program = program_of("source");
  binary(program);
  program.files["main.cpp"] = "edited";
  EXPECT_EQ(binary(program), "binary of edited");
  program.files["other.cpp"] = "other";
  binary(program);
  EXPECT_EQ(compilations, 2) << "a file that is not included does not count";
  program.files["main.cpp"] = "#include \"other.cpp\"";
  binary(program);
  program.files["other.cpp"] = "another";
  binary(program);
  program.main = "other.cpp";
  binary(program);
  program.flags.emplace_back("-mavx2");
  binary(program);
  binary(program, "newer compiler");
  EXPECT_EQ(compilations, 7);
}

TEST_F(Cache, ReplacesADamagedEntry) {
  binary();
  const std::string whole = read_file(entry());
  const std::string cut = whole.substr(0, whole.size() - 1);
  for (const std::string& damaged : {std::string(), cut, cut + "?", whole + "?"}) {
    folder.write(entry(), damaged);
    EXPECT_EQ(binary(), "binary of source");
    EXPECT_EQ(read_file(entry()), whole);
  }
  EXPECT_EQ(compilations, 5);
}

TEST_F(Cache, KeepsNothingOfAFailedCompilation) {
  const Compiler failing{"compiler", [](const Program& /*program*/) -> std::string { throw Failure("no"); }};
  EXPECT_THROW(KernelCache(folder / "cache").binary(program_of("source"), failing), Failure);
  EXPECT_EQ(binary(), "binary of source");
}

TEST_F(Cache, ServesANodeWhoseCompilerIsTooOld) {
  binary();
  const Compiler old{"old", [](const Program& /*program*/) -> std::string { throw Failure("no C++20"); }};
  EXPECT_EQ(KernelCache(folder / "cache").binary(program_of("source"), old), "binary of source");
}

TEST_F(Cache, CompilesOnceForManyThatStartTogether) {
  std::vector<std::future<std::string>> results(16);
  std::latch start(std::ssize(results));
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return binary();
    });
  }
  for (auto& result : results) EXPECT_EQ(result.get(), "binary of source");
  EXPECT_EQ(compilations, 1);
}

TEST_F(Cache, IsPrivateWhateverTheUmask) {
  const mode_t before = ::umask(0);
  binary();
  ::umask(before);
  EXPECT_EQ(fs::status(folder / "cache").permissions(), fs::perms::owner_all);
  // A folder that the user made may let others in.
  EXPECT_EQ(fs::status(entry()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, TrustsNoEntryInAFolderThatOthersCanWrite) {
  binary();
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(folder / "cache", fs::perms::owner_all | others);
    EXPECT_THAT(KernelCache(folder / "cache").problem(), Optional(HasSubstr("other users can write")));
    EXPECT_EQ(binary(), "binary of source");
  }
  EXPECT_EQ(compilations, 3);
}

TEST_F(Cache, StillCompilesWhereItsFolderCannotBeMade) {
  folder.write("cache", "a file");
  EXPECT_THAT(KernelCache(folder / "cache").problem(), Optional(HasSubstr("is not a folder")));
  EXPECT_THAT(KernelCache(folder / "cache/below").problem(), Optional(HasSubstr("cannot make")));
  EXPECT_EQ(binary(), "binary of source");
}

TEST_F(Cache, LiesInItsOwnVariableOrElseXdgsOrElseTheHome) {
  const auto problem_with = [](const std::string& own, const std::string& xdg, const std::string& home) {
    const VariableOverride first("HALOCELL_CACHE", own);
    const VariableOverride second("XDG_CACHE_HOME", xdg);
    const VariableOverride third("HOME", home);
    return KernelCache().problem();
  };
  EXPECT_THAT(problem_with("", "", ""), Optional(HasSubstr("HOME is not set")));
  problem_with(folder / "own", folder / "unused", folder / "unused");
  problem_with("", folder / "xdg", folder / "unused");
  problem_with("", "", folder / "home");
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("home", "own", "xdg"));
  EXPECT_TRUE(fs::is_directory(folder / "xdg/halocell"));
  EXPECT_TRUE(fs::is_directory(folder / "home/.cache/halocell"));
}

TEST_F(Cache, RanksThatWaitedForAnothersCompilationReadItSideBySide) {
  binary();
  const fs::path made = entry();
  const Descriptor lock(::open((made.string() + ".lock").c_str(), O_RDWR | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  fs::rename(made, folder / "aside");
  std::future<std::string> waiting = std::async(std::launch::async, [&] { return binary(); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  fs::rename(folder / "aside", made);
  ::flock(lock.get(), LOCK_SH);  // As another rank that is reading.
  EXPECT_EQ(waiting.wait_for(std::chrono::seconds(30)), std::future_status::ready);
  ::flock(lock.get(), LOCK_UN);
  EXPECT_EQ(waiting.get(), "binary of source");
}

TEST_F(Cache, ServesANodeWithoutACompilerOrTellsItWhatToDo) {
  binary();
  const VariableOverride compiler("HALOCELL_CXX", "");
  const VariableOverride path("PATH", folder / "nothing");
  const KernelCache cache(folder / "cache");
  EXPECT_EQ(cache.binary(program_of("source"), host_compiler()), "binary of source");
  EXPECT_THAT([&] { cache.binary(program_of("new"), host_compiler()); }, is_refused_with("Install g++"));
}

TEST(HostCompiler, PassesOnTheCompilersComplaint) {
  EXPECT_THAT([] { host_compiler().compile(program_of("#error on purpose")); },
              ThrowsMessage<Failure>(HasSubstr("on purpose")));
}

TEST(HostCompiler, FailsIfTheCompilerSucceedsAndMakesNothing) {
  const VariableOverride compiler("HALOCELL_CXX", "true");
  EXPECT_THAT([] { host_compiler().compile(program_of("")); }, ThrowsMessage<Failure>(HasSubstr("could not compile")));
}

TEST(HostCompiler, NamesAChosenCompilerThatIsMissing) {
  const VariableOverride compiler("HALOCELL_CXX", "no-such-compiler");
  EXPECT_THAT([] { host_compiler().compile(program_of("")); }, is_refused_with("no-such-compiler"));
}

TEST(HostCompiler, RefusesATargetOfAnotherKindOfProcessor) {
  EXPECT_THAT([] { flags_for({.target = "sm_90"}); }, is_refused_with("cannot compile for sm_90"));
}

TEST(HostModule, IsNeverMistakenForAnEarlierOneThatTheLoaderKept) {
  for (const int number : {1, 2, 3}) {
    // g++ has the same effect on any library with a static table in a template.
    Program program = program_of(fmt::format("extern \"C\" int number() {{ return {}; }}", number));
    program.flags.emplace_back("-Wl,-z,nodelete");
    const HostModule module(host_compiler().compile(program));
    EXPECT_EQ(module.function<int()>("number")(), number);
    EXPECT_THROW(module.function<int()>("missing"), Failure);
  }
}

TEST(Kernels, AreNotCompiledForTheReferenceDevice) {
  const ScratchFiles folder;
  const auto device = open_host_device(describe_host(DeviceKind::kReference, 1));
  const kernels::Kernels kernels = kernels::load_kernels(Plan({rules::parse_rule("Life")}, {}, device->description()),
                                                         KernelCache(folder / "cache"), *device);
  EXPECT_TRUE(kernels.stepper && kernels.tasks);

  EXPECT_THAT(folder.names("cache"), ::testing::IsEmpty());
}

class Nvrtc : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (HALOCELL_WITH_CUDA == 0) GTEST_SKIP() << "built without CUDA";
    try {
      cuda_compiler().compile({"empty.cu", {{"empty.cu", ""}}, {"-arch=" + GetParam()}});
    } catch (const Failure& failure) {
      if (GetParam() != "sm_120") throw;
      GTEST_SKIP() << "this NVRTC is older than the target: " << failure.what();
    }
  }

  static Program cell_tasks(const std::string& target) {
    return kernels::task_programs({.kind = DeviceKind::kCuda, .target = target}).front();
  }
  static std::string cubin(const Program& program) { return KernelCache().binary(program, cuda_compiler()); }

  static void expect_cubin(const Problem& problem, const KernelConfig& config) {
    const Plan plan(problem, {.config = config}, {.kind = DeviceKind::kCuda, .target = GetParam()});
    EXPECT_THAT(cubin(plan.kernel().programs(plan, plan.device()).front()), StartsWith("\177ELF"));
  }
};
INSTANTIATE_TEST_SUITE_P(Target, Nvrtc, ::testing::Values("sm_75", "sm_90", "sm_120"),
                         [](const auto& target) { return target.param; });

TEST_P(Nvrtc, CompilesTheBitSlicedTemplateToACubin) {
  expect_cubin({rules::parse_rule("Life")}, {4, 8, 4, 128});
  expect_cubin({std::make_shared<ScrambleRule>(), {7, 7, 1}, all_axes(Boundary::kDead)}, {2, 2, 1, 32});
  expect_cubin({std::make_shared<ScrambleRule>(), {7, 7, 1}, all_axes(Boundary::kDead)}, {1, 32, 3, 256, 256});
}

TEST_P(Nvrtc, CompilesTheStreamedTemplateWithEachRoutineToACubin) {
  expect_cubin({rules::parse_rule("R50,C3,M0,S9..900,B9..90,NC")}, {1, 1, 1, 128});
  expect_cubin({rules::parse_rule("ising3d"), {7, 7, 7}, all_axes(Boundary::kDead)}, {1, 1, 1, 64});
  expect_cubin({std::make_shared<LookedUpRule>(5)}, {2, 1, 1, 128});
  expect_cubin({rules::parse_rule("3D4,5/5"), {7, 7, 7}, all_axes(Boundary::kDead)}, {1, 2, 2, 64});
}

TEST_P(Nvrtc, CompilesTheTasksOfAnalysesToACubin) {
  EXPECT_THAT(cubin(kernels::value_program({.kind = DeviceKind::kCuda, .target = GetParam()})), StartsWith("\177ELF"));
}

TEST_P(Nvrtc, CompilesTheTasksOfArraysToACubin) {
  EXPECT_THAT(cubin(kernels::array_program({.kind = DeviceKind::kCuda, .target = GetParam()})), StartsWith("\177ELF"));
}

TEST_P(Nvrtc, CompilesTheFieldTemplatesToACubin) {
  expect_cubin({rules::parse_rule("sir"), {7, 7, 1}, all_axes(Boundary::kDead)}, {1, 1, 4, 256});
  expect_cubin({rules::parse_rule("gray-scott"), {7, 7, 1}, all_axes(Boundary::kDead)}, {4, 2, 3, 128});
  if (GetParam() != "sm_90") return;
  for (const char* rule : {"heat", "lbm-d2q9", "lbm-d3q19", "granular"})
    expect_cubin({rules::parse_rule(rule)}, {1, 1, 1, 128});
}

TEST_P(Nvrtc, CompilesTheStagedTemplateAndFieldsInBitPlanesToCubins) {
  for (const Problem& problem : {Problem{rules::parse_rule("potts"), {202, 8, 1}},
                                 Problem{rules::parse_rule("critters"), {7, 7, 1}, all_axes(Boundary::kDead)}}) {
    expect_cubin(problem, {4, 1, 1, 128});
    const Plan plan(problem, {}, {.kind = DeviceKind::kCuda, .target = GetParam(), .processors = 1});
    if (GetParam() == "sm_90") {
      EXPECT_THAT(cubin(kernels::field_program(plan, 1, plan.device())), StartsWith("\177ELF"));
    }
  }
}

TEST_P(Nvrtc, CompilesThePeaksToACubin) {
  EXPECT_THAT(cubin(kernels::peak_program({.kind = DeviceKind::kCuda, .target = GetParam()})), StartsWith("\177ELF"));
}

TEST_P(Nvrtc, RefusesAUsersMistakeByItsLine) {
  const ScratchFiles folder;
  const RulePointer rule =
      rules::find_rule(folder.write("mine.hpp", "FIELD(int, n);\nUPDATE {}\nMEAN(m) {\n}\n").string(), {});
  EXPECT_THAT([&] { expect_cubin({rule}, {1, 1, 1, 128}); }, is_refused_with("mine.hpp(4)"));
}

TEST_P(Nvrtc, CompilesTheCellTasksToACubin) { EXPECT_THAT(cubin(cell_tasks(GetParam())), StartsWith("\177ELF")); }

TEST_P(Nvrtc, DoesNotBlameARuleForAGpuThatItDoesNotKnow) {
  Program program = cell_tasks(std::string(GetParam()) + "99");
  program.explain = [](std::string_view /*compiler*/, std::string_view report) { return std::string(report); };
  EXPECT_THAT([&] { cuda_compiler().compile(program); },
              ThrowsMessage<Failure>(HasSubstr("cannot compile for this GPU")));
}

TEST_P(Nvrtc, PassesOnTheCompilersComplaint) {
  Program program = cell_tasks(GetParam());
  program.files[program.main] = "#error on purpose";
  EXPECT_THAT([&] { cuda_compiler().compile(program); }, ThrowsMessage<Failure>(HasSubstr("on purpose")));
}

}  // namespace
}  // namespace halocell::test
