#include <cmath>

#include "base/error.hpp"
#include "io/tables/tables.hpp"
#include "tests/fuzz/target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using halocell::test::require;
  const halocell::test::MemoryFile file(data, size);
  const auto unless_refused = [](const auto& check) {
    try {
      check();
    } catch (const halocell::InputError&) {
      return;
    }
  };
  unless_refused([&] {
    const std::vector<double> numbers = halocell::io::read_numbers(file.path(), {2, 3});
    require(
        std::ranges::count_if(numbers, [](double number) { return std::isfinite(number); }) == 6 && numbers.size() == 6,
        "a table is full of finite numbers");
  });
  unless_refused([&] {
    const halocell::io::Columns columns = halocell::io::read_columns(file.path());
    require(columns.values.size() == columns.names.size(), "each column has a name");
    for (std::size_t column = 0; column < columns.values.size(); ++column) {
      require(columns.values[column].size() == columns.text.rows.size(), "each column has every row");
      for (std::size_t row = 0; row < columns.text.rows.size(); ++row)
        unless_refused([&] { require(std::isfinite(columns.number(column, row)), "a number is finite"); });
    }
  });
  return 0;
}
