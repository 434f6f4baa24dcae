#include "base/error.hpp"
#include "io/provenance.hpp"
#include "tests/fuzz/target.hpp"

// A comment is refused with an InputError, or gives what is written back as one line that reads the same.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  std::string comment;
  try {
    comment = io::to_comment(
        io::parse_provenance(std::string(io::kProvenanceMark).append(reinterpret_cast<const char*>(data), size)));
  } catch (const InputError&) {
    return 0;
  }
  test::require(comment.find('\n') == std::string::npos, "a comment is one line");
  test::require(io::to_comment(io::parse_provenance(comment)) == comment, "it reads back the same");
  return 0;
}
