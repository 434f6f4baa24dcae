// Long integers in files and in memory. Every failure is an InputError with its cause.
#pragma once

#include <halocell/divide.hpp>

#include <functional>

#include "base/atomic_file.hpp"
#include "workloads/divide/words.hpp"

namespace halocell::workloads::division {

/// Numbers of one length, whose words are counted on from one to the next.
struct Numbers {
  Index count = 1;
  Index words = 1;
  int word_bytes = 8;
  /// An array of one axis.
  bool is_flat = false;
  /// Fills `to` with the words from `first` on.
  std::function<void(Index first, std::span<std::byte> to)> read;

  std::vector<Index> shape() const { return is_flat ? std::vector{words} : std::vector{count, words}; }
};

/// An .npy file is read only as words are asked for. A .hex file is read at once.
Numbers open_numbers(const std::filesystem::path& path);
Numbers open_npy_numbers(const std::filesystem::path& path);
/// Those that are shorter than the longest get zeros on top.
Numbers parse_hex_numbers(std::string_view text);
Numbers numbers_in(const api::LongIntegers& array);
/// Uniform below 2^bits. A word depends only on the seed and its place.
Numbers random_numbers(Index count, Index bits, int word_bytes, std::uint64_t seed);

/// One for each of `dividends`, from an .npy array of their type or a .hex file.
std::vector<std::uint64_t> read_divisors(const std::filesystem::path& path, const Numbers& dividends);

/// Throws unless the name ends in .npy or .hex.
bool is_hex(const std::filesystem::path& path);
/// In the format of that name. For .hex, a number has so many `words`.
void write_numbers(AtomicFile& file, const std::filesystem::path& name, const api::DivisionWords& all,
                   const std::vector<Index>& shape, Index words);

}  // namespace halocell::workloads::division
