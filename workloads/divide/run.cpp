#include "workloads/divide/run.hpp"

#include <fmt/ranges.h>

#include <list>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "workloads/divide/forecast.hpp"
#include "workloads/divide/share.hpp"
#include "workloads/divide/timings.hpp"

namespace halocell::workloads::division {
namespace {

api::DivisionWords room_for_words(int word_bytes, Index count) {
  if (word_bytes == 4) return std::vector<std::uint32_t>(count);
  return std::vector<std::uint64_t>(count);
}

std::span<std::byte> bytes_in(api::DivisionWords& words) {
  return std::visit([](auto& all) { return std::as_writable_bytes(std::span(all)); }, words);
}

class DivisionRun {
 public:
  DivisionRun(const Setup& setup, const comm::World& world, Reporter& reporter)
      : setup_(setup),
        problem_(setup.problem),
        world_(world),
        reporter_(reporter),
        hardware_(setup.spec.layout, world, reporter),
        devices_(hardware_.placement.devices()),
        is_shared_(shares_one_number(problem_, devices_)) {}

  api::DivisionResult carry_out(const Stopwatch& started) {
    prepare();
    world_.without_deadline([&] { world_.agree([&] { load(); }); });
    // A GPU loads a kernel at its first launch, which may take longer than the kernel and is no part of its time.
    if (hardware_.description().kind == DeviceKind::kCuda) divide();
    std::vector<double> tries;
    while (std::ssize(tries) < setup_.spec.repeats) {
      if (world_.any(reporter_.wants_interrupt())) throw api::Interrupted("interrupted");
      const Stopwatch watch;
      divide();
      tries.push_back(world_.max(watch.seconds()));
    }
    api::DivisionResult result{.shape = setup_.dividends.shape(), .divide_seconds = std::ranges::min(tries)};
    world_.without_deadline([&] {
      gather(result);
      world_.on_root([&] { write(result); });
    });
    describe(started.seconds(), result);
    if (!setup_.spec.keeps_quotients) result.quotients = room_for_words(problem_.word_bytes, 0);
    return result;
  }

 private:
  void prepare() {
    const Problem part = largest_part(problem_, devices_);
    const Index divisor_bytes = problem_.is_varying ? 2 * problem_.count * Index{sizeof(std::uint64_t)} : 0;
    hardware_.check_room(
        "the numbers", real(part.device_bytes()),
        real((setup_.wants_quotients() ? problem_.bytes() : 0) + problem_.count * problem_.word_bytes + divisor_bytes));
    world_.agree([&] {
      divisors_ = setup_.divisors();
      if (world_.is_root()) setup_.check_outputs();
      forecast_ = forecast(setup_, machine_for(setup_.spec.layout, setup_.flags, hardware_, reporter_),
                           hardware_.placement, reporter_);
    });
    // Ranks may have been tuned apart, or have unlike devices.
    forecast_.config = world_.broadcast_value(forecast_.config);
  }

  Cut cut() const { return {problem_, forecast_.config}; }
  Part part(Index device) const { return part_of(problem_, cut(), device, devices_); }
  Index first_device() const { return world_.rank() * std::ssize(hardware_.devices); }

  /// Those parts that are empty come last.
  void load() {
    const KernelCache cache = KernelCache().remembering();
    for (const auto& device : hardware_.devices) {
      const Part own = part(first_device() + std::ssize(shares_));
      if (own.problem.count == 0) break;
      shares_.push_back(std::make_unique<Share>(*device, own, setup_.dividends, divisors_));
      shares_.back()->configure(cut(), cache);
      shares_.back()->wait();
    }
  }

  void divide() {
    if (is_shared_) {
      divide_one_number();
    } else {
      for (const auto& share : shares_) share->divide();
    }
    for (const auto& share : shares_) share->wait();
  }

  /// Each device reads its part twice, and between the passes they exchange its remainder.
  void divide_one_number() {
    for (const auto& share : shares_) share->reduce();
    std::vector<std::uint64_t> own;
    own.reserve(shares_.size());
    for (const auto& share : shares_) own.push_back(share->own_remainder());
    std::vector<std::uint64_t> all;
    for (const auto& of_rank : world_.all_gather_values(own)) all.insert(all.end(), of_rank.begin(), of_rank.end());
    with_word(problem_.word_bytes, [&]<class Word>(Word) {
      const auto d = scheme::Modulus<Word>::of(static_cast<Word>(divisors_.front()));
      const Word weight = d.power(part(0).problem.words);
      Word above = 0;
      for (Index device = std::ssize(all) - 1; device >= first_device(); --device) {
        if (device - first_device() < std::ssize(shares_)) shares_[device - first_device()]->divide(above >> d.zeros);
        above = d.multiply_add(above, weight, static_cast<Word>(all[device]) << d.zeros);
      }
    });
  }

  /// Brings so many bytes of a device's results to the first rank, where they go to `all` from `first` on.
  void fetch(Index device, void (Share::*read)(Index, std::span<std::byte>), Index bytes, api::DivisionWords& all,
             Index first) {
    constexpr Index kMessageBytes = Index{1} << 24;
    const auto rank = static_cast<int>(device / std::ssize(hardware_.devices));
    Share* share = rank == world_.rank() ? shares_[device - first_device()].get() : nullptr;
    if (rank == 0) {
      if (share != nullptr) (share->*read)(0, bytes_in(all).subspan(first, bytes));
      return;
    }
    for (Index done = 0; done < bytes; done += kMessageBytes) {
      std::string message(share != nullptr ? std::min(kMessageBytes, bytes - done) : 0, 0);
      if (share != nullptr) (share->*read)(done, std::as_writable_bytes(std::span(message)));
      message = world_.broadcast(std::move(message), rank);
      if (world_.is_root()) std::ranges::copy(std::as_bytes(std::span(message)), bytes_in(all).begin() + first + done);
    }
  }

  void gather(api::DivisionResult& result) {
    const int bytes = problem_.word_bytes;
    const bool has_quotients = world_.is_root() && setup_.wants_quotients();
    result.quotients = room_for_words(bytes, has_quotients ? problem_.count * problem_.words : 0);
    result.remainders = room_for_words(bytes, world_.is_root() ? problem_.count : 0);
    const bool gathers_quotients = world_.broadcast_value(has_quotients);
    for (Index device = 0; device < devices_ && part(device).problem.count > 0; ++device) {
      const auto [own, first_number, first_word] = part(device);
      if (gathers_quotients) fetch(device, &Share::read_quotients, own.bytes(), result.quotients, first_word * bytes);
      if (device == 0 || !is_shared_)
        fetch(device, &Share::read_remainders, own.count * bytes, result.remainders, first_number * bytes);
    }
  }

  /// Neither file appears until both are written.
  void write(const api::DivisionResult& result) const {
    const api::DivisionSpec& spec = setup_.spec;
    std::list<AtomicFile> files;
    if (spec.quotient)
      write_numbers(files.emplace_back(*spec.quotient), *spec.quotient, result.quotients, result.shape, problem_.words);
    if (spec.remainder)
      write_numbers(files.emplace_back(*spec.remainder), *spec.remainder, result.remainders, {problem_.count}, 1);
    for (AtomicFile& file : files) file.commit();
  }

  void describe(double total_seconds, api::DivisionResult& result) const {
    constexpr std::size_t kShownRemainders = 4;
    const Config taken{forecast_.config.method, forecast_.config.lanes, cut().form.lane_words};
    const double rate = result.divide_seconds > 0 ? real(problem_.count) / result.divide_seconds : 0;
    nlohmann::ordered_json json{{"format_version", 1},           {"workload", "divide"},
                                {"version", api::version()},     {"count", problem_.count},
                                {"words", problem_.words},       {"word_bits", 8 * problem_.word_bytes},
                                {"varying", problem_.is_varying}};
    json.update(to_json(taken));
    json.update(TimedDevice::of(hardware_.description()).json());
    json.update(nlohmann::ordered_json{{"ranks", world_.size()},
                                       {"devices", devices_},
                                       {"divide_seconds", result.divide_seconds},
                                       {"divisions_per_second", rate},
                                       {"total_seconds", total_seconds},
                                       {"forecast", forecast_json(forecast_.times, kDividing)}});
    result.json = json_text(json);
    const std::string remainders = std::visit(
        [&](const auto& all) {
          return fmt::format("{}{}", fmt::join(std::span(all).first(std::min(all.size(), kShownRemainders)), ", "),
                             all.size() > kShownRemainders ? ", ..." : "");
        },
        result.remainders);
    result.text = fmt::format(
        "numbers     {} of {}, of {} bits each\nremainders  {} (decimal)\nkernel      {}, on {} x {}\n"
        "time        {} dividing ({:.3g} divisions/s), {} in all\n",
        problem_.count, counted(problem_.words, "word"), 8 * problem_.word_bytes, remainders, format_config(taken),
        devices_, hardware_.description().name, format_seconds(result.divide_seconds), rate,
        format_seconds(total_seconds));
  }

  const Setup& setup_;
  const Problem& problem_;
  const comm::World& world_;
  Reporter& reporter_;
  Hardware hardware_;
  Index devices_;
  bool is_shared_;
  RunForecast forecast_;
  std::vector<std::uint64_t> divisors_;
  std::vector<std::unique_ptr<Share>> shares_;
};

}  // namespace

api::DivisionResult run(const Setup& setup, const comm::World& world, Reporter& reporter, const Stopwatch& started) {
  return DivisionRun(setup, world, reporter).carry_out(started);
}

}  // namespace halocell::workloads::division
