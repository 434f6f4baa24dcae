// The little of libnetcdf that halocell uses. It is loaded for the first such file, and is not needed to build.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/box.hpp"
#include "base/descriptor.hpp"
#include "compiler/ir/field.hpp"

namespace halocell::io {

struct NetcdfDimension {
  std::string name;
  Index length = 0;
};

/// It lasts as long as its file. Errors are InputErrors that have the cause, but not the file's name.
class NetcdfVariable {
 public:
  NetcdfVariable(int group, int id) : group_(group), id_(id) {}

  std::string name() const;
  /// Nothing unless it holds numbers.
  std::optional<FieldType> type() const;
  std::vector<NetcdfDimension> dimensions() const;
  /// The variable of this name in its group, or else in the nearest one around that.
  std::optional<NetcdfVariable> sibling(const std::string& name) const;

  /// Empty if the attribute is missing, or is of the other kind.
  std::string text(const char* attribute) const;
  std::vector<long double> numbers(const char* attribute) const;
  std::optional<double> number(const char* attribute) const;
  std::optional<FieldType> type_of(const char* attribute) const;
  /// What a number that was never written reads as, unless the file leaves that open.
  std::optional<long double> fill_value() const;

  /// Empty unless it is stored in chunks.
  std::vector<std::size_t> chunk() const;
  void cache_chunks(std::size_t chunks, std::size_t bytes) const;
  /// As they are stored, in the host's byte order.
  void read(const std::vector<std::size_t>& start, const std::vector<std::size_t>& count, char* numbers) const;

 private:
  int group_;
  int id_;
};

class NetcdfFile {
 public:
  explicit NetcdfFile(const std::filesystem::path& path);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  /// Those outside any group.
  std::vector<NetcdfVariable> variables() const;
  /// By "name" or "group/name".
  std::optional<NetcdfVariable> find(const std::string& name) const;
  /// It has the file's own attributes, and nothing else.
  NetcdfVariable global() const { return {id_, -1}; }

 private:
  Descriptor file_;
  int id_ = 0;
  int (*close_)(int) = nullptr;
};

}  // namespace halocell::io
