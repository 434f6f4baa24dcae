// Reads the words and numbers of a Gmsh file, as text or as bytes.
#pragma once

#include <string_view>

#include "base/box.hpp"

namespace halocell::workloads::fem {

/// Every failure is an InputError that says where it is.
class GmshCursor {
 public:
  explicit GmshCursor(std::string_view file) : file_(file) {}

  /// From now on, the numbers of int32(), size() and real_number() are bytes. It reads the 1 that tells their order.
  void begin_binary(Index size_bytes);
  bool is_binary() const { return size_bytes_ != 0; }

  /// Empty at the end of the file.
  std::string_view word();
  /// Text, even in a binary file.
  std::int64_t written_whole();
  /// Passes the end of a line, which must have no more in it.
  void end_line();
  /// The same, unless the file is binary.
  void end_record();

  std::int64_t int32();
  /// These three are never negative.
  std::int64_t count32();
  std::int64_t size();
  double real_number();

  /// `name` is without its $.
  void enter_section(std::string_view name) { section_ = name; }
  void end_section();
  void skip_section();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  template <class Number>
  Number written(const char* wanted);
  template <class Number>
  Number stored();
  std::int64_t not_negative(std::int64_t value) const;
  [[noreturn]] void fail_as_short() const;

  std::string_view file_;
  std::size_t at_ = 0;
  std::string_view section_;
  Index size_bytes_ = 0;
  bool is_swapped_ = false;
};

}  // namespace halocell::workloads::fem
