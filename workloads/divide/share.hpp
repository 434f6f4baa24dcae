// One device's part of a division: its memory, and the launches that divide it.
#pragma once

#include "device/jit/cache.hpp"
#include "workloads/divide/numbers.hpp"

namespace halocell::workloads::division {

/// Its part must not be empty. Only the calls that give something wait for the device.
class Share {
 public:
  /// Loads the part's dividends. `divisors` has one for all, or one for each number of the whole problem.
  Share(Device& device, const Part& part, const Numbers& dividends, std::span<const std::uint64_t> divisors);

  void configure(const Cut& cut, const KernelCache& cache);
  /// Takes its memory for another problem, which must need no more. It must then be configured.
  void reshape(const Problem& problem) { part_.problem = problem; }

  /// The first half, which finds the remainders of any pieces.
  void reduce();
  /// Between the halves, for a part of a number: the remainder of this part alone, and that of all parts above it.
  std::uint64_t own_remainder();
  void continue_from(std::uint64_t remainder);
  void divide();
  void wait() { stream_->synchronize(); }

  /// Fill `to`, from that byte on.
  void read_quotients(Index first, std::span<std::byte> to) { download(quotients_, first, to); }
  void read_remainders(Index first, std::span<std::byte> to) { download(remainders_, first, to); }

 private:
  /// Of the scan. The first has an entry for each piece of each number, and one more for what lies on other devices.
  /// Each later one has an entry for 32 of the one before.
  struct Level {
    Index entries = 0;
    std::uint64_t entry_words = 0;
    Buffer remainders;
    Buffer above;
  };

  void upload(const Buffer& to, Index bytes, const std::function<void(Index first, std::span<std::byte>)>& fill);
  void download(const Buffer& from, Index first, std::span<std::byte> to);
  int team_warps(Index warp_words) const;
  template <class Word>
  void launch_rows(bool divides);
  template <class Word>
  void launch_scan(std::size_t level, bool goes_down);
  void scan_up(std::size_t levels);

  Device& device_;
  Part part_;
  std::uint64_t constant_;
  std::uint64_t incoming_ = 0;
  std::optional<Cut> cut_;
  Buffer dividends_;
  Buffer divisors_;
  Buffer quotients_;
  Buffer remainders_;
  std::vector<Level> levels_;
  TeamKernels kernels_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace halocell::workloads::division
