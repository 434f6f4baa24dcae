// Every variant of long division against GMP, on either back end, and the arithmetic and kernels by themselves.
#include <gmpxx.h>

#include <random>

#include "device/jit/cache.hpp"
#include "tests/workloads/on_each_backend.hpp"
#include "workloads/divide/problem.hpp"

namespace halocell::test {
namespace {

namespace division = workloads::division;
using Variant = api::DivisionVariant;

template <class Word>
mpz_class integer_of(const Word* words, Index count) {
  mpz_class integer;
  mpz_import(integer.get_mpz_t(), count, -1, sizeof(Word), 0, 0, words);
  return integer;
}

template <class Word>
struct Batch {
  static constexpr int kBits = 8 * sizeof(Word);

  void add(const mpz_class& number, std::uint64_t divisor) {
    all.resize(all.size() + words);
    mpz_export(&all[all.size() - words], nullptr, -1, sizeof(Word), 0, 0, number.get_mpz_t());
    divisors.push_back(divisor);
  }

  /// Runs of zeros and ones, in the dividend or the quotient, make the longest borrows.
  void add_edges(std::uint64_t d, std::mt19937_64& random) {
    const mpz_class top = (mpz_class(1) << kBits * words) - 1;
    std::vector<Word> drawn(words);
    std::ranges::generate(drawn, std::ref(random));
    const mpz_class some = integer_of(drawn.data(), words);
    for (Word& word : drawn) word = -(word & 1);
    const mpz_class runs = integer_of(drawn.data(), words);
    const mpz_class multiple = top - top % d;
    for (const mpz_class& number :
         std::initializer_list<mpz_class>{0, top, d - 1, some, some >> kBits * words / 2, multiple, multiple - 1, runs,
                                          (runs >> kBits) * d + (d - 1)})
      add(number, d);
  }

  Index words;
  std::vector<Word> all = {};
  std::vector<std::uint64_t> divisors = {};
};

template <class Word>
std::vector<std::uint64_t> edge_divisors(std::mt19937_64& random) {
  constexpr Word kLargest = ~Word{0};
  std::vector<std::uint64_t> divisors{3, kLargest / 2, kLargest / 2 + 2, kLargest - 1, kLargest};
  for (int shift = 0; shift < Batch<Word>::kBits; ++shift) {
    const Word odd = static_cast<Word>(random()) | 1;
    divisors.insert(divisors.end(), {Word{1} << shift, static_cast<Word>(odd << shift), odd >> shift | 1});
  }
  return divisors;
}

class Division : public OnEachBackend {
 protected:
  template <class Word>
  static void expect_as_gmp(const Batch<Word>& batch, api::DivisionSpec spec) {
    const Index count = std::ssize(batch.divisors);
    spec.array = {std::span(batch.all), count};
    if (!spec.divisor) spec.divisor_array = batch.divisors;
    spec.layout = {.backend = GetParam(), .threads = spec.layout.threads.value_or(2)};
    const api::DivisionResult result = api::divide(spec);
    const auto& quotients = std::get<std::vector<Word>>(result.quotients);
    const auto& remainders = std::get<std::vector<Word>>(result.remainders);
    ASSERT_EQ(quotients.size(), batch.all.size());
    for (Index i = 0; i < count; ++i) {
      const mpz_class x = integer_of(&batch.all[i * batch.words], batch.words);
      const std::uint64_t d = batch.divisors[i];
      ASSERT_TRUE(integer_of(&quotients[i * batch.words], batch.words) == x / d && x % d == remainders.at(i))
          << "number " << i << " by " << d << " in " << result.text;
    }
  }

  struct Case {
    Variant variant;
    int lanes;
    Index words;
    int lane_words = 32;

    api::DivisionSpec spec() const { return {.variant = variant, .lanes = lanes, .lane_words = lane_words}; }
  };

  /// Each is a kernel of its own on a GPU, so there are few. The last warp is part full.
  template <class Word>
  static void divide_edges_by_their_own() {
    std::mt19937_64 random(1);
    for (const Case& each : {Case{Variant::kSerial, 1, 37},
                             {Variant::kTakahashi, 8, 21, 2},
                             {Variant::kJebelean, 32, 1},
                             {Variant::kJebelean, 2, 16},
                             {Variant::kJebelean, 2, 99, 64},
                             {Variant::kJebelean, 16, 75, 3}}) {
      Batch<Word> batch{each.words};
      for (const std::uint64_t d : edge_divisors<Word>(random)) batch.add_edges(d, random);
      expect_as_gmp(batch, each.spec());
    }
  }

  template <class Word>
  static void divide_edges_by_one() {
    std::mt19937_64 random(2);
    const std::vector<std::uint64_t> divisors = edge_divisors<Word>(random);
    for (const Case& each :
         {Case{Variant::kSerial, 1, 16}, {Variant::kTakahashi, 32, 64}, {Variant::kJebelean, 4, 13}}) {
      for (std::size_t i = 0; i < divisors.size(); i += i < 8 ? 1 : 47) {
        Batch<Word> batch{each.words};
        for (int copy = 0; copy < 5; ++copy) batch.add_edges(divisors[i], random);
        api::DivisionSpec spec = each.spec();
        spec.divisor = divisors[i];
        expect_as_gmp(batch, spec);
      }
    }
  }

  /// The first has more pieces than a look back takes at once, and they are all full.
  template <class Word>
  static void divide_in_pieces() {
    std::mt19937_64 random(3);
    for (const Case& each :
         {Case{Variant::kSerial, 1, 8192, 1}, {Variant::kTakahashi, 32, 4097, 2}, {Variant::kJebelean, 32, 9001, 6}}) {
      Batch<Word> batch{each.words};
      for (const Word d : {~Word{0}, static_cast<Word>((random() | 1) << 5) >> 2, Word{7}}) batch.add_edges(d, random);
      api::DivisionSpec spec = each.spec();
      for (const int threads : {1, 5}) {
        spec.layout.threads = threads;
        expect_as_gmp(batch, spec);
      }
    }
  }
};

TEST_P(Division, AgreesWithGmpByVaryingDivisorsOf32Bits) { divide_edges_by_their_own<std::uint32_t>(); }
TEST_P(Division, AgreesWithGmpByVaryingDivisorsOf64Bits) { divide_edges_by_their_own<std::uint64_t>(); }
TEST_P(Division, AgreesWithGmpByOneDivisorOf32Bits) { divide_edges_by_one<std::uint32_t>(); }
TEST_P(Division, AgreesWithGmpByOneDivisorOf64Bits) { divide_edges_by_one<std::uint64_t>(); }
TEST_P(Division, AgreesWithGmpInPiecesOf32Bits) { divide_in_pieces<std::uint32_t>(); }
TEST_P(Division, AgreesWithGmpInPiecesOf64Bits) { divide_in_pieces<std::uint64_t>(); }

TEST_P(Division, AgreesWithGmpOnAGigabit) {
  std::mt19937_64 random(4);
  const std::uint64_t d = (random() | 1) << 3;
  std::vector<std::uint64_t> x(Index{1} << 24);
  std::ranges::generate(x, std::ref(random));
  const api::DivisionResult result = api::divide(
      {.array = api::LongIntegers{std::span<const std::uint64_t>(x)}, .divisor = d, .layout = {.backend = GetParam()}});
  EXPECT_EQ(std::get<1>(result.remainders).at(0), mpn_divrem_1(x.data(), 0, x.data(), std::ssize(x), d));
  EXPECT_TRUE(std::get<1>(result.quotients) == x);
}

TEST_P(Division, GivesKnownValues) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 3, 1292);
  Batch<std::uint64_t> batch{64};
  batch.add((mpz_class(1) << 1024) - 1, 10'000'000'000'000'000'000U);
  batch.add(power, UINT64_MAX - 58);
  batch.add((mpz_class(1) << 4096) - 1, 1'000'000'007);
  const api::DivisionResult result =
      api::divide({.array = api::LongIntegers{std::span<const std::uint64_t>(batch.all), 3},
                   .divisor_array = batch.divisors,
                   .layout = {.backend = GetParam()}});
  using ::testing::ElementsAre;
  const std::vector<std::uint64_t>& q = std::get<1>(result.quotients);
  EXPECT_THAT(std::get<1>(result.remainders), ElementsAre(5356329624224137215U, 7464464606942275802U, 246797650U));
  EXPECT_THAT((std::array{q.at(0), q.at(64), q.at(128)}),
              ElementsAre(3373153159658622355U, 10719330895798242603U, 4119024220825127083U));
}

INSTANTIATE_TEST_SUITE_P(Cpu, Division, ::testing::Values(api::Backend::kCpu));
INSTANTIATE_TEST_SUITE_P(Gpu, Division, ::testing::Values(api::Backend::kCuda));

TEST(DivisionArithmetic, HasTheReciprocalsOfTrueDivision) {
  std::mt19937_64 random(5);
  for (int i = 0; i < 200'000; ++i) {
    // Also at both ends of each range of the first guess.
    const std::uint64_t drawn = random() | std::uint64_t{1} << 63;
    const std::uint64_t low = (std::uint64_t{1} << 55) - 1;
    for (const std::uint64_t d : {drawn, drawn & ~low, drawn | low}) {
      ASSERT_EQ(division::scheme::reciprocal_of(d), static_cast<std::uint64_t>(~__uint128_t{0} / d)) << d;
      const auto narrow = static_cast<std::uint32_t>(d >> 32);
      ASSERT_EQ(division::scheme::Modulus<kernel::u32>::of(narrow).reciprocal,
                static_cast<std::uint32_t>(UINT64_MAX / narrow));
    }
  }
}

TEST(DivisionKernels, CompileForOldAndNewGpus) {
  try {
    cuda_compiler();
  } catch (const api::Error& error) {
    GTEST_SKIP() << error.what();
  }
  using enum division::scheme::Method;
  for (const auto& [target, word_bytes] : {std::pair{"sm_75", 4}, {"sm_90", 8}}) {
    const DeviceDescription gpu{.kind = DeviceKind::kCuda, .target = target};
    std::vector<Program> programs;
    for (const auto& [problem, config] : std::initializer_list<std::pair<division::Problem, division::Config>>{
             {{1, 64, word_bytes, false}, {kSerial, 1, 32}},
             {{1, 64, word_bytes, true}, {kTakahashi, 32, 2}},
             {{1, 5000, word_bytes, true}, {kJebelean, 32, 7}}})
      programs.push_back(division::program_of(problem, {problem, config}, gpu));
    for (const std::string& cubin : KernelCache().binaries(programs, gpu))
      EXPECT_THAT(cubin, ::testing::StartsWith("\177ELF"));
  }
}

}  // namespace
}  // namespace halocell::test
