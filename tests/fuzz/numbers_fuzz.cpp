#include "base/error.hpp"
#include "tests/fuzz/target.hpp"
#include "workloads/divide/numbers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  namespace division = workloads::division;
  const test::MemoryFile file(data, size);
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    const division::Numbers numbers =
        bytes.starts_with("\x93") ? division::open_npy_numbers(file.path()) : division::parse_hex_numbers(bytes);
    test::require(numbers.count > 0 && std::cmp_less_equal(numbers.count + numbers.words, size + 1),
                  "the file holds its numbers");
    const Index words = std::min<Index>(numbers.count * numbers.words, 1 << 16);
    std::vector<std::byte> all(words * numbers.word_bytes);
    numbers.read(0, all);
    std::vector<std::byte> rest((words - words / 3) * numbers.word_bytes);
    numbers.read(words / 3, rest);
    test::require(std::equal(rest.rbegin(), rest.rend(), all.rbegin()), "a piece has the same words as the whole");
  } catch (const InputError&) {
  }
  return 0;
}
