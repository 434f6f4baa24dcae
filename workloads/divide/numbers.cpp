#include "workloads/divide/numbers.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/arrays/npy_file.hpp"

namespace halocell::workloads::division {
namespace {

constexpr std::size_t kMaxHexBytes = std::size_t{1} << 30;
constexpr Index kHexDigitsInWord = 16;

void check_size(Index count, Index words) {
  if (count > kMaxDividendWords / words)
    throw InputError("{} of {} are past the limit of 2^36 words in all", counted(count, "number"),
                     counted(words, "word"));
}

/// Of a box that is whole numbers, or a part of one.
void read_box(const io::NpyFile& file, const io::NpyFile::Sheet& sheet, const Box& box, std::byte* to) {
  const Index bytes = sheet.item_bytes;
  const int axis = file.line_axis(sheet);
  file.for_each_line(sheet, box, [&](Point start, const char* line) {
    std::byte* first = to + box.index_of(start) * bytes;
    if (axis == kX) {
      std::memcpy(first, line, box.extent(kX) * bytes);
      return;
    }
    for (Index i = 0; i < box.extent(kY); ++i) std::memcpy(first + i * box.extent(kX) * bytes, line + i * bytes, bytes);
  });
  if (!file.columns().front().swapped) return;
  for (Index i = 0; i < box.cells(); ++i) std::reverse(to + i * bytes, to + (i + 1) * bytes);
}

/// Appends its words, from the lowest.
void parse_hex_number(std::string_view text, Index line, std::vector<std::uint64_t>& words) {
  const std::string_view digits = text.substr(text.size() > 2 && lower_case(text.substr(0, 2)) == "0x" ? 2 : 0);
  // To pass over it would part the results from their lines.
  if (digits.empty()) throw InputError("line {} is empty, and must be a hexadecimal number", line);
  for (Index end = std::ssize(digits); end > 0; end -= kHexDigitsInWord) {
    const char* first = digits.data() + std::max<Index>(end - kHexDigitsInWord, 0);
    if (std::from_chars(first, digits.data() + end, words.emplace_back(), 16).ptr != digits.data() + end)
      throw InputError("line {} is {}, and must be one hexadecimal number with no sign", line, in_quotes(text));
  }
}

/// SplitMix64's output function.
std::uint64_t mixed(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

template <class Word>
void write_hex(AtomicFile& file, std::span<const Word> all, Index words) {
  fmt::memory_buffer line;
  for (Index first = 0; first < std::ssize(all); first += words) {
    Index top = first + words - 1;
    while (top > first && all[top] == 0) --top;
    line.clear();
    fmt::format_to(fmt::appender(line), "{:x}", all[top]);
    while (top-- > first) fmt::format_to(fmt::appender(line), "{:0{}x}", all[top], 2 * sizeof(Word));
    line.push_back('\n');
    file.write({line.data(), line.size()});
  }
}

}  // namespace

bool is_hex(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".hex" && extension != ".npy")
    throw InputError("{}: the name must end in .npy or .hex", path.string());
  return extension == ".hex";
}

Numbers open_npy_numbers(const std::filesystem::path& path) {
  const auto file = std::make_shared<const io::NpyFile>(path);
  const FieldType type = file->columns().front().field.type;
  if (file->is_structured() || type.kind != FieldType::kUnsigned || type.bytes < 4) {
    file->fail(fmt::format("the array holds {}, and must hold uint32 or uint64",
                           file->is_structured() ? "records" : type.name()));
  }
  const std::vector<Index>& shape = file->shape();
  if (shape.empty() || shape.size() > 2)
    file->fail(fmt::format("the array's shape is ({}), and must have one or two axes", fmt::join(shape, ", ")));
  const io::NpyFile::Sheet sheet = file->sheet(shape.size());
  if (sheet.size[kZ] != 1) file->fail("the array holds replicas, and not numbers");
  const Index words = shape.back();
  check_size(sheet.size[kY], words);
  return {sheet.size[kY], words, type.bytes, shape.size() == 1, [=](Index first, std::span<std::byte> to) {
            for (Index left = std::ssize(to) / type.bytes; left > 0;) {
              const Index word = first % words;
              const Index width = std::min(left, words - word);
              const Box box = Box::rectangle(word, first / words, width, width == words ? left / words : 1);
              read_box(*file, sheet, box, to.last(left * type.bytes).data());
              first += box.cells();
              left -= box.cells();
            }
          }};
}

Numbers parse_hex_numbers(std::string_view text) {
  struct Ragged {
    std::vector<std::uint64_t> words;
    std::vector<Index> starts{0};
  };
  const auto all = std::make_shared<Ragged>();
  std::string plain = plain_text(text);
  plain.erase(plain.find_last_not_of(" \t\n") + 1);
  if (plain.empty()) throw InputError("there is no number in it");
  Index count = 0;
  Index words = 1;
  std::istringstream lines(std::move(plain));
  for (std::string line; std::getline(lines, line);) {
    parse_hex_number(trimmed(line), ++count, all->words);
    words = std::max(words, std::ssize(all->words) - all->starts.back());
    all->starts.push_back(std::ssize(all->words));
  }
  check_size(count, words);
  return {count, words, sizeof(std::uint64_t), false, [=](Index first, std::span<std::byte> to) {
            for (std::size_t at = 0; at < to.size(); at += sizeof(std::uint64_t), ++first) {
              const Index place = all->starts[first / words] + first % words;
              const std::uint64_t word = place < all->starts[first / words + 1] ? all->words[place] : 0;
              std::memcpy(&to[at], &word, sizeof word);
            }
          }};
}

Numbers open_numbers(const std::filesystem::path& path) {
  if (!is_hex(path)) return open_npy_numbers(path);
  std::error_code unknown;
  if (const auto bytes = std::filesystem::file_size(path, unknown); !unknown && bytes > kMaxHexBytes)
    throw InputError("{} is past the limit of 1 GiB for a .hex file: use .npy", path.string());
  const std::string text = read_text(path, "file of numbers", kMaxHexBytes);
  return with_origin(path.string(), [&] { return parse_hex_numbers(text); });
}

Numbers numbers_in(const api::LongIntegers& array) {
  const auto bytes = std::visit([](auto words) { return std::as_bytes(words); }, array.words);
  const int word_bytes = array.words.index() == 0 ? 4 : 8;
  const Index all = std::ssize(bytes) / word_bytes;
  if (array.count < 1 || all == 0 || all % array.count != 0)
    throw InputError("the array's {} do not make {} of one length", counted(all, "word"),
                     counted(array.count, "number"));
  check_size(array.count, all / array.count);
  return {array.count, all / array.count, word_bytes, false, [=](Index first, std::span<std::byte> to) {
            std::ranges::copy(bytes.subspan(first * word_bytes, to.size()), to.begin());
          }};
}

Numbers random_numbers(Index count, Index bits, int word_bytes, std::uint64_t seed) {
  const Index words = ceil_div(bits, Index{8} * word_bytes);
  check_size(count, words);
  const Index top_bits = bits - (words - 1) * 8 * word_bytes;
  return {count, words, word_bytes, false, [=, key = mixed(seed)](Index first, std::span<std::byte> to) {
            with_word(word_bytes, [&]<class Word>(Word) {
              Index place = first % words;
              for (std::size_t at = 0; at < to.size(); at += sizeof(Word)) {
                std::uint64_t word = mixed(key + static_cast<std::uint64_t>(++first) * 0x9e3779b97f4a7c15);
                if (++place == words) word >>= 64 - top_bits, place = 0;
                std::memcpy(&to[at], &word, sizeof(Word));
              }
            });
          }};
}

std::vector<std::uint64_t> read_divisors(const std::filesystem::path& path, const Numbers& dividends) {
  const Numbers file = open_numbers(path);
  if (is_hex(path) && file.words > 1) throw InputError("{}: a divisor has more than 16 digits", path.string());
  if (!is_hex(path) && (!file.is_flat || file.words != dividends.count || file.word_bytes != dividends.word_bytes)) {
    throw InputError("{} is uint{} of shape ({}), and must be uint{} of shape ({}): a divisor for each number",
                     path.string(), 8 * file.word_bytes, fmt::join(file.shape(), ", "), 8 * dividends.word_bytes,
                     dividends.count);
  }
  return with_word(file.word_bytes, [&]<class Word>(Word) {
    std::vector<Word> divisors(file.count * file.words);
    file.read(0, std::as_writable_bytes(std::span(divisors)));
    return std::vector<std::uint64_t>(divisors.begin(), divisors.end());
  });
}

void write_numbers(AtomicFile& file, const std::filesystem::path& name, const api::DivisionWords& all,
                   const std::vector<Index>& shape, Index words) {
  std::visit(
      [&]<class Word>(const std::vector<Word>& values) {
        if (is_hex(name)) return write_hex<Word>(file, values, words);
        file.write(io::npy_header({FieldType::kUnsigned, sizeof(Word)}, shape));
        file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Word)});
      },
      all);
}

}  // namespace halocell::workloads::division
