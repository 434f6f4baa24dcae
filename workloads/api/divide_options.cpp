// The tables of options of <halocell/divide.hpp>.
#include "workloads/api/workload_options.hpp"
#include "workloads/divide/problem.hpp"

namespace halocell::api {
namespace {

namespace division = workloads::division;

ValueType<Index> count_of_bits() { return large_count(1, 64 * division::kMaxDividendWords); }

OptionGroup division_options(DivisionSpec& spec) {
  ValueType<std::uint64_t> divisor = whole<std::uint64_t>(1, UINT64_MAX);
  divisor.wanted = "a decimal number from 1 to 2^64 - 1";
  return {"The numbers",
          {row({"input",
                "FILE",
                "An .npy array of uint32 or uint64, shaped (count, words) or (words), with the lowest word first. Or a "
                ".hex file, with a hexadecimal number on each line.",
                0,
                {"random", "bits", "word", "seed"}},
               spec.input, file_name(Option::kRead)),
           row({"random", "N", "Or so many random numbers, like 1000 or 1e7.", 0, {"input"}}, spec.random,
               large_count(1, division::kMaxDividendWords)),
           row({"bits", "N", "In each of those."}, spec.bits, count_of_bits()),
           row({"word", "N", "The bits of their words: 32 or 64. Default: 64."}, spec.word, one_number_of({32, 64})),
           row({"seed", "N", "Chooses them. Default: 0."}, spec.seed, seed_number()),
           row({"divisor", "N", "Divides them all. It must fit in a word.", 0, {"divisors"}}, spec.divisor, divisor),
           row({"divisors", "FILE", "Or one for each: an .npy array of the input's type, or .hex.", 0, {"divisor"}},
               spec.divisors, file_name(Option::kRead))}};
}

OptionGroup division_kernel_options(DivisionSpec& spec) {
  return {
      "Kernels (none of these changes a result)",
      {row({"variant", "NAME", "auto, serial, takahashi or jebelean. Default: auto, which is tuned or chosen."},
           spec.variant,
           one_of<DivisionVariant>({division::kDivisionVariantNames.begin(), division::kDivisionVariantNames.end()})),
       row({"lanes", "N", "That share a number: 1, 2, 4, 8, 16 or 32. The variant serial has one."}, spec.lanes,
           one_number_of({1, 2, 4, 8, 16, 32})),
       row({"lane-words", "N", "The most words that a lane holds at a time, up to 256 bytes of them."}, spec.lane_words,
           whole(1, division::kMaxLaneWords)),
       row({"repeats", "N", "Divide so many times, and report the least time. Default: 1."}, spec.repeats,
           whole(1, 100'000))}};
}

}  // namespace

Options options_of(DivisionSpec& spec) {
  const auto written = file_name(Option::kWritten);
  return {division_options(spec),
          {"Output",
           {row({"quotient", "FILE", "The quotients: .npy in the input's shape and type, or .hex."}, spec.quotient,
                written),
            row({"remainder", "FILE", "The remainders: .npy of that type, or .hex."}, spec.remainder, written)}},
          division_kernel_options(spec),
          unconnected_device_options(spec.layout),
          machine_options(spec.layout.machine, spec.layout.assumptions),
          general_options()};
}

Options options_of(DivisionPredictionSpec& spec) { return prediction_options(spec); }

Options options_of(DivisionTuningSpec& spec) {
  return {
      {"Tuning",
       {row({"bits", "N", "Only for numbers of about this length. Default: all lengths."}, spec.bits, count_of_bits()),
        row({"word", "N", "Only for words of 32 or 64 bits. Default: both."}, spec.word, one_number_of({32, 64})),
        row({"seconds", "TIME", "For all the searches together. With 0, only time the defaults. Default: 60."},
            spec.seconds, duration()),
        row({"trial-bytes", "N", "In a trial's dividends. Default: 2^28 on a GPU, and 2^26 or more on a CPU."},
            spec.trial_bytes, large_count(1 << 16, Index{1} << 34))}},
      unconnected_device_options(spec.layout),
      general_options()};
}

}  // namespace halocell::api
