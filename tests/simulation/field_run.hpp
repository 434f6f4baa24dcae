// A run of a C++ rule, on CPUs or a GPU.
#pragma once

#include "tests/simulation/measured_run.hpp"
#include "tests/support/npy_bytes.hpp"

namespace halocell::test {

class FieldRun : public MeasuredRun, public ::testing::WithParamInterface<DeviceKind> {
 protected:
  void SetUp() override {
    if (GetParam() == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
    }
    use(GetParam(), 1);
  }

  /// From the rule's own start.
  void start(const std::string& rule, const std::string& size, const Parameters& parameters = {}) {
    request = {.rule = Sourced{rule}, .size = Sourced{size}, .rule_options = {.parameters = parameters}};
  }
  void start_from(const std::string& array, const std::string& rule, const Parameters& parameters = {}) {
    request = {
        .rule = Sourced{rule}, .input = folder.write("start.npy", array), .rule_options = {.parameters = parameters}};
  }
  std::string rule_of(const std::string& text) const { return folder.write("mine.hpp", text); }

  template <class Item>
  std::vector<Item> cells_after(Index steps) {
    options.outputs.files = {folder / "end.npy"};
    go(steps);
    return npy_items<Item>(read_file(folder / "end.npy"));
  }

  static double observed(const Record& record, const std::string& name) {
    const Parameters& all = record.results.front().observables;
    return all.at(std::ranges::find(all, name, &Parameter::name) - all.begin()).value;
  }
};

}  // namespace halocell::test
