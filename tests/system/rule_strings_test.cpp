// Rule strings whose patterns need care from the program: those that tell odd cells apart, and those of many states.
#include <nlohmann/json.hpp>

#include "tests/support/naive_grid.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

class RuleStrings : public ProgramTest {
 protected:
  nlohmann::json record_of(const std::string& flags) const {
    return halocell("run --threads 1 --json " + flags).json();
  }

  /// What an RLE file has after its header.
  std::string cells_after(const std::string& flags) const {
    record_of("--output end.rle " + flags);
    const std::string text = read("end.rle");
    return text.substr(text.find('\n', text.find("\nx =") + 1));
  }
};

TEST_F(RuleStrings, MargolusBlocksStartAtEvenCellsAndHaveTheirFirstCellInTheLowestBit) {
  constexpr std::array kBecomes{0, 2, 8, 12, 1, 10, 9, 11, 4, 6, 5, 14, 3, 7, 13, 15};
  NaiveGrid grid = NaiveGrid::random(36, 10, 4);
  write("in.rle", grid.rle("MS,D0;2;8;12;1;10;9;11;4;6;5;14;3;7;13;15:T36,10"));
  for (int generation = 0; generation < 5; ++generation) {
    for (int block = 0; block < 18 * 5; ++block) {
      const auto cell = [&](int i) -> std::uint8_t& {
        return grid.at((block % 18 * 2 + generation % 2 + i % 2) % 36, (block / 18 * 2 + generation % 2 + i / 2) % 10);
      };
      const int next = kBecomes.at(cell(0) + 2 * cell(1) + 4 * cell(2) + 8 * cell(3));
      for (int i = 0; i < 4; ++i) cell(i) = next >> i & 1;
    }
  }
  for (const std::string backend : {"reference", "cpu"}) {
    record_of("--input in.rle --steps 3 --output mid.rle --backend " + backend);
    record_of("--input mid.rle --steps 2 --output end.npy --backend " + backend);
    EXPECT_EQ(NaiveGrid::from_npy(read("end.npy")), grid) << backend;
  }
}

TEST_F(RuleStrings, CentringKeepsAPatternInItsBlocksOrOnItsTriangles) {
  for (const char* rule : {"M0,2,8,12,1,10,9,11,4,6,5,14,3,7,13,15", "R1,C0,S2-4,B2,NL"}) {
    write("in.rle", NaiveGrid::random(5, 4, 2).rle(rule));
    const std::string flags = "--backend reference --input in.rle --steps 4 --size ";
    const std::string wanted = cells_after(flags + "40x40 --at 16,16");
    for (const char* size : {"40x40", "42x40", "40x42"}) EXPECT_EQ(cells_after(flags + size), wanted) << rule << size;
  }
}

TEST_F(RuleStrings, AnUnboundedPatternStaysOnItsTrianglesAsItsGridFollowsIt) {
  for (const int x : {0, 1}) {
    write("in.rle", fmt::format("#CXRLE Pos={},0\nx = 2, y = 2, rule = R1,C0,S1,B1,10-12,NL\n2o$o!\n", x));
    const std::string flags = "--backend cpu --input in.rle --steps ";
    const std::string wanted = cells_after(flags + fmt::format("91 --size 400x200 --at {},100", 200 + x));
    EXPECT_EQ(cells_after(flags + "91"), wanted) << x;
    const std::string resumed = fmt::format("--resume --checkpoint saved{}.h5 {}", x, flags);
    record_of(resumed + "44");
    EXPECT_EQ(cells_after(resumed + "91"), wanted) << x;
  }
}

TEST_F(RuleStrings, ComeBackFromACheckpointAndAPattern) {
  for (const char* rule : {"R2,C3,S3-5,7,B4-5,N#", "R1,C3,S9-20,B4-9,NW123401323,021L", "B2o3/S2m34HSuper", "Hutton32",
                           "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15"}) {
    const std::string start = fmt::format("--backend reference --rule '{}' --size 40x30 --soup 0.4 --steps ", rule);
    const nlohmann::json wanted = record_of(start + "7");
    record_of(start + "3 --output mid.h5 --output mid.rle");
    for (const std::string input : {"mid.h5", "mid.rle"}) {
      const nlohmann::json record = record_of("--backend reference --steps 4 --input " + input);
      EXPECT_EQ(record["rule"], rule) << input;
      EXPECT_EQ(record["checksum"], wanted["checksum"]) << rule << " from " << input;
    }
    for (const char* name : {"mid.h5", "mid.rle"}) std::filesystem::remove(path(name));
  }
}

}  // namespace
}  // namespace halocell::test
