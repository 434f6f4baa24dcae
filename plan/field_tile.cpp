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

/// Calls `visit(word, bit, count, index)` for the cells of each word of a plane of bits, which start at that bit of it.
template <class Visit>
void for_each_word_of_bits(const Tile& tile, const Visit& visit) {
  const Box& box = tile.box();
  Index index = 0;
  for_each_row(box, [&](Index y, Index z) {
    const Index first = tile.patch().box().index_of({box.low[kX], y, z});
    for (Index cell = first, end = first + box.extent(kX), count = 0; cell < end; cell += count, index += count) {
      count = std::min(kWordBits - cell % kWordBits, end - cell);
      visit(cell / kWordBits, static_cast<int>(cell % kWordBits), static_cast<int>(count), index);
    }
  });
}

constexpr std::array<Word, kWordBits> kBitOfCell = [] {
  std::array<Word, kWordBits> bits{};
  for (int i = 0; i < kWordBits; ++i) bits[i] = Word{1} << i;
  return bits;
}();

void read_bits(const Tile& tile, int plane, const Field& field, const Strided<std::byte>& to) {
  const Index plane_words = tile.patch().plane_words();
  const auto low = static_cast<std::int64_t>(field.stored_range().low);
  const int planes = field.planes();
  with_unsigned_type(field.type, [&]<class Bits>(Bits /*kind*/) {
    for_each_word_of_bits(tile, [&](Index word, int bit, int count, Index index) {
      std::array<Word, kWordBits> codes{};
      for (int p = 0; p < planes; ++p) {
        const Word bits = tile.words()[(plane + p) * plane_words + word];
        for (int i = 0; i < kWordBits; ++i) codes[i] |= (bits & kBitOfCell[i]) != 0 ? Word{1} << p : 0;
      }
      for (int i = 0; i < count; ++i) {
        const auto value = static_cast<Bits>(low + ((codes[bit + i] - low) & ((std::int64_t{1} << planes) - 1)));
        std::memcpy(to.bytes + (index + i) * to.stride, &value, sizeof value);
      }
    });
  });
}

/// Of a whole number, from its lowest bytes.
std::int64_t value_of(std::uint64_t bits, const FieldType& type) {
  const int spare = 64 - 8 * type.bytes;
  return type.kind == FieldType::kSigned ? static_cast<std::int64_t>(bits << spare) >> spare
                                         : static_cast<std::int64_t>(bits);
}

void check_range(const Field& field, std::int64_t value) {
  if (!field.range || field.range->contains({value, value})) return;
  throw InputError("it has a cell in which {}: it is {}", field.outside_range(), value);
}

void write_bits(Tile& tile, int plane, const Field& field, const Strided<const std::byte>& from) {
  const Index plane_words = tile.patch().plane_words();
  const int planes = field.planes();
  with_unsigned_type(field.type, [&]<class Bits>(Bits value) {
    for_each_word_of_bits(tile, [&](Index word, int bit, int count, Index index) {
      std::array<Word, kWordBits> codes{};
      for (int i = 0; i < count; ++i) {
        std::memcpy(&value, from.bytes + (index + i) * from.stride, sizeof value);
        check_range(field, value_of(value, field.type));
        codes[bit + i] = static_cast<Word>(value_of(value, field.type));
      }
      for (int p = 0; p < planes; ++p) {
        Word bits = 0;
        for (int i = 0; i < kWordBits; ++i) bits |= (codes[i] >> p & 1) != 0 ? kBitOfCell[i] : 0;
        Word& held = tile.words()[(plane + p) * plane_words + word];
        held = (held & ~(~Word{0} >> (kWordBits - count) << bit)) | bits;
      }
    });
  });
}

/// The cells of a word of planes whose number is at least `limit`.
Word at_least(const Word* planes, Index plane_words, int count, std::int64_t limit) {
  Word holds = limit >> count == 0 ? ~Word{0} : 0;
  for (int p = 0; p < count && limit >> count == 0; ++p)
    holds = (limit >> p & 1) != 0 ? planes[p * plane_words] & holds : planes[p * plane_words] | holds;
  return holds;
}

/// Whether any cell's planes spell a number from `first` up to `end`.
bool has_code(const Tile& tile, int plane, int planes, std::int64_t first, std::int64_t end) {
  const Index plane_words = tile.patch().plane_words();
  Word found = 0;
  if (first >= end) return false;
  for_each_word_of_bits(tile, [&](Index word, int bit, int count, Index /*index*/) {
    const Word* words = &tile.words()[plane * plane_words + word];
    found |= at_least(words, plane_words, planes, first) & ~at_least(words, plane_words, planes, end) &
             ~Word{0} >> (kWordBits - count) << bit;
  });
  return found != 0;
}

void check_ranges(const Tile& tile, const Fields& fields, std::size_t index) {
  const Field& field = fields[index];
  if (tile.patch().format().whole_words) {
    std::vector<std::byte> values(tile.box().cells() * field.bytes());
    read_field(tile, fields, index, {values.data(), field.bytes()});
    for (std::size_t at = 0; at < values.size(); at += field.type.bytes) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &values[at], field.type.bytes);
      check_range(field, value_of(bits, field.type));
    }
    return;
  }
  // The codes that are no value follow the highest, round the planes' modulus.
  const std::int64_t codes = std::int64_t{1} << field.planes();
  const auto first = static_cast<std::int64_t>(field.range->high + 1) & (codes - 1);
  const auto end = first + codes - static_cast<std::int64_t>(field.range->count());
  for (int i = 0; i < field.elements(); ++i) {
    const int plane = planes_before(fields, index) + i * field.planes();
    if (has_code(tile, plane, field.planes(), first, end) || has_code(tile, plane, field.planes(), 0, end - codes))
      throw InputError("it has a cell in which {}", field.outside_range());
  }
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
    const Strided<std::byte> element{to.bytes + Index{i} * type.bytes, to.stride};
    tile.patch().format().whole_words
        ? read_values(tile, words_before(fields, field) + i * type.words(), type, element)
        : read_bits(tile, planes_before(fields, field) + i * fields[field].planes(), fields[field], element);
  }
}

void write_field(Tile& tile, const Fields& fields, std::size_t field, const Strided<const std::byte>& from) {
  const FieldType& type = fields[field].type;
  for (int i = 0; i < fields[field].elements(); ++i) {
    const Strided<const std::byte> element{from.bytes + Index{i} * type.bytes, from.stride};
    tile.patch().format().whole_words
        ? write_values(tile, words_before(fields, field) + i * type.words(), type, element)
        : write_bits(tile, planes_before(fields, field) + i * fields[field].planes(), fields[field], element);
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

Tile in_other_format(const Tile& tile, const Fields& fields, FieldSet given) {
  Tile other(tile.box(), tile.patch().format().whole_words ? CellFormat{planes_before(fields)}
                                                           : CellFormat::of_words(words_before(fields)));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if ((given >> i & 1) == 0) continue;
    std::vector<std::byte> values(tile.box().cells() * fields[i].bytes());
    read_field(tile, fields, i, {values.data(), fields[i].bytes()});
    write_field(other, fields, i, {values.data(), fields[i].bytes()});
  }
  return other;
}

Tile planes_from(const Tile& bits, int first, int planes) {
  Tile part(bits.box(), planes);
  const auto words = bits.words().subspan(std::min(first, bits.patch().format().planes) * bits.patch().plane_words());
  std::ranges::copy(words.first(std::min(words.size(), part.words().size())), part.words().begin());
  return part;
}

void check_states(const Tile& tile, const FieldRule& rule) {
  const FieldProgram& program = rule.program();
  const std::optional<ir::Range>& range = rule.fields().front().range;
  std::int64_t states = program.states.value_or(rule.states());
  if (range && !program.has_from_state)
    states = std::min(states, static_cast<std::int64_t>(std::max<ir::Int>(range->high, 0)) + 1);
  if (!has_code(tile, 0, tile.patch().format().planes, states, rule.states())) return;
  const Tile words = states_as_words(tile);
  throw InputError("it has a cell in state {}, and {} has only the states 0 to {}", std::ranges::max(words.words()),
                   rule.name(), states - 1);
}

void check_fields(const Tile& tile, const FieldRule& rule, FieldSet given) {
  const Fields& fields = rule.fields();
  const Index plane_words = tile.patch().plane_words();
  if (const std::optional<int> states = rule.program().states; states && fields.front().type.kind != FieldType::kReal) {
    const Word highest = std::ranges::max(tile.words().first(plane_words));
    if (std::cmp_greater_equal(highest, *states))
      throw InputError("it has a cell in state {}, and {} has only the states 0 to {}", highest, rule.name(),
                       *states - 1);
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].range && (given >> i & 1) != 0) check_ranges(tile, fields, i);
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
