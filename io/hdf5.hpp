// The little of HDF5 that halocell uses, with handles that close themselves and errors that are thrown.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "compiler/ir/field.hpp"

namespace halocell::io::hdf5 {

/// Has the cause, but not the file's name.
class Error : public InputError {
 public:
  using InputError::InputError;
};

/// Throws Error for a negative result.
void check(std::int64_t result);

/// The library is not safe for threads, so whoever calls it holds this.
[[nodiscard]] std::unique_lock<std::recursive_mutex> exclusive();

/// Of a file, a dataset, a property list or anything else.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) { check(id); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ < 0) return;
    const auto lock = exclusive();
    H5Idec_ref(id_);
  }

  hid_t get() const { return id_; }
  /// For a file that was written, where closing may fail.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// How halocell opens files. It also sets the library up, so it comes before any other call.
Handle file_access();

/// No extents make a scalar.
Handle make_space(const std::vector<hsize_t>& extents);
std::vector<hsize_t> extents_of(const Handle& space);
/// Selects a box of `space`, and gives the space of that box alone.
Handle select(const Handle& space, const std::vector<hsize_t>& start, const std::vector<hsize_t>& count);

/// A bool is a byte.
hid_t type_of(const FieldType& type);
/// It has its room in the file at once, and is not filled.
Handle make_dataset(const Handle& file, const std::string& path, const FieldType& type,
                    const std::vector<hsize_t>& extents);

/// The attributes of a file, a group or a dataset. A number is an int64_t, a uint64_t or a double.
class Attributes {
 public:
  explicit Attributes(const Handle& owner) : owner_(owner.get()) {}

  bool has(const char* name) const;

  std::string text(const char* name) const;
  std::vector<std::int64_t> integers(const char* name) const;
  template <class Number>
  Number number(const char* name) const {
    Number value{};
    read(name, type_of(value), &value, 1);
    return value;
  }

  void set_text(const char* name, const std::string& text) const;
  void set_integers(const char* name, const std::vector<std::int64_t>& values) const;
  /// A number may be set again, which takes no more room.
  template <class Number>
  void set_number(const char* name, Number value) const {
    write(name, type_of(value), {}, &value);
  }

 private:
  static hid_t type_of(std::int64_t /*value*/) { return H5T_NATIVE_INT64; }
  static hid_t type_of(std::uint64_t /*value*/) { return H5T_NATIVE_UINT64; }
  static hid_t type_of(double /*value*/) { return H5T_NATIVE_DOUBLE; }

  Handle open(const char* name) const;
  void read(const char* name, hid_t type, void* values, std::size_t count) const;
  void write(const char* name, hid_t type, const std::vector<hsize_t>& extents, const void* values) const;

  hid_t owner_;
};

}  // namespace halocell::io::hdf5
