#include "rules/strings/life_like.hpp"

#include <array>
#include <bit>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/logic/rule_compiler.hpp"

namespace halocell::rules {

LifeLike::LifeLike(Counts birth, Counts survival, Neighbours neighbours) : neighbours_(neighbours) {
  for (unsigned pattern = 0; pattern < table_.size(); ++pattern) {
    const Counts& counts = (pattern & kCentreBit) != 0 ? survival : birth;
    table_[pattern] = counts[std::popcount(pattern & neighbour_bits(neighbours))];
  }
}

std::string LifeLike::name() const {
  if (notation_ == Notation::kMap) {
    return fmt::format("MAP{}{}", write_map(table_, neighbours_), states_ > 2 ? fmt::format("/{}", states_) : "");
  }
  constexpr std::array kSuffixes{"", "H", "V"};
  const char* suffix = kSuffixes[static_cast<std::size_t>(neighbours_)];
  const std::string birth = write_count_list(table_, false, neighbours_);
  const std::string survival = write_count_list(table_, true, neighbours_);
  if (states_ > 2) return fmt::format("{}/{}/{}{}", survival, birth, states_, suffix);
  return fmt::format("B{}/S{}{}", birth, survival, suffix);
}

State LifeLike::next(const Neighbourhood& cells) const {
  const int centre = cells(0, 0);
  if (centre <= 1) {
    unsigned pattern = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) pattern = 2 * pattern + (cells(dx, dy) == 1 ? 1 : 0);
    }
    if (table_[pattern]) return 1;
  }
  return static_cast<State>(centre == 0 || centre + 1 == states_ ? 0 : centre + 1);
}

Dependence LifeLike::dependence() const {
  Dependence dependence{{}, std::vector<int>(states_)};
  dependence.class_of_state[1] = 1;
  for (int cell = 0; cell < 9; ++cell) {
    if ((neighbour_bits(neighbours_) >> (8 - cell) & 1) != 0)
      dependence.neighbours.push_back({cell % 3 - 1, cell / 3 - 1});
  }
  return dependence;
}

LifeLike LifeLike::complement() const {
  MooreTable table;
  for (std::size_t pattern = 0; pattern < table.size(); ++pattern) table[pattern] = !table_[table.size() - 1 - pattern];
  return {table, neighbours_, states_, notation_};
}

Lowering LifeLike::lower() const {
  // A sweep's records each spell their rule anew, and a search takes far longer than all else about one.
  static std::mutex mutex;
  static std::map<std::string, StencilCircuit> found;
  const std::lock_guard lock(mutex);
  if (!found.contains(name())) {
    std::optional<StencilCircuit> circuit = compile_circuit(*this, dependence());
    if (!circuit) throw Failure("no circuit was found for {}", name());
    found.emplace(name(), std::move(*circuit));
  }
  return {found.at(name())};
}

}  // namespace halocell::rules
