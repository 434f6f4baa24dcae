#include "workloads/divide/setup.hpp"

#include "simulation/options/run_options.hpp"
#include "workloads/common/hardware.hpp"

namespace halocell::workloads::division {
namespace {

Numbers dividends_of(const api::DivisionSpec& spec, const api::Flags& flags) {
  const auto sources = std::ranges::count(std::array{!spec.input, !spec.random, !spec.array}, false);
  if (sources != 1) {
    throw InputError("give {}--input FILE or --random N: which numbers should be divided?",
                     sources > 1 ? "only one of " : "");
  }
  for (const char* name : {"bits", "word", "seed"}) {
    if (!spec.random && api::find_flag(flags, name) != nullptr)
      throw InputError("--{} is for --random, and not for numbers that are given", name);
  }
  if (spec.input) return open_numbers(*spec.input);
  if (spec.array) return numbers_in(*spec.array);
  if (!spec.bits) throw InputError("--bits N is missing: how long should the random numbers be?");
  return random_numbers(*spec.random, *spec.bits, spec.word.value_or(64) / 8, spec.seed.value_or(0));
}

}  // namespace

Setup::Setup(const api::DivisionSpec& given)
    : spec(given),
      flags(api::to_flags(given)),
      dividends(dividends_of(spec, flags)),
      problem{dividends.count, dividends.words, dividends.word_bytes, spec.divisors || spec.divisor_array},
      wishes{.lanes = spec.lanes, .lane_words = spec.lane_words} {
  check_backend(spec.layout.backend);
  if (std::ranges::count(std::array{!spec.divisor, !spec.divisors, !spec.divisor_array}, false) > 1)
    throw InputError("give only one of --divisor N and --divisors FILE");
  if (spec.variant != api::DivisionVariant::kAuto)
    wishes.method = static_cast<scheme::Method>(static_cast<int>(spec.variant) - 1);
}

std::vector<std::uint64_t> Setup::divisors() const {
  if (!spec.divisor && !problem.is_varying)
    throw InputError("give --divisor N or --divisors FILE: what should the numbers be divided by?");
  std::vector<std::uint64_t> all = spec.divisor ? std::vector{*spec.divisor}
                                   : spec.divisors
                                       ? read_divisors(*spec.divisors, dividends)
                                       : std::vector(spec.divisor_array->begin(), spec.divisor_array->end());
  const std::string origin = spec.divisors ? spec.divisors->string() + ": " : "";
  if (problem.is_varying && std::ssize(all) != problem.count) {
    throw InputError("{}there must be a divisor for each of {}, and not {}", origin, counted(problem.count, "number"),
                     all.size());
  }
  const int bits = 8 * problem.word_bytes;
  const auto bad = std::ranges::find_if(all, [&](std::uint64_t d) { return d == 0 || d > UINT64_MAX >> (64 - bits); });
  if (bad == all.end()) return all;
  throw InputError("{}the divisor{} is {}, and must be from 1 to 2^{} - 1, since the words have {} bits", origin,
                   problem.is_varying ? fmt::format(" at index {}", bad - all.begin()) : "", *bad, bits, bits);
}

void Setup::check_outputs() const {
  std::vector<std::filesystem::path> used = api::existing(flags, {"input", "divisors", "config", "machine"});
  for (const auto& [path, bytes] :
       {std::pair{spec.quotient, problem.bytes()}, std::pair{spec.remainder, problem.count * problem.word_bytes}}) {
    if (!path) continue;
    check_spares(*path, used);
    check_writable(*path, is_hex(*path) ? 0 : bytes);
    used.push_back(*path);
  }
}

}  // namespace halocell::workloads::division
