#include "simulation/options/option.hpp"
#include "tests/fuzz/target.hpp"

namespace halocell::api {
namespace {

/// A member of each type.
struct EveryType {
  bool on = false;
  Index steps = 0;
  std::optional<double> soup;
  std::optional<double> seconds;
  std::vector<Index> at;
  std::vector<Index> nodes;
  std::vector<std::filesystem::path> files;
  Flags given;
};

Options options_of(EveryType& spec) {
  return {{"",
           {row({"resume", ""}, spec.on, on_or_off()), row({"steps", "N"}, spec.steps, whole<Index>(0, 1000)),
            row({"soup", "P"}, spec.soup, number(0, 1)), row({"wall-time", "T"}, spec.seconds, duration()),
            row({"at", "X"}, spec.at, wholes(0, 99)), row({"nodes", "L"}, spec.nodes, counts(4096)),
            row({"output", "F"}, spec.files, file_name())}},
          general_options()};
}

void check_options(const std::function<Flags()>& read) {
  EveryType blank;
  std::string json;
  try {
    json = flags_to_json(options_of(blank), to_flags(from_flags<EveryType>(read())));
  } catch (const InputError&) {
    return;
  }
  test::require(flags_to_json(options_of(blank),
                              to_flags(from_flags<EveryType>(flags_from_json(options_of(blank), json)))) == json,
                "its JSON reads back the same");
}

}  // namespace
}  // namespace halocell::api

// As a config file and as JSON, the text is refused with an InputError, or gives options that survive being written as
// JSON.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocell;
  const test::MemoryFile file(data, size);
  api::check_options([&] { return api::Flags{{"config", file.path()}}; });
  api::check_options([&] {
    api::EveryType blank;
    return api::flags_from_json(options_of(blank), {reinterpret_cast<const char*>(data), size});
  });
  return 0;
}
