// A .npy array of states.
#include <fmt/format.h>

#include "base/file_kind.hpp"
#include "io/arrays/npy.hpp"
#include "io/arrays/npy_file.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::io {
namespace {

/// The first element that is not one of the rule's states.
struct BadElement {
  std::size_t index;
  std::string value;
};

std::optional<BadElement> to_states(const char* bytes, const NpyFile::Column& column, int limit, bool spins,
                                    std::span<State> states) {
  return with_number_type(column.field.type, [&]<class Number>(Number) -> std::optional<BadElement> {
    for (std::size_t i = 0; i < states.size(); ++i) {
      const auto value = +number_at<Number>(bytes + i * sizeof(Number), column.swapped);
      const auto real = static_cast<double>(value);
      const bool is_state =
          spins ? real == 1 || real == -1 : real >= 0 && real < limit && static_cast<State>(value) == real;
      if (!is_state) return BadElement{i, fmt::format("{}", value)};
      states[i] = real < 0 ? 0 : static_cast<State>(value);
    }
    return std::nullopt;
  });
}

class NpyPattern final : public Pattern {
 public:
  NpyPattern(const std::filesystem::path& path, int dimensions) : file_(path) {
    if (file_.is_structured())
      file_.fail("a structured array holds fields, and only a C++ rule has those: give its --rule");
    file_.squeeze(dimensions);
    sheet_ = file_.sheet(file_.shape().size());
    header_ = file_.header_of(sheet_);
    holds_spins_ = file_.holds_spins();
  }

  const PatternHeader& header() const override { return header_; }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    file_.for_each_tile(wanted.intersection(header_.frame.shifted(offset)), {},
                        [&](const Box& box) { sink(read_tile(rule, box, offset)); });
  }

 private:
  Tile read_tile(const Rule& rule, const Box& box, const Point& offset) const {
    const NpyFile::Column& column = file_.columns().front();
    const int along = file_.line_axis(sheet_);
    const Fields fields = fields_of(rule);
    const bool spins =
        holds_spins_ && (fields.empty() ? rule.states() == 2 : fields.front().type.kind == FieldType::kBool);
    Tile tile(box, rule.planes());
    std::vector<State> line(box.extent(along));
    file_.for_each_line(sheet_, box.shifted(offset * -1), [&](Point cell, const char* bytes) {
      if (const auto bad = to_states(bytes, column, rule.states(), spins, line)) {
        cell[along] += static_cast<Index>(bad->index);
        file_.fail(fmt::format("element {} is {}, but {}", element_name(cell, header_.dimensions), bad->value,
                               spins ? "another is -1, and spins must all be -1 or +1"
                                     : fmt::format("{} has only the states 0 to {}", rule.name(), rule.states() - 1)));
      }
      cell = cell + offset;
      if (along == kX) return tile.write_row(cell[kY], cell[kZ], line);
      for (const State state : line) {
        if (state != 0) tile.fill(cell, 1, state);
        ++cell[along];
      }
    });
    return tile;
  }

  NpyFile file_;
  NpyFile::Sheet sheet_;
  PatternHeader header_;
  bool holds_spins_ = false;
};

}  // namespace

std::unique_ptr<Pattern> open_npy(const std::filesystem::path& path, const Rule* rule) {
  return std::make_unique<NpyPattern>(path, rule != nullptr ? rule->dimensions() : 2);
}

std::optional<Provenance> array_provenance(const std::filesystem::path& path) {
  return first_bytes(path).starts_with(kNpyMagic) ? NpyFile(path).provenance() : std::nullopt;
}

}  // namespace halocell::io
