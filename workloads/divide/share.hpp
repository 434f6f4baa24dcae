// One device's part of a division: its memory, and the launches that divide it.
#pragma once

#include "device/jit/cache.hpp"
#include "workloads/divide/numbers.hpp"
#include "workloads/divide/problem.hpp"

namespace halocell::workloads::division {

/// Its part must not be empty. Only the calls that give something wait for the device.
class Share {
 public:
  /// Loads the part's dividends. `divisors` has one for all, or one for each number of the whole problem.
  Share(Device& device, const Part& part, const Numbers& dividends, std::span<const std::uint64_t> divisors);

  void configure(const Cut& cut, const KernelCache& cache);
  /// Takes its memory for another problem, which must need no more. It must then be configured.
  void reshape(const Problem& problem) { part_.problem = problem; }

  /// For a part of a number that devices share: starts to find the remainder of this part alone, and gives it.
  void reduce();
  std::uint64_t own_remainder();
  /// For such a part, `incoming` is the remainder of all the parts above it.
  void divide(std::uint64_t incoming = 0);
  void wait() { stream_->synchronize(); }

  /// Fill `to`, from that byte on.
  void read_quotients(Index first, std::span<std::byte> to) { download(quotients_, first, to); }
  void read_remainders(Index first, std::span<std::byte> to) { download(remainders_, first, to); }

 private:
  void upload(const Buffer& to, Index bytes, const std::function<void(Index first, std::span<std::byte>)>& fill);
  void download(const Buffer& from, Index first, std::span<std::byte> to);
  template <class Word>
  void launch_rows();
  template <class Word>
  void launch_pieces(const std::string& entry, std::uint64_t incoming);
  Index pieces() const { return ceil_div(part_.problem.words, cut_->segment_words()); }

  Device& device_;
  Part part_;
  std::uint64_t constant_;
  std::optional<Cut> cut_;
  Buffer dividends_;
  Buffer divisors_;
  Buffer quotients_;
  Buffer remainders_;
  /// For pieces: their count of tickets and their links, and the divisors' weights.
  Scratch links_{device_};
  Scratch weights_{device_};
  TeamKernels kernels_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace halocell::workloads::division
