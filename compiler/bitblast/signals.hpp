// What the searches for circuits work on: each signal's value in every case of a list, a bit a case.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "compiler/logic/circuit.hpp"

namespace halocell {

using Cases = std::vector<std::uint64_t>;

class SignalValues {
 public:
  /// All 0.
  SignalValues(int count, std::size_t words) : count_(count), words_(words), bits_(count * words) {}

  int count() const { return count_; }
  std::size_t words() const { return words_; }
  std::span<std::uint64_t> operator[](int signal) { return {bits_.data() + signal * words_, words_}; }
  std::span<const std::uint64_t> operator[](int signal) const { return {bits_.data() + signal * words_, words_}; }
  std::uint64_t bit(int signal, std::size_t which) const { return (*this)[signal][which / 64] >> which % 64 & 1; }

  void resize(int count);
  /// Sets a signal to a gate of others.
  void compute(int signal, const Gate& gate);

 private:
  int count_;
  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

/// Where a signal must be 1 and where 0. In the other cases it is free.
struct Target {
  Cases ones;
  Cases zeros;
};

/// The outputs that a circuit must give for each case of its inputs. Inputs that are in no case cannot occur.
struct Specification {
  SignalValues inputs;
  std::vector<Target> outputs;
};

/// A search's random numbers and its count of the work done, in steps of roughly a nanosecond. It never looks at a
/// clock, nor at a library's distributions or logarithms, so that all machines find the same circuit.
class Effort {
 public:
  std::uint64_t bits() { return engine_(); }
  int below(std::size_t bound) { return static_cast<int>((bits() >> 32) * bound >> 32); }
  bool one_in(std::size_t times) { return below(times) == 0; }
  /// Leaves at most `most` of the items, in a random order.
  void sample(std::vector<int>& items, std::size_t most);

  void spend(std::size_t steps) { spent_ += steps; }
  std::size_t spent() const { return spent_; }

 private:
  std::mt19937_64 engine_;
  std::size_t spent_ = 0;
};

}  // namespace halocell
