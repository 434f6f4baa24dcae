#include "io/rasters/netcdf_damage.hpp"

#include <fstream>
#include <set>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "io/arrays/stored_number.hpp"

namespace halocell::io {
namespace {

/// Walks the lists of dimensions, attributes and variables.
class ClassicHeader {
 public:
  ClassicHeader(const std::filesystem::path& path, int version)
      : stream_(path, std::ios::binary),
        file_bytes_(static_cast<Index>(std::filesystem::file_size(path))),
        version_(version) {}

  /// Where the last variable's data ends.
  double data_end() {
    skip(4);
    const Index records = count();
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      lengths_.push_back(count());
    }
    skip_attributes();
    for (Index left = list_length(); left > 0; --left) add_variable();
    // A record's parts are padded, unless there is only one.
    const double stride = record_parts_ == 1 ? last_part_bytes_ : record_bytes_;
    return std::max(fixed_end_, records > 0 ? first_record_end_ + real(records - 1) * stride : 0);
  }

 private:
  void require(bool holds) const {
    if (!holds || !stream_) throw InputError("the NetCDF file's header is damaged or cut short");
  }

  Index number(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) value = value << 8 | static_cast<unsigned char>(stream_.get());
    require(value < std::uint64_t{1} << 56);
    return static_cast<Index>(value);
  }
  Index count() { return number(version_ == 5 ? 8 : 4); }

  void skip(Index bytes) {
    require(bytes <= file_bytes_);
    require(stream_.ignore(round_up(bytes, 4)).gcount() == round_up(bytes, 4));
  }
  void skip_name() {
    const Index length = count();
    require(length > 0 && length <= 256);
    skip(length);
  }

  Index list_length() {
    skip(4);
    return count();
  }
  Index type_bytes() {
    const Index code = number(4);
    require(code >= 1 && code <= (version_ == 5 ? 11 : 6));
    return netcdf_type(code).value_or(FieldType{FieldType::kUnsigned, 1}).bytes;
  }

  void skip_attributes() {
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      const Index bytes = type_bytes();
      skip(bytes * count());
    }
  }

  void add_variable() {
    skip_name();
    const Index dimensions = count();
    require(dimensions <= 1024);
    double bytes = 1;
    bool is_in_records = false;
    for (Index i = 0; i < dimensions; ++i) {
      const Index id = count();
      require(id < std::ssize(lengths_));
      is_in_records = is_in_records || lengths_[id] == 0;
      bytes *= real(std::max<Index>(lengths_[id], 1));
    }
    skip_attributes();
    bytes *= real(type_bytes());
    require(bytes < 0x1p56);
    count();
    double& end = is_in_records ? first_record_end_ : fixed_end_;
    end = std::max(end, real(number(version_ == 1 ? 4 : 8)) + bytes);
    if (!is_in_records) return;
    ++record_parts_;
    last_part_bytes_ = bytes;
    record_bytes_ += real(round_up(static_cast<Index>(bytes), 4));
  }

  std::ifstream stream_;
  Index file_bytes_;
  int version_;
  std::vector<Index> lengths_;
  double fixed_end_ = 0;
  double first_record_end_ = 0;
  Index record_parts_ = 0;
  double last_part_bytes_ = 0;
  double record_bytes_ = 0;
};

/// An HDF5 global heap is 16 bytes with its size, and then objects: 16 bytes with a number and a size, and the data.
/// Number 0 is the free space at its end. Each number must be a new one.
bool is_sound_heap(std::string_view heap) {
  std::set<std::uint16_t> numbers;
  for (heap.remove_prefix(16); heap.size() >= 16;) {
    const auto number = number_at<std::uint16_t>(heap.data(), false);
    const auto size = number_at<std::uint64_t>(&heap[8], false);
    if (number == 0) return size == heap.size();
    if (!numbers.insert(number).second || size > (heap.size() - 16) / 8 * 8) return false;
    heap.remove_prefix(16 + (size + 7) / 8 * 8);
  }
  return true;
}

void check_heaps(const std::filesystem::path& path) {
  constexpr std::string_view kHeapMark{"GCOL\1\0\0\0", 8};
  std::string start(4 << 20, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  for (std::size_t at = start.find(kHeapMark); at != std::string::npos && at + 16 <= start.size();) {
    const auto size = number_at<std::uint64_t>(&start[at + 8], false);
    if (size > start.size() - at) return;
    if (size < 16 || !is_sound_heap(std::string_view(start).substr(at, size)))
      throw InputError("the NetCDF file is damaged, in the heap at byte {}", at);
    at = start.find(kHeapMark, at + size);
  }
}

}  // namespace

std::optional<FieldType> netcdf_type(std::int64_t code) {
  constexpr std::array<std::string_view, 12> kCodes{"", "i1", "", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"};
  if (code < 0 || code >= std::ssize(kCodes) || kCodes[code].empty()) return std::nullopt;
  return FieldType{static_cast<FieldType::Kind>(kCodes[code][0]), kCodes[code][1] - '0'};
}

void check_netcdf_is_whole(const std::filesystem::path& path) {
  const std::string start = first_bytes(path);
  if (!start.starts_with("CDF")) return check_heaps(path);
  const double needed = ClassicHeader(path, start[3]).data_end();
  if (const std::uintmax_t bytes = std::filesystem::file_size(path); static_cast<double>(bytes) < needed)
    throw InputError("the file is cut short: it has {} of its {:.0f} bytes", bytes, needed);
}

}  // namespace halocell::io
