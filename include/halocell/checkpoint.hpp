// Reads the cells of a checkpoint or an .h5 output, with no simulation. It runs nothing that the file holds.
#pragma once

#include <halocell/messages.hpp>

#include <array>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

/// Places along one axis, in rising order: `count` that are `step` apart, unless any are `listed`.
struct Places {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
  std::vector<std::int64_t> listed = {};

  std::int64_t size() const { return listed.empty() ? count : std::ssize(listed); }
  std::int64_t operator[](std::int64_t i) const { return listed.empty() ? first + i * step : listed[i]; }
};

/// It holds the file open only during a call, and several threads may call it at once.
class CheckpointFile {
 public:
  /// Reads what the file says of itself, but no cells.
  explicit CheckpointFile(const std::filesystem::path& path);

  /// A JSON object, with the names of the file's attributes. `size` has x, y and z, and each of the `fields` a `name`,
  /// a `length` and NumPy's `dtype`. A rule of states has the one field "state".
  std::string header() const;

  /// A field's values at every combination of the places along x, y and z, where z also counts replicas. They come in
  /// reading order, with an array's elements side by side. Only the parts of the file that hold them are read, and each
  /// is verified. A file with one checksum for all its cells is first verified whole, once.
  /// Throws if the file is damaged or has been replaced, and `values` then mean nothing.
  void read(const std::string& field, const std::array<Places, 3>& places, std::span<std::byte> values,
            Reporter* reporter = nullptr) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace halocell::api

#pragma GCC visibility pop
