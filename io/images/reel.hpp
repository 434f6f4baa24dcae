// The frames of a film so far, compressed in a file of their own. Failures are InputErrors.
#pragma once

#include <functional>
#include <memory>

#include "io/images/sketch.hpp"
#include "io/record/file_mark.hpp"

namespace halocell::io {

struct ReelFrame {
  Index step = 0;
  /// The cells that it shows. On a plane, frames differ in them.
  Box box;
  Sketch cells;
  /// On a plane: one pixel, of all that lies around the box.
  Sketch around = {};
};

class Reel {
 public:
  /// It goes on from the mark, which the file must start with, and drops what comes after.
  Reel(std::filesystem::path path, const FileMark& kept);
  /// One that leaves nothing behind, on the disk of that file.
  static Reel beside(const std::filesystem::path& film);

  void add(const ReelFrame& frame);
  FileMark sync();
  void for_each(const std::function<void(const ReelFrame&)>& visit);

 private:
  void put(const void* bytes, std::size_t count);
  void get(void* bytes, std::size_t count);
  template <class Value>
  void put_array(const std::vector<Value>& array, bool is_as_before = false);
  template <class Value>
  void get_array(std::vector<Value>& array, Index pixels);
  void put_sketch(const Sketch& sketch, bool has_same_background);
  void get_sketch(Sketch& sketch);
  void require(bool holds) const;
  void require_sound(bool holds) const;

  /// What messages call it.
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  FileMark mark_;
  /// That of the last frame. Most never change, and are stored once.
  std::vector<double> background_;
};

}  // namespace halocell::io
