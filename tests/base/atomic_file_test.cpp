#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>

#include "base/descriptor.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

void save(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

/// Makes writes fail as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(AtomicFile, AppearsOnlyWhenCommitted) {
  const ScratchFiles folder;
  AtomicFile file(folder / "out");
  file.write("one ");
  file.write("two");
  EXPECT_FALSE(fs::exists(folder / "out"));
  file.commit();
  EXPECT_EQ(read_file(folder / "out"), "one two");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST(AtomicFile, LeavesTheOldFileAndNothingElseWhenAbandoned) {
  const ScratchFiles folder;
  AtomicFile(folder.write("out", "old")).write(std::string(100'000, 'x'));
  EXPECT_EQ(read_file(folder / "out"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST(AtomicFile, LeavesTheOldFileWhenAWriteOrTheLastFlushFails) {
  const ScratchFiles folder;
  const fs::path path = folder.write("out", "old");
  for (const std::size_t bytes : {100, 100'000}) {
    const auto overflow = [&] {
      const FileSizeLimit limit(10);
      save(path, std::string(bytes, 'x'));
    };
    EXPECT_THAT(overflow, is_refused_with(path.string() + ": File too large"));
    EXPECT_EQ(read_file(path), "old");
    EXPECT_THAT(folder.names(), ElementsAre("out"));
  }
}

TEST(AtomicFile, KeepsThePermissionsOfTheFileThatItReplaces) {
  const ScratchFiles folder;
  const fs::path path = folder.write("out", "old");
  fs::permissions(path, fs::perms{0640});
  save(path, "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
}

TEST(AtomicFile, TakesANameOfTheGreatestLength) {
  const ScratchFiles folder;
  save(folder / std::string(255, 'n'), "new");
  EXPECT_EQ(read_file(folder / std::string(255, 'n')), "new");
}

TEST(AtomicFile, WritesThroughASymbolicLink) {
  const ScratchFiles folder;
  fs::create_symlink(folder.write("real", "old"), folder / "link");
  save(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "real"), "new");
}

TEST(SetAside, TakesTheFirstFreeNameBesideTheFileThatALinkLeadsTo) {
  const ScratchFiles folder;
  fs::create_symlink(folder.write("real", "first"), folder / "link");
  EXPECT_EQ(set_aside(folder / "link"), folder / "real.old");
  EXPECT_FALSE(fs::exists(folder / "real"));
  save(folder / "link", "second");
  EXPECT_EQ(set_aside(folder / "link", FirstName::kStays), folder / "real.old2");
  EXPECT_EQ(read_file(folder / "link"), "second");
  save(folder / "link", "third");
  EXPECT_EQ(read_file(old_name(folder / "link", 1)), "first");
  EXPECT_EQ(read_file(old_name(folder / "link", 2)), "second");
  EXPECT_EQ(read_file(folder / "real"), "third");
}

TEST(SetAside, LeavesAFileWhoseNameCannotGrow) {
  const ScratchFiles folder;
  const fs::path path = folder.write(std::string(255, 'n'), "kept");
  EXPECT_THROW(set_aside(path), InputError);
  EXPECT_EQ(read_file(path), "kept");
}

TEST(AtomicFile, WritesThroughLinksToAFileThatIsNotThereYet) {
  const ScratchFiles folder;
  fs::create_directory(folder / "scratch");
  fs::create_symlink("scratch/second", folder / "first");
  fs::create_symlink("real", folder / "scratch/second");
  save(folder / "first", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "first"));
  EXPECT_EQ(read_file(folder / "scratch/real"), "new");
}

TEST(AtomicFile, WritesIntoAPipeInsteadOfReplacingIt) {
  const ScratchFiles folder;
  const fs::path path = folder / "pipe";
  ASSERT_EQ(::mkfifo(path.c_str(), S_IRWXU), 0);
  check_writable(path);  // With no reader yet, opening it would block.
  const Descriptor reader(::open(path.c_str(), O_RDONLY | O_NONBLOCK));
  save(path, "new");
  std::array<char, 8> bytes{};
  EXPECT_EQ(::read(reader.get(), bytes.data(), bytes.size() - 1), 3);
  EXPECT_STREQ(bytes.data(), "new");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(CheckWritable, LeavesNothingBehind) {
  const ScratchFiles folder;
  check_writable(folder / "out", 1);
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST(CheckWritable, NamesThePathAndTheCause) {
  const ScratchFiles folder;
  folder.write("file", "");
  fs::create_directory(folder / "folder");
  fs::create_symlink("loop", folder / "loop");
  fs::create_symlink("missing/out", folder / "astray");
  for (const auto& bad : {std::pair{"missing/out", "No such file"},
                          {"astray", "No such file"},
                          {"file/out", "Not a directory"},
                          {"folder", "Is a directory"},
                          {"missing/", "Is a directory"},
                          {"loop", "Too many levels"}}) {
    EXPECT_THAT([&] { check_writable(folder / bad.first); },
                is_refused_with(fmt::format("{}: {}", bad.first, bad.second)));
  }
}

TEST(CheckWritable, RefusesMoreThanTheDiskHolds) {
  const ScratchFiles folder;
  if (fs::space(folder / ".").capacity == 0) GTEST_SKIP() << "this file system does not tell its size";
  EXPECT_THAT([&] { check_writable(folder / "out", UINT64_MAX); }, is_refused_with("it needs 18.4 EB"));
}

TEST(CheckWritable, RefusesAReadOnlyFileThoughARenameCouldReplaceIt) {
  if (::geteuid() == 0) GTEST_SKIP() << "root may write anything";
  const ScratchFiles folder;
  fs::permissions(folder.write("out", "old"), fs::perms::owner_read);
  EXPECT_THAT([&] { check_writable(folder / "out"); }, is_refused_with("Permission denied"));
}

TEST(TemporaryFolder, GoesAwayWithAllThatItHolds) {
  const fs::path file = ScratchFiles().write("file", "bytes");
  EXPECT_FALSE(fs::exists(file.parent_path()));
  EXPECT_EQ(read_file(file), "");
}

}  // namespace
}  // namespace halocell::test
