#include "base/error.hpp"
#include "io/images/painter.hpp"
#include "io/images/reel.hpp"
#include "tests/fuzz/target.hpp"

// As a reel, the bytes are refused with an InputError, or are frames that can be painted.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  const test::MemoryFile file(data, size);
  try {
    io::Reel(file.path(), {static_cast<Index>(size)}).for_each([](const io::ReelFrame& frame) {
      io::Painter painter({});
      painter.survey(frame.cells);
      const io::Picture picture = painter.paint(frame.cells);
      test::require(std::ssize(picture.bytes) == picture.pixels() * (picture.coloured ? 3 : 1), "a picture is whole");
    });
  } catch (const InputError&) {
  }
  return 0;
}
