// Reading a checkpoint with no simulation.
#include "tests/api/support.hpp"

namespace halocell::api {
namespace {

class SavedSoup : public ::testing::Test {
 protected:
  SavedSoup() { life_.save(path_); }

  std::vector<std::uint8_t> read(const Places& x, const Places& y, Reporter* reporter = nullptr) const {
    std::vector<std::uint8_t> values(std::clamp<std::int64_t>(x.size(), 0, 100) * y.size());
    CheckpointFile(path_).read("state", {x, y, {}}, std::as_writable_bytes(std::span(values)), reporter);
    return values;
  }

  ScratchFiles folder_;
  std::filesystem::path path_ = folder_ / "soup.h5";
  Simulation life_{{.size = {70, 300}, .soup = 0.5}, kThreeBlocks};
};

TEST_F(SavedSoup, GivesEveryCombinationOfThePlaces) {
  const std::vector<std::uint8_t> all = life_.read();
  std::vector<std::uint8_t> wanted;
  for (const int y : {3, 3, 299}) {
    for (int x = 1; x < 70; x += 4) wanted.push_back(all[70 * y + x]);
  }
  EXPECT_EQ(read({1, 18, 4}, {.listed = {3, 3, 299}}), wanted);
  EXPECT_THAT(CheckpointFile(path_).header(), HasSubstr(life_.checksum()));
}

TEST_F(SavedSoup, RefusesPlacesThatDoNotRiseWithinTheGrid) {
  for (const Places& x : {Places{70}, Places{-1}, Places{0, 2, 0}, Places{0, -1}, Places{1, 3, INT64_MAX},
                          Places{0, INT64_MAX}, Places{.listed = {2, 1}}, Places{.listed = {0, 70}}})
    EXPECT_THAT([&] { read(x, {}); }, is_refused_with("along x must rise, from 0 to at most 69"));
  EXPECT_THAT([&] { CheckpointFile(path_).read("state", {}, {}); }, is_refused_with("0 bytes are not 1 cells"));
  EXPECT_THAT([&] { CheckpointFile(path_).read("u", {}, {}); }, is_refused_with("no field 'u'"));
}

TEST_F(SavedSoup, CanBeInterrupted) {
  struct Impatient final : Reporter {
    bool wants_interrupt() override { return true; }
  } impatient;
  EXPECT_THROW(read({}, {}, &impatient), Interrupted);
}

}  // namespace
}  // namespace halocell::api
