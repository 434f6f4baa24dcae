// The GPU's way of drawing a row's words, compiled for the host and held against drawing each word alone.
#include <gtest/gtest.h>

#include "device/host/host_device.hpp"
#include "device/jit/cache.hpp"
#include "device/jit/host_compiler.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/streamed/templates/stream_sweep.hpp"
#include "tests/support/cell_array.hpp"

namespace halocell::test {
namespace {

/// Threads share nothing while they draw, so one can stand for all.
constexpr std::string_view kOneThread = R"(
#include "kernels/common/templates/portable.hpp"
#define __shared__ static
constexpr struct { int x = 0; } threadIdx;
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline int __clz(int word) { return __builtin_clz(word); }
inline unsigned __funnelshift_r(unsigned low, unsigned high, int by) { return (high * (1ULL << 32) + low) >> by; }
#include "kernels/streamed/templates/gpu_draws.hpp"
using namespace halocell::kernel;

template <bool WholeWords>
struct Thread {
  struct Form {
    static constexpr int kMaxDrawnWords = 10, kWidth = 1;
    static constexpr bool kWholeWords = WholeWords;
  };
  static constexpr bool kAlongZ = false;
  StreamGrid grid;
  Triple cell, home;
  u32 home_word;
  u64 generation = 5;
  int words_left = 1024;
  i64 replica() const { return 0; }
};

template <int Count, u32 FirstBits, u32 LastBits>
int wrong_cells(const auto& at, int dx) {
  const i64 width = at.grid.size.x;
  u32 found[Count][2];
  draw_chances<Count, 2, FirstBits, LastBits>(at, dx, 0, 0, found);
  int wrong = 0;
  for (int i = 0; i < Count; ++i) {
    u32 wanted[2];
    draw_wrapped<2>(*at.grid.random, at.home.y * ((width + 31) / 32), wrapped(at.cell.x + 32 * (dx + i), width), width,
                    at.generation, wanted);
    const u32 bits = i == 0 ? FirstBits : i == Count - 1 ? LastBits : ~0U;
    for (int k = 0; k < 2; ++k) wrong += count_ones((found[i][k] ^ wanted[k]) & bits);
  }
  return wrong;
}

template <bool WholeWords>
int wrong_in_all_forms(const RandomKey* key, i64 width, i64 word) {
  const Thread<WholeWords> at{{.size = {width, 9, 1}, .random = key}, {32 * word, 3, 0},
                              {wrapped(32 * word, width), 3, 0}, static_cast<u32>(wrapped(word, (width + 31) / 32))};
  return wrong_cells<10, 0x80000000, 1>(at, -1) + wrong_cells<3, 0xF0000000, 0xF>(at, -1) +
         wrong_cells<4, 0xFFFF0000, 0xFFF>(at, -1) + wrong_cells<4, ~0U, ~0U>(at, 0) + wrong_cells<1, ~0U, ~0U>(at, 0);
}

extern "C" int wrong_cells_at(const RandomKey* key, i64 width, i64 word) {
  return width % 32 == 0 ? wrong_in_all_forms<true>(key, width, word) : wrong_in_all_forms<false>(key, width, word);
}
)";

struct KeyOfTwoChances {
  kernel::RandomKey key;
  std::array<kernel::RandomKey::Digits, std::size_t{2} * kernel::RandomKey::kDigitGroups> digits;
};

KeyOfTwoChances random_key_of(unsigned groups, Dice& dice) {
  KeyOfTwoChances made{{.keys = kernel::round_keys(dice.bits()), .groups = groups}, {}};
  for (unsigned i = 0; i < 2 * groups; ++i) {
    for (kernel::u32& digit : made.digits.at(i).mask) digit = dice.coin() ? ~0U : 0;
  }
  return made;
}

TEST(DrawsOfAGpu, AreThoseOfEachWordAloneAtAnyWidthAndPlace) {
  Program program{"main.cpp", kernels::template_files(), flags_for(describe_host(DeviceKind::kCpu, 1))};
  program.files[program.main] = kOneThread;
  const HostModule module(KernelCache().binary(program, host_compiler()));
  const auto wrong_cells_at = module.function<int(const kernel::RandomKey*, Index, Index)>("wrong_cells_at");
  Dice dice(1);
  for (Index width = 1; width <= 420; ++width) {
    const KeyOfTwoChances key = random_key_of(static_cast<unsigned>(dice.between(0, 8)), dice);
    for (Index word = -20; word <= 30; ++word)
      ASSERT_EQ(wrong_cells_at(&key.key, width, word), 0) << "word " << word << " of a row of " << width;
  }
}

}  // namespace
}  // namespace halocell::test
