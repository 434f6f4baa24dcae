#include <Random123/philox.h>

#include "kernels/common/arguments.hpp"
#include "kernels/kernels.hpp"
#include "plan/density.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/on_device.hpp"

namespace halocell::test {
namespace {

using kernel::u32;
using kernel::u64;

constexpr std::array kInterleaves{1, 2, 4};
constexpr u64 kModulus = (u64{1} << 61) - 1;
/// Starts left of and above the grid, as a block with a margin does.
constexpr Box kNear = Box::rectangle(-128, -3, 640, 12);
/// Neither coordinate fits in 32 bits.
constexpr Box kFar = Box::rectangle(kLongestSide - 512, (Index{5} << 32) - 3, 512, 6);
constexpr Box kSolid{{-128, -2, -2}, {384, 3, 4}};
constexpr Box kFarSolid{{0, (Index{3} << 32) - 1, (Index{9} << 32) - 2},
                        {256, (Index{3} << 32) + 2, (Index{9} << 32) + 2}};

philox4x32_ctr_t random123(const philox4x32_ctr_t& counter, u64 key) {
  return philox4x32_R(10, counter, {{static_cast<u32>(key), static_cast<u32>(key >> 32)}});
}

/// The definition of a soup: digit d of a cell's number is its bit in the draw for its group of 128 and d.
u32 soup_number(const Point& cell, u64 seed) {
  const auto [x, y, z] = cell;
  u32 number = 0;
  for (u32 digit = 0; digit < 32; ++digit) {
    const u32 last = static_cast<u32>(z >> 32) * 65536 + static_cast<u32>(y >> 32) * 256 + digit;
    const auto draw = random123({{static_cast<u32>(x / 128), static_cast<u32>(y), static_cast<u32>(z), last}}, seed);
    number = 2 * number + (draw.v[x / 32 % 4] >> x % 32 & 1);
  }
  return number;
}

/// The definition of the checksum, a bit at a time.
u64 checksum_of(const CellArray& cells) {
  const auto split_mix = [](u64 z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  };
  __uint128_t sum = 0;
  for_each_point(cells.box(), [&](const Point& cell) {
    const auto [x, y, z] = cell;
    for (int plane = 0; cells.at(cell) >> plane != 0; ++plane) {
      const __uint128_t weight = split_mix(split_mix(split_mix(z * (1 << 24) + plane + 1) + y) + (x >> 5)) >> 3;
      if ((cells.at(cell) >> plane & 1) != 0) sum += weight << (x & 31);
    }
  });
  return static_cast<u64>(sum % kModulus);
}

TEST(Philox, MatchesRandom123) {
  Dice dice(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const auto word = [&] { return static_cast<u32>(dice.bits()); };
    const kernel::Quad counter{{word(), word(), word(), word()}};
    const u64 key = dice.bits();
    const auto wanted = random123({{counter.word[0], counter.word[1], counter.word[2], counter.word[3]}}, key);
    ASSERT_THAT(kernel::philox(counter, key).word, ::testing::ElementsAreArray(wanted.v));
  }
}

TEST(View, MasksTheBitsBetweenTwoColumns) {
  EXPECT_EQ(kernel::bits_between(34, 37, 32, 0), 0b11100);
  EXPECT_EQ(kernel::bits_between(2, 10, 1, 2), 0b110);  // The word holds x = 1, 5, 9, 13 and so on.
  EXPECT_EQ(kernel::bits_between(-(Index{1} << 60), Index{1} << 60, 0, 1), ~0U);
  EXPECT_EQ(kernel::bits_between(0, 32, 32, 0), 0);
}

TEST(View, ConvertsBetweenInterleavedAndPlainWords) {
  Dice dice(2);
  const Box row = Box::rectangle(-128, 0, 384, 1);
  const CellArray cells = CellArray::random(row, 2, dice);
  const auto gather = [&](Index x, int stride) {
    u32 word = 0;
    for (Index bit = 0; bit < 32; ++bit) word |= u32{cells.at(x + bit * stride, 0)} << bit;
    return word;
  };
  for (const int interleave : kInterleaves) {
    const Patch patch(row, {1, interleave});
    std::vector<Word> words = cells.packed(patch);
    const kernel::View view = kernels::view_of(patch, words.data());
    for (Index word = -4; word < 8; ++word) {
      EXPECT_EQ(view.plain_word(0, 0, word), gather(32 * word, 1));
      EXPECT_EQ(view.interleaved_word(word, [&](Index index) { return gather(32 * index, 1); }), words[word + 4]);
    }
    for (Index x = -200; x < 300; ++x) ASSERT_EQ(view.strided_word(0, 0, x), gather(x, interleave)) << x;
  }
}

TEST(Totals, ReduceHalvesOfAnySize) {
  for (const u64 low : {u64{0}, kModulus - 1, kModulus, ~u64{0}}) {
    for (const u64 high : {u64{0}, u64{1} << 29, kModulus, ~u64{0}}) {
      const auto wanted = static_cast<u64>((low + (__uint128_t{high} << 32)) % kModulus);
      EXPECT_EQ((kernel::Totals{0, low, high}.checksum()), wanted);
    }
  }
}

class CellTasks : public OnEachKind {
 protected:
  struct Stored {
    Patch patch;
    Buffer buffer;
    kernel::View view() const { return kernels::view_of(patch, buffer.get()); }
  };

  Stored store(const CellArray& cells, const CellFormat& format) const {
    const Patch patch(cells.box(), format);
    return {patch, upload(cells.packed(patch))};
  }

  CellArray fetch(const Stored& stored) const {
    return CellArray::unpacked(download<Word>(stored.buffer, stored.patch.words()), stored.patch);
  }

  template <class Task>
  void run(const Task& task) {
    if (!tasks_) tasks_ = kernels::load_task_runner(device(), KernelCache());
    tasks_->run(stream(), task);
    stream().synchronize();
  }

  void copy(const std::vector<kernel::CopyTask>& copies) {
    Index most_items = 0;
    for (const auto& task : copies) most_items = std::max<Index>(most_items, items_of(task));
    run(kernels::CopyBatch{upload(copies), std::ssize(copies), most_items});
  }

  void expect_copy(int from_interleave, int to_interleave, const Point& shift, Dice& dice, const Box& whole = kNear) {
    const CellArray source = CellArray::random(whole, 4, dice);
    CellArray wanted = CellArray::random(whole, 4, dice);
    const Stored from = store(source, {2, from_interleave});
    const Stored to = store(wanted, {2, to_interleave});
    const Box box = dice.box_within(whole.intersection(whole.shifted(Point{} - shift)));
    copy({{from.view(), to.view(), kernels::cuboid_of(box), shift[kX], shift[kY], shift[kZ]}});
    wanted.paste(source.shifted(Point{} - shift).cut(box));
    EXPECT_EQ(fetch(to), wanted) << "interleave " << from_interleave << " to " << to_interleave << ", dx " << shift[kX];
  }

  kernel::Totals totals(const Stored& stored, const Box& box, bool with_checksum = true) {
    const Buffer totals = device().allocate(sizeof(kernel::Totals));
    run(kernel::TotalsTask{stored.view(), kernels::cuboid_of(box), with_checksum,
                           reinterpret_cast<kernel::Totals*>(totals.get())});
    return download<kernel::Totals>(totals, 1).front();
  }

 private:
  std::unique_ptr<kernels::TaskRunner> tasks_;
};
INSTANTIATE_TEST_SUITE_P(Cpu, CellTasks, ::testing::Values(DeviceKind::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, CellTasks, ::testing::Values(DeviceKind::kCuda));

TEST_P(CellTasks, CopyMovesABoxByAnyShiftAndTouchesNothingElse) {
  Dice dice(3);
  for (const int interleave : kInterleaves) {
    for (int trial = 0; trial < 24; ++trial) {
      // Shifts by whole words and by whole runs take paths of their own.
      const Index unit = std::array{1, 32, 128}[trial % 3];
      const Index dx = unit * dice.between(-256 / unit, 256 / unit);
      expect_copy(interleave, interleave, {dx, dice.between(-4, 4), 0}, dice);
    }
  }
}

TEST_P(CellTasks, CopyConvertsToAndFromPlainBits) {
  Dice dice(4);
  for (int trial = 0; trial < 10; ++trial) {
    const int interleave = trial % 2 == 0 ? 2 : 4;
    expect_copy(1, interleave, {}, dice);
    expect_copy(interleave, 1, {}, dice);
  }
}

TEST_P(CellTasks, CopyMovesASolidAlongEveryAxis) {
  Dice dice(9);
  for (const int interleave : kInterleaves) {
    for (int trial = 0; trial < 12; ++trial) {
      const Index dx = trial % 2 == 0 ? 128 * dice.between(-1, 1) : dice.between(-200, 200);
      expect_copy(interleave, interleave, {dx, dice.between(-2, 2), dice.between(-3, 3)}, dice, kSolid);
    }
    expect_copy(1, interleave, {}, dice, kSolid);
    expect_copy(interleave, 1, {}, dice, kSolid);
  }
}

// Each has more words than a GPU has threads, or than a host's thread takes at a time.
TEST_P(CellTasks, ALongLineAndALargeSolidAreSeededCopiedAndTalliedAsTheirPartsAre) {
  for (const Box& box : {Box{{5, 0, 0}, {20'000'003, 1, 1}}, Box{{5, 1, 2}, {150, 402, 311}}}) {
    const Patch patch(box, {});
    const Stored whole{patch, device().allocate(patch.bytes())};
    const Stored copied{patch, device().allocate(patch.bytes())};
    const Stored pieced{patch, device().allocate(patch.bytes())};
    run(kernel::SoupTask{whole.view(), kernels::cuboid_of(box), 1, u64{1} << 30});
    copy({{whole.view(), copied.view(), kernels::cuboid_of(box), 0, 0, 0}});
    u64 checksum = 0;
    for_each_piece(box, {1'000'001, 1000, 9}, [&](const Box& piece) {
      run(kernel::SoupTask{pieced.view(), kernels::cuboid_of(piece), 1, u64{1} << 30});
      checksum = (checksum + totals(pieced, piece).checksum()) % kModulus;
    });
    EXPECT_EQ(totals(copied, box).checksum(), checksum);
    EXPECT_TRUE(download<Word>(copied.buffer, patch.words()) == download<Word>(pieced.buffer, patch.words()));
  }
}

TEST_P(CellTasks, ThousandsOfCopiesInOneBatchMayShareWords) {
  Dice dice(5);
  const Box box = Box::rectangle(0, 0, 256, 5);
  const CellArray source = CellArray::random(box, 2, dice);
  for (const int interleave : kInterleaves) {
    const Stored from = store(source, {1, interleave});
    const Stored to = store(CellArray::random(box, 2, dice), {1, interleave});
    std::vector<kernel::CopyTask> cells;
    for_each_cell(box, [&](Index x, Index y) {
      cells.push_back({from.view(), to.view(), kernels::cuboid_of(Box::rectangle(x, y, 1, 1)), 0, 0, 0});
    });
    copy(cells);
    EXPECT_EQ(fetch(to), source);
  }
}

TEST_P(CellTasks, SoupFollowsItsDefinitionAndTouchesNothingElse) {
  Dice dice(6);
  for (const int interleave : kInterleaves) {
    for (const Box& whole : {Box::rectangle(0, 0, 384, 6), kFar, Box::of_size({256, 3, 4}), kFarSolid}) {
      for (const u64 threshold : {u64{0}, u64{1} << 31, u64{dice.bits() >> 32}, (u64{1} << 32) - 1, u64{1} << 32}) {
        CellArray wanted = CellArray::random(whole, 2, dice);
        const Stored to = store(wanted, {1, interleave});
        const Box box = dice.box_within(whole);
        const u64 seed = dice.bits();
        run(kernel::SoupTask{to.view(), kernels::cuboid_of(box), seed, threshold});
        for_each_point(box, [&](const Point& cell) { wanted.set(cell, soup_number(cell, seed) < threshold ? 1 : 0); });
        EXPECT_EQ(fetch(to), wanted) << "interleave " << interleave << ", threshold " << threshold;
      }
    }
  }
}

// Users keep seeds and checksums from one release to the next. These values were worked out from the
// definitions, apart from this code, and must never be edited to match it.
TEST_P(CellTasks, TheSoupOfASeedIsFrozen) {
  const CellArray wanted = CellArray::drawn({
      "...o.o.oo.o.......o.o...oo....o...o...oo",
      "......o..o....o.o.ooo.....oooo.oooo.....",
      "...o.o..o..oo.o..o.oo.....o...o....o..oo",
      "o..o..oo...o.oo...........o...o..o..oo..",
  });
  constexpr u64 kThreeTenths = 1'288'490'189;
  const Stored soup = store(CellArray(wanted.box()), {});
  run(kernel::SoupTask{soup.view(), kernels::cuboid_of(wanted.box()), 42, kThreeTenths});
  EXPECT_EQ(fetch(soup).cut(wanted.box()), wanted);
  EXPECT_EQ(totals(soup, wanted.box()).checksum(), 0x1da79c75968d8512);
}

TEST_P(CellTasks, TheChecksumIsFrozen) {
  const CellArray glider = CellArray::drawn({".o.", "..o", "ooo"});
  EXPECT_EQ(totals(store(glider, {}), glider.box()).checksum(), 0x1f0ba5fa99e3389f);
  const CellArray states = CellArray::drawn({".123"});
  EXPECT_EQ(totals(store(states, {.planes = 2}), states.box()).checksum(), 0x18e363ae753b67bf);
}

TEST_P(CellTasks, TotalsFollowsItsDefinitionWithinAnyBox) {
  Dice dice(7);
  for (int trial = 0; trial < 30; ++trial) {
    const CellFormat format{1 + trial % 2, kInterleaves[trial % 3]};
    const CellArray cells =
        CellArray::random(std::array{kNear, kFar, kSolid, kFarSolid}[dice.between(0, 3)], 1 << format.planes, dice);
    const Stored stored = store(cells, format);
    const CellArray part = cells.cut(dice.box_within(cells.box()));
    EXPECT_EQ(totals(stored, part.box(), false).population, part.population()) << trial;
    EXPECT_EQ(totals(stored, part.box()).checksum(), checksum_of(part)) << trial;
  }
}

TEST_P(CellTasks, WorkThatIsSharedOutAddsUpToThatOfItsParts) {
  // More words than a GPU has threads, so that each thread takes several.
  const Box box = Box::rectangle(0, 0, 5000, 4000);
  const Patch patch(box, {1, 4});
  const Stored soup{patch, device().allocate(patch.bytes())};
  run(kernel::SoupTask{soup.view(), kernels::cuboid_of(box), 1, u64{1} << 30});
  u64 population = 0;
  u64 checksum = 0;
  for (Index x = 0; x < 5000; x += 250) {
    const kernel::Totals part = totals(soup, Box::rectangle(x, 0, 250, 4000));
    population += part.population;
    checksum = (checksum + part.checksum()) % kModulus;
  }
  const kernel::Totals whole = totals(soup, box);
  EXPECT_EQ(whole.population, population);
  EXPECT_EQ(whole.checksum(), checksum);
  EXPECT_NEAR(static_cast<double>(population), 5e6, 1e4);  // Five standard deviations.
}

TEST_P(CellTasks, DensityCountsOrWeighsTheLiveCellsOfABoxInEachPixel) {
  Dice dice(8);
  const std::vector<kernel::u32> weights{9, 255, 0, 7, 100, 1, 30, 2};
  const Buffer stored_weights = upload(weights);
  for (int trial = 0; trial < 48; ++trial) {
    const bool weighs = trial >= 24;
    const CellFormat format{(weighs ? 2 : 1) + trial % 2, kInterleaves[trial % 3]};
    const CellArray cells = CellArray::random(Box::rectangle(0, 0, 400, 40), 1 << format.planes, dice);
    const Stored stored = store(cells, format);
    const DensityMap map(dice.box_within(cells.box()), std::array{1, 3, 20, 400}[trial % 4]);
    const Point corner = map.window.low;
    const Box box = dice.box_within(map.window);
    const Box pixels = map.pixels_of(box);
    std::vector<u64> wanted(pixels.cells());
    for_each_cell(box, [&](Index x, Index y) {
      const Point pixel = Point{(x - corner[kX]) / map.scale, (y - corner[kY]) / map.scale, 0} - pixels.low;
      wanted.at(pixel[kY] * pixels.extent(kX) + pixel[kX]) += cells.at(x, y) == 0 ? 0
                                                              : weighs            ? weights[cells.at(x, y)]
                                                                                  : 1;
    });
    const Buffer counts = upload(std::vector<u64>(wanted.size(), 99));
    run(kernel::DensityTask{stored.view(), kernels::rectangle_of(box), corner[kX], corner[kY], map.scale,
                            kernels::rectangle_of(pixels), reinterpret_cast<u64*>(counts.get()),
                            weighs ? reinterpret_cast<kernel::u32*>(stored_weights.get()) : nullptr});
    EXPECT_EQ(download<u64>(counts, wanted.size()), wanted) << trial;
  }
}

}  // namespace
}  // namespace halocell::test
