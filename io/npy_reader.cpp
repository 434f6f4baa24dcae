#include <fcntl.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <regex>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "io/npy.hpp"

namespace halocell {
namespace {

/// The first element that is not one of the rule's states.
struct BadElement {
  std::size_t index;
  std::string value;
};

template <class Element>
std::optional<BadElement> to_states(const char* bytes, bool swapped, int limit, std::span<State> states) {
  for (std::size_t i = 0; i < states.size(); ++i) {
    std::array<char, sizeof(Element)> raw{};
    std::memcpy(raw.data(), bytes + i * raw.size(), raw.size());
    if (swapped) std::ranges::reverse(raw);
    const auto value = std::bit_cast<Element>(raw);
    const auto real = static_cast<double>(value);
    if (!(real >= 0 && real < limit) || static_cast<State>(value) != real)
      return BadElement{i, fmt::format("{}", value)};
    states[i] = static_cast<State>(value);
  }
  return std::nullopt;
}

using Converter = std::optional<BadElement> (*)(const char*, bool, int, std::span<State>);

const std::map<std::string, Converter>& converters() {
  static const std::map<std::string, Converter> by_type{
      {"b1", to_states<std::uint8_t>},  {"u1", to_states<std::uint8_t>},  {"u2", to_states<std::uint16_t>},
      {"u4", to_states<std::uint32_t>}, {"u8", to_states<std::uint64_t>}, {"i1", to_states<std::int8_t>},
      {"i2", to_states<std::int16_t>},  {"i4", to_states<std::int32_t>},  {"i8", to_states<std::int64_t>},
      {"f4", to_states<float>},         {"f8", to_states<double>}};
  return by_type;
}

class NpyPattern final : public Pattern {
 public:
  explicit NpyPattern(std::filesystem::path path)
      : path_(std::move(path)), file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_) fail(error_text(errno));
    const std::string dictionary = read_dictionary();
    read_type(entry(dictionary, R"('descr'\s*:\s*'?([^',]*))"));
    by_columns_ = entry(dictionary, R"('fortran_order'\s*:\s*(True|False))") == "True";
    read_shape(entry(dictionary, R"('shape'\s*:\s*\(([^)]*)\))"));
  }

  const PatternHeader& header() const override { return header_; }

  Box live_box(const Rule& rule) const override {
    Box live;
    read(rule, {}, header_.frame, [&](const Tile& tile) { live = live.hull(tile.live_box()); });
    return live;
  }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    const Box part = wanted.intersection(header_.frame.shifted(offset));
    if (part.empty()) return;
    // In Fortran order, narrow panels keep each read long.
    const Index panel_width = by_columns_ ? 4096 : part.extent(kX);
    for (Box panel = part; panel.low[kX] < part.high[kX]; panel.low[kX] += panel_width) {
      panel.high[kX] = std::min(panel.low[kX] + panel_width, part.high[kX]);
      for_each_band(panel, [&](const Box& band) { sink(read_tile(rule, band, offset)); });
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError("{}: {}", path_.string(), cause); }

  std::string read_bytes(Index offset, Index count) const {
    std::string bytes(count, '\0');
    const ssize_t got = ::pread(file_.get(), bytes.data(), bytes.size(), offset);
    if (got != count) fail(got < 0 ? error_text(errno) : "the file is too short for a .npy array");
    return bytes;
  }

  std::string read_dictionary() {
    constexpr Index kLongestDictionary = 4096;
    const std::string start = read_bytes(0, 12);
    if (!start.starts_with(kNpyMagic)) fail("this is not an uncompressed .npy array, as numpy.save writes them");
    const Index version = static_cast<unsigned char>(start[6]);
    if (version < 1 || version > 3) fail(fmt::format("version {} of the .npy format is unknown", version));
    const Index length_end = version == 1 ? 10 : 12;
    Index length = 0;
    for (Index at = length_end - 1; at >= 8; --at) length = length << 8 | static_cast<unsigned char>(start[at]);
    if (length > kLongestDictionary) fail("the header is too long for a plain array");
    data_offset_ = length_end + length;
    std::string dictionary = read_bytes(length_end, length);
    std::ranges::replace(dictionary, '"', '\'');
    return dictionary;
  }

  std::string entry(const std::string& dictionary, const char* pattern) const {
    std::smatch match;
    if (!std::regex_search(dictionary, match, std::regex(pattern))) fail("the array's header is damaged");
    return match[1];
  }

  void read_type(const std::string& type) {
    const auto found = converters().find(type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0));
    if (found == converters().end()) {
      fail(fmt::format("elements of type {} are not booleans, integers, float32 or float64", in_quotes(type)));
    }
    convert_ = found->second;
    element_bytes_ = found->first[1] - '0';
    swapped_ = type.front() == (std::endian::native == std::endian::little ? '>' : '<');
  }

  void read_shape(const std::string& shape) {
    std::vector<std::string> sides = split(shape, ",L");  // Python 2 wrote 3L.
    std::erase(sides, "");
    if (sides.size() != 2) fail(fmt::format("the array's shape is ({}), and must be (height, width)", shape));
    const Index height = parse_integer(sides[0]).value_or(0);
    const Index width = parse_integer(sides[1]).value_or(0);
    if (std::min(width, height) < 1 || std::max(width, height) > kLongestSide) {
      fail(fmt::format("the array's shape is ({}), and each side must be from 1 to 2^36", shape));
    }
    const Index data_bytes = static_cast<Index>(std::filesystem::file_size(path_)) - data_offset_;
    if (data_bytes / element_bytes_ / width < height) {
      fail(fmt::format("the file is cut short: its {} bytes of data do not fill shape ({})", data_bytes, shape));
    }
    header_.frame = Box::rectangle(0, 0, width, height);
    header_.frame_is_exact = true;
    header_.grid = Grid{.size = header_.frame.size()};
  }

  /// Reads elements that lie side by side in the file, from the one at `first` on.
  void read_line(const Rule& rule, Point first, std::span<State> states) const {
    const int fast = by_columns_ ? kY : kX;
    const Index index = first[1 - fast] * header_.frame.extent(fast) + first[fast];
    const std::string bytes = read_bytes(data_offset_ + index * element_bytes_, std::ssize(states) * element_bytes_);
    if (const auto bad = convert_(bytes.data(), swapped_, rule.states(), states)) {
      first[fast] += static_cast<Index>(bad->index);
      fail(fmt::format("element [{}, {}] is {}, but {} has only the states 0 to {}", first[kY], first[kX], bad->value,
                       rule.name(), rule.states() - 1));
    }
  }

  Tile read_tile(const Rule& rule, const Box& box, const Point& offset) const {
    Tile tile(box, rule.planes());
    const int slow = by_columns_ ? kX : kY;
    std::vector<State> line(box.extent(1 - slow));
    for (Point at = box.low; at[slow] < box.high[slow]; ++at[slow]) {
      read_line(rule, at - offset, line);
      if (!by_columns_) {
        tile.write_row(at[kY], line);
        continue;
      }
      for (Index i = 0; i < std::ssize(line); ++i) tile.fill(at[kX], at[kY] + i, 1, line[i]);
    }
    return tile;
  }

  std::filesystem::path path_;
  Descriptor file_;
  PatternHeader header_;
  Index data_offset_ = 0;
  Index element_bytes_ = 1;
  Converter convert_ = nullptr;
  bool swapped_ = false;
  bool by_columns_ = false;
};

}  // namespace

std::unique_ptr<Pattern> open_npy(const std::filesystem::path& path) { return std::make_unique<NpyPattern>(path); }

}  // namespace halocell
