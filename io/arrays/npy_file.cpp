#include "io/arrays/npy_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <regex>

#include "base/text.hpp"
#include "io/arrays/npy.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::io {
namespace {

/// Comments after the header's dictionary.
constexpr std::string_view kFromMemoryMark = "} # halocell: from memory";
constexpr std::string_view kReplicasMark = "} # halocell: from memory, replicas first";

}  // namespace

NpyFile::NpyFile(std::filesystem::path path)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) fail(error_text(errno));
  const std::string dictionary = read_dictionary();
  const std::string type = entry(dictionary, R"('descr'\s*:\s*'?(\[[^\]]*|[^',]*))");
  type.starts_with('[') ? read_columns(type.substr(1)) : add_column("", type, 0);
  by_columns_ = entry(dictionary, R"('fortran_order'\s*:\s*(True|False))") == "True";
  shape_text_ = entry(dictionary, R"('shape'\s*:\s*\(([^)]*)\))");
  for (const std::string& side : split(shape_text_, ",L")) {  // Python 2 wrote 3L.
    if (!side.empty()) shape_.push_back(parse_integer(side).value_or(0));
  }
  is_from_memory_ = dictionary.find(kFromMemoryMark) != std::string::npos;
  if (dictionary.find(kReplicasMark) != std::string::npos) take_replica_axis();
}

void NpyFile::take_replica_axis() {
  if (shape_.size() < 2 || by_columns_ || shape_.front() < 1 || shape_.front() > kMaxReplicas) {
    fail(fmt::format("the array's shape is ({}), and its first axis must count from 1 to {} replicas", shape_text_,
                     kMaxReplicas));
  }
  replicas_ = shape_.front();
  shape_.erase(shape_.begin());
}

void NpyFile::fail(std::string_view cause) const { throw InputError("{}: {}", path_.string(), cause); }

std::string NpyFile::read_bytes(Index offset, Index count) const {
  std::string bytes(count, '\0');
  const ssize_t got = ::pread(file_.get(), bytes.data(), bytes.size(), offset);
  if (got != count) fail(got < 0 ? error_text(errno) : "the file is too short for a .npy array");
  return bytes;
}

std::string NpyFile::read_dictionary() {
  constexpr Index kLongestDictionary = 6144;
  const std::string start = read_bytes(0, 12);
  if (!start.starts_with(kNpyMagic)) fail("this is not an uncompressed .npy array, as numpy.save writes them");
  const Index version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) fail(fmt::format("version {} of the .npy format is unknown", version));
  const Index length_end = version == 1 ? 10 : 12;
  Index length = 0;
  for (Index at = length_end - 1; at >= 8; --at) length = length << 8 | static_cast<unsigned char>(start[at]);
  if (length > UINT16_MAX) fail("the header is too long for an array of cells");
  data_offset_ = length_end + length;
  std::string dictionary = read_bytes(length_end, length);
  if (const std::size_t comment = dictionary.find("} # " + std::string(kProvenanceMark));
      comment != std::string::npos) {
    provenance_ = with_origin(path_.string(), [&] { return parse_provenance(dictionary.substr(comment + 4)); });
    dictionary.resize(comment + 1);
  }
  if (std::ssize(dictionary) > kLongestDictionary) fail("the header is too long for an array of cells");
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

std::string NpyFile::entry(const std::string& dictionary, const char* pattern) const {
  std::smatch match;
  if (!std::regex_search(dictionary, match, std::regex(pattern))) fail("the array's header is damaged");
  return match[1];
}

void NpyFile::add_column(const std::string& name, const std::string& type, int length) {
  std::vector<FieldType> types = field_types();
  types.push_back({FieldType::kReal, sizeof(Half)});
  const auto found = std::ranges::find(types, type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0), &FieldType::code);
  if (found == types.end())
    fail(
        fmt::format("elements of type {} are not booleans, integers, or floats of 16, 32 or 64 bits", in_quotes(type)));
  columns_.push_back({{name, *found, length}, type.front() == '>', item_bytes_});
  item_bytes_ += columns_.back().field.bytes();
}

void NpyFile::read_columns(const std::string& list) {
  const std::regex column(R"(\s*\(\s*'([^']*)'\s*,\s*'([^']*)'\s*(?:,\s*\((\d{1,4}),\s*\)\s*)?\)\s*,?\s*)");
  std::smatch match;
  for (auto at = list.begin(); at != list.end(); at = match[0].second) {
    if (!std::regex_search(at, list.end(), match, column, std::regex_constants::match_continuous)) {
      fail("each part of a structured array must be one number, or one row of them");
    }
    // NumPy writes an aligned type's gaps as nameless parts.
    const std::optional<std::uint8_t> gap =
        match.str(2).starts_with("|V") ? parse_number<std::uint8_t>(match.str(2).substr(2)) : std::nullopt;
    if (match.length(1) == 0 && gap) {
      item_bytes_ += *gap;
    } else {
      add_column(match[1], match[2], parse_number<int>(match.str(3)).value_or(0));
    }
  }
  if (columns_.empty() || std::ranges::count(columns_, "", [](const Column& each) { return each.field.name; }) > 0) {
    fail("the array's header is damaged");
  }
  if (item_bytes_ > 8 * Index{kMaxCellWords}) fail("the array's items are past the limit of 8192 bytes");
}

void NpyFile::squeeze(std::size_t axes, std::size_t kept) {
  while (shape_.size() > axes) {
    const auto end = shape_.end() - static_cast<Index>(kept);
    const auto one = std::find(shape_.begin(), end, 1);
    if (one == end) return;
    shape_.erase(one);
  }
}

bool NpyFile::holds_spins() const {
  constexpr Index kItemsAtOnce = 4096;
  const Column& column = columns_.front();
  if (is_structured() || (column.field.type.kind != FieldType::kSigned && column.field.type.kind != FieldType::kReal))
    return false;
  const Index items = (static_cast<Index>(std::filesystem::file_size(path_)) - data_offset_) / item_bytes_;
  for (Index first = 0; first < items; first += kItemsAtOnce) {
    const std::string bytes =
        read_bytes(data_offset_ + first * item_bytes_, std::min(kItemsAtOnce, items - first) * item_bytes_);
    for (Index at = 0; at < std::ssize(bytes); at += item_bytes_) {
      if (const long double value = value_at(&bytes[at], column); value != 1) return value == -1;
    }
  }
  return false;
}

NpyFile::Sheet NpyFile::sheet(std::size_t axes, std::size_t first) const {
  if (axes == 0 || axes > kAxes) {
    fail(fmt::format("the array's shape is ({}), and must be (width), (height, width) or (depth, height, width)",
                     shape_text_));
  }
  if (std::ranges::min(shape_) < 1 || std::ranges::max(shape_) > kLongestSide) {
    fail(fmt::format("the array's shape is ({}), and each side must be from 1 to 2^36", shape_text_));
  }
  const Index data_bytes = static_cast<Index>(std::filesystem::file_size(path_)) - data_offset_;
  Index room = data_bytes / item_bytes_ / std::max<Index>(replicas_, 1);
  for (const Index side : shape_) room /= side;
  if (room < 1)
    fail(fmt::format("the file is cut short: its {} bytes of data do not fill shape ({})", data_bytes, shape_text_));
  Sheet sheet{.dimensions = static_cast<int>(axes), .offset_bytes = data_offset_, .item_bytes = item_bytes_};
  std::ranges::reverse_copy(std::span(shape_).subspan(first, axes), sheet.size.begin());
  sheet.size[kZ] *= std::max<Index>(replicas_, 1);
  return sheet;
}

PatternHeader NpyFile::header_of(const Sheet& sheet) const {
  PatternHeader header{.grid = Grid{.size = sheet.size},
                       .frame = Box::of_size(sheet.size),
                       .frame_is_exact = true,
                       .dimensions = sheet.dimensions,
                       .provenance = provenance_,
                       .is_from_memory = is_from_memory_,
                       .replicas = replicas_};
  if (!provenance_) return header;
  if (provenance_->replicas) {
    fail("it holds replicas, and not their seeds or parameters: go on from an .h5 of them, or take one out in NumPy");
  }
  header.generation = provenance_->generation;
  if (const std::optional<Plane>& plane = provenance_->plane) {
    header.grid.reset();
    header.position = plane->corner;
    header.background = plane->background;
    header.rim = plane->rim;
  } else if (!provenance_->boundary.empty()) {
    header.grid->boundaries =
        with_origin(path_.string(), [&] { return parse_boundaries(provenance_->boundary, sheet.dimensions); });
  }
  return header;
}

void NpyFile::for_each_tile(const Box& box, const CellFormat& format,
                            const std::function<void(const Box&)>& visit) const {
  if (box.empty()) return;
  if (!by_columns_) return for_each_band(box, format, visit);
  // In Fortran order z runs fastest and x slowest, so tiles are deep, tall and narrow.
  const Index most_rows = tile_cells(format) / kWordBits;
  const Index depth = std::min(box.extent(kZ), most_rows);
  const Index height = std::min(box.extent(kY), most_rows / depth);
  for_each_piece(box, {round_down(tile_cells(format) / (depth * height), kWordBits), height, depth}, visit);
}

// Lines that lie close are read together, since a thin array has very many.
void NpyFile::for_each_line(const Sheet& sheet, const Box& cells,
                            const std::function<void(Point, const char*)>& visit) const {
  constexpr Index kWidestGapBytes = 4096;
  constexpr Index kReadAheadBytes = Index{1} << 20;
  // From the array's axes to the file's, whose x runs fastest, and back.
  const auto turned = [&](Point point) {
    if (by_columns_) std::reverse(point.begin(), point.begin() + sheet.dimensions);
    return point;
  };
  const Box whole = Box::of_size(turned(sheet.size));
  const Box box{turned(cells.low), turned(cells.high)};
  const Index line_bytes = box.extent(kX) * sheet.item_bytes;
  const auto start = [&](Index y, Index z) { return whole.index_of({box.low[kX], y, z}) * sheet.item_bytes; };
  const auto is_close = [&](Index distance) { return distance - line_bytes <= kWidestGapBytes; };
  const Index last_y = box.high[kY] - 1;
  const bool joins_rows = is_close(start(1, 0) - start(0, 0));
  const bool joins_slices = joins_rows && is_close(start(box.low[kY], 1) - start(last_y, 0));
  std::string held;
  Index held_start = 0;
  for_each_row(box, [&](Index y, Index z) {
    const Index first = start(y, z);
    if (first + line_bytes > held_start + std::ssize(held)) {
      const Index last = start(joins_rows ? last_y : y, joins_slices ? box.high[kZ] - 1 : z);
      held = read_bytes(sheet.offset_bytes + first, std::min(last - first, kReadAheadBytes) + line_bytes);
      held_start = first;
    }
    visit(turned({box.low[kX], y, z}), &held[first - held_start]);
  });
}

long double value_at(const char* bytes, const NpyFile::Column& column) {
  return with_number_type(column.field.type, [&]<class Number>(Number) {
    return static_cast<long double>(+number_at<Number>(bytes, column.swapped));
  });
}

std::string element_name(const Point& cell, int dimensions) {
  return fmt::format("[{}]", fmt::join(cell.rend() - dimensions, cell.rend(), ", "));
}

}  // namespace halocell::io
