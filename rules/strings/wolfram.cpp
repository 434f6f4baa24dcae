#include "rules/strings/wolfram.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/lowering.hpp"

namespace halocell::rules {

std::string Wolfram::name() const { return fmt::format("W{}", table_); }

State Wolfram::next(const Neighbourhood& cells) const {
  return static_cast<State>(table_ >> (4 * cells(-1) + 2 * cells(0) + cells(1)) & 1);
}

Lowering Wolfram::lower() const {
  RowBuilder builder;
  const Signal cells = builder.planes(1).front();
  return {builder.finish({gate(table_, cells.at({-1}), cells, cells.at({1}))}, 0)};
}

std::optional<Wolfram> parse_wolfram(std::string_view text) {
  const std::string spelling = lower_case(trimmed(text));
  if (!spelling.starts_with('w')) return std::nullopt;
  const std::string digits = trimmed(spelling.substr(1));
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const std::optional<std::uint8_t> table = parse_number<std::uint8_t>(digits);
  if (!table) throw InputError("rule {}: Wolfram's elementary rules run from W0 to W255", in_quotes(text));
  return Wolfram(*table);
}

}  // namespace halocell::rules
