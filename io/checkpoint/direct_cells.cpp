#include "io/checkpoint/direct_cells.hpp"

#include <fcntl.h>

#include "base/text.hpp"

namespace halocell::io {

DirectCells::DirectCells(const std::filesystem::path& path, const RunIdentity& run, std::vector<Index> offsets)
    : fields_(run.fields),
      axes_(run.axes()),
      format_(run.format()),
      datasets_(datasets_of(run)),
      offsets_(std::move(offsets)),
      file_(::open(path.c_str(), O_RDWR | O_CLOEXEC)) {
  if (!file_) throw InputError("{}", error_text(errno));
}

Tile DirectCells::read(const Box& band) const {
  return read_slabs(fields_, axes_, Tile(band, format_), [&](Slab& slab) { transfer(slab, ::pread); });
}

void DirectCells::write(const Tile& tile) const {
  write_slabs(fields_, axes_, tile, [&](Slab& slab) { transfer(slab, ::pwrite); });
}

void DirectCells::transfer(Slab& slab, const std::function<ssize_t(int, std::byte*, std::size_t, off_t)>& call) const {
  const Extents& shape = datasets_[slab.dataset].shape;
  const auto value_bytes = static_cast<std::size_t>(slab.type.bytes);
  std::size_t stretch = value_bytes;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    stretch *= slab.count[axis];
    if (slab.count[axis] != shape[axis]) break;
  }
  for (std::size_t done = 0; done < slab.bytes.size();) {
    std::size_t place = done % value_bytes;
    for (std::size_t axis = shape.size(), rest = done / value_bytes, stride = value_bytes; axis-- > 0;) {
      place += (slab.start[axis] + rest % slab.count[axis]) * stride;
      rest /= slab.count[axis];
      stride *= shape[axis];
    }
    const ssize_t moved = call(file_.get(), &slab.bytes[done], stretch - done % stretch,
                               offsets_[slab.dataset] + static_cast<off_t>(place));
    if (moved <= 0) throw InputError("{}", moved < 0 ? error_text(errno) : "it ends before its cells do");
    done += moved;
  }
}

}  // namespace halocell::io
