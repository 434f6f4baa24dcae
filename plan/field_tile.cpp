#include "plan/field_tile.hpp"

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.hpp"

namespace halocell {
namespace {

static_assert(std::endian::native == std::endian::little, "a narrow value is the first bytes of its word");

/// Calls `visit(word, index)` with each cell's place in a plane, and in reading order.
template <class Visit>
void for_each_word(const Tile& tile, const Visit& visit) {
  const Box& box = tile.box();
  Index index = 0;
  for_each_row(box, [&](Index y, Index z) {
    const Index first = tile.patch().box().index_of({box.low[kX], y, z});
    for (Index i = 0; i < box.extent(kX); ++i) visit(first + i, index++);
  });
}

/// So that the copy of each value has a length that the compiler knows.
template <class Visit>
void with_unsigned_type(const FieldType& type, const Visit& visit) {
  if (type.bytes == 1) return visit(std::uint8_t{});
  if (type.bytes == 2) return visit(std::uint16_t{});
  type.bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

}  // namespace

void read_values(const Tile& tile, int plane, const FieldType& type, const Strided<std::byte>& to) {
  const Index plane_words = tile.patch().plane_words();
  const Word* words = &tile.words()[plane * plane_words];
  with_unsigned_type(type, [&]<class Bits>(Bits /*kind*/) {
    for_each_word(tile, [&](Index word, Index index) {
      auto bits = static_cast<Bits>(words[word]);
      if constexpr (sizeof bits == 8) bits |= Bits{words[word + plane_words]} << kWordBits;
      std::memcpy(to.bytes + index * to.stride, &bits, sizeof bits);
    });
  });
}

void write_values(Tile& tile, int plane, const FieldType& type, const Strided<const std::byte>& from) {
  const Index plane_words = tile.patch().plane_words();
  Word* words = &tile.words()[plane * plane_words];
  with_unsigned_type(type, [&]<class Bits>(Bits bits) {
    for_each_word(tile, [&](Index word, Index index) {
      std::memcpy(&bits, from.bytes + index * from.stride, sizeof bits);
      words[word] = static_cast<Word>(bits);
      if constexpr (sizeof bits == 8) words[word + plane_words] = static_cast<Word>(bits >> kWordBits);
    });
  });
}

void read_field(const Tile& tile, const Fields& fields, std::size_t field, const Strided<std::byte>& to) {
  const FieldType& type = fields[field].type;
  for (int i = 0; i < fields[field].elements(); ++i) {
    read_values(tile, words_before(fields, field) + i * type.words(), type,
                {to.bytes + Index{i} * type.bytes, to.stride});
  }
}

void write_field(Tile& tile, const Fields& fields, std::size_t field, const Strided<const std::byte>& from) {
  const FieldType& type = fields[field].type;
  for (int i = 0; i < fields[field].elements(); ++i) {
    write_values(tile, words_before(fields, field) + i * type.words(), type,
                 {from.bytes + Index{i} * type.bytes, from.stride});
  }
}

std::optional<std::uint64_t> stored_bits(const FieldType& type, long double value) {
  if (type.kind == FieldType::kReal) {
    if (!(std::abs(value) <= (type.bytes == 8 ? DBL_MAX : FLT_MAX))) return std::nullopt;
    if (type.bytes == 8) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  const bool is_signed = type.kind == FieldType::kSigned;
  const long double end = std::ldexp(1.0L, type.kind == FieldType::kBool ? 1 : 8 * type.bytes - (is_signed ? 1 : 0));
  if (!(value >= (is_signed ? -end : 0) && value < end) || value != std::floor(value)) return std::nullopt;
  const auto bits =
      is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) : static_cast<std::uint64_t>(value);
  return bits & ~std::uint64_t{0} >> (64 - 8 * type.bytes);
}

void set_value(Tile& tile, int plane, const FieldType& type, const Point& cell, std::uint64_t bits) {
  const Patch& patch = tile.patch();
  for (int i = 0; i < type.words(); ++i) {
    tile.words()[(plane + i) * patch.plane_words() + patch.box().index_of(cell)] =
        static_cast<Word>(bits >> i * kWordBits);
  }
}

Tile states_as_words(const Tile& bits) {
  const Box& box = bits.box();
  Tile words(box, CellFormat::of_words(1));
  std::vector<State> row(box.extent(kX));
  for_each_row(box, [&](Index y, Index z) {
    bits.read_row(y, z, row);
    std::ranges::copy(row, &words.words()[words.patch().box().index_of({box.low[kX], y, z})]);
  });
  return words;
}

void check_states(const Tile& tile, const FieldRule& rule) {
  const std::optional<int> states = rule.program().states;
  if (!states) return;
  const Word highest = std::ranges::max(tile.words().first(tile.patch().plane_words()));
  if (std::cmp_less(highest, *states)) return;
  throw InputError("it has a cell in state {}, and {} has only the states 0 to {}", highest, rule.name(), *states - 1);
}

void check_fields(const Tile& tile, const FieldRule& rule) {
  const Fields& fields = rule.fields();
  if (fields.front().type.kind != FieldType::kReal) check_states(tile, rule);
  const Index plane_words = tile.patch().plane_words();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldType& type = fields[i].type;
    // The exponent is in a value's last word, and is all ones.
    const Word exponent = type.bytes == 8 ? 0x7FF00000 : 0x7F800000;
    for (int element = 1; type.kind == FieldType::kReal && element <= fields[i].elements(); ++element) {
      const int plane = words_before(fields, i) + element * type.words() - 1;
      if (std::ranges::any_of(tile.words().subspan(plane * plane_words, plane_words),
                              [&](Word word) { return (word & exponent) == exponent; })) {
        throw InputError("its field {} has a value that is NaN or infinite", fields[i].name);
      }
    }
  }
}

}  // namespace halocell
