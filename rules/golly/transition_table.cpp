#include "rules/golly/transition_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/text.hpp"

namespace halocell::rules {
namespace {

constexpr std::size_t kMaxVariables = 65'536;

struct Symmetry {
  std::string_view name;
  int turns = 1;
  bool reflects = false;
};

struct TableNeighbourhood {
  std::string_view name;
  std::vector<Offset> cells;
  std::vector<Symmetry> symmetries;
};

const std::vector<TableNeighbourhood>& neighbourhoods() {
  static const std::vector<TableNeighbourhood> all{
      {"Moore",
       {{0, 0}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}},
       {{"none"},
        {"rotate4", 4},
        {"rotate8", 8},
        {"reflect_horizontal", 1, true},
        {"rotate4reflect", 4, true},
        {"rotate8reflect", 8, true},
        {"permute"}}},
      {"vonNeumann",
       {{0, 0}, {0, -1}, {1, 0}, {0, 1}, {-1, 0}},
       {{"none"}, {"rotate4", 4}, {"reflect_horizontal", 1, true}, {"rotate4reflect", 4, true}, {"permute"}}},
      {"hexagonal",
       {{0, 0}, {0, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}},
       {{"none"}, {"rotate2", 2}, {"rotate3", 3}, {"rotate6", 6}, {"rotate6reflect", 6, true}, {"permute"}}},
      // To swap two neighbours is half a turn.
      {"oneDimensional", {{0, 0}, {-1, 0}, {1, 0}}, {{"none"}, {"reflect", 2}, {"permute"}}}};
  return all;
}

template <class Named>
const Named& pick(const std::vector<Named>& choices, std::string_view name, std::string_view what) {
  std::vector<std::string_view> names;
  names.reserve(choices.size());
  for (const Named& choice : choices) {
    if (lower_case(choice.name) == lower_case(name)) return choice;
    names.push_back(choice.name);
  }
  throw InputError("{} must be one of {}, not {}", what, fmt::join(names, ", "), in_quotes(name));
}

/// The neighbours form a ring that starts in the north, on the mirror's line.
std::vector<Arrangement> arrangements_of(const Symmetry& symmetry, int ring) {
  std::vector<Arrangement> all;
  for (int turn = 0; turn < ring; turn += ring / symmetry.turns) {
    for (const int direction : {1, -1}) {
      if (direction < 0 && !symmetry.reflects) continue;
      Arrangement& arrangement = all.emplace_back();
      for (int i = 0; i < ring; ++i) arrangement[i + 1] = 1 + (ring + turn + direction * i) % ring;
    }
  }
  return all;
}

struct Variable {
  /// In the order in which they were listed.
  std::vector<State> values;
  std::uint32_t set = 0;
};

/// A variable that a transition has more than once.
struct Binding {
  const Variable* variable = nullptr;
  std::vector<std::size_t> places;
};

class TableParser {
 public:
  void read(std::string_view line) {
    if (lower_case(line.substr(0, 4)) == "var ") return read_variable(line.substr(4));
    if (!read_setting(RuleSetting(line))) read_transition(line);
  }

  /// The first of the three settings that has not come.
  std::optional<std::string_view> missing() const {
    if (table_.states == 0) return "n_states";
    if (neighbourhood_ == nullptr) return "neighborhood";
    if (table_.arrangements.empty()) return "symmetries";
    return std::nullopt;
  }

  TransitionTable take() { return std::move(table_); }

 private:
  bool read_setting(const RuleSetting& setting) {
    const std::string key = setting.key == "neighbourhood" ? "neighborhood" : setting.key;
    if (key != "n_states" && key != "neighborhood" && key != "symmetries") return false;
    // Golly would apply a later value to the earlier transitions too, which nobody means.
    const std::string& first = settings_.emplace(key, setting.value).first->second;
    if (lower_case(first) != lower_case(setting.value)) {
      throw InputError("{} was {} before, and a table has one value for it", key, in_quotes(first));
    }
    if (key == "n_states") table_.states = setting.integer(2, kMaxTableStates);
    if (key == "neighborhood") neighbourhood_ = &pick(neighbourhoods(), setting.value, key);
    if (neighbourhood_ == nullptr || !settings_.contains("symmetries")) return true;
    const Symmetry& symmetry = pick(neighbourhood_->symmetries, settings_["symmetries"],
                                    fmt::format("the symmetries of a {} table", neighbourhood_->name));
    table_.cells = neighbourhood_->cells;
    table_.arrangements = arrangements_of(symmetry, static_cast<int>(table_.cells.size()) - 1);
    table_.permute = symmetry.name == "permute";
    return true;
  }

  void require_settings(std::string_view line) {
    if (missing()) throw InputError("{}: must come before {}", *missing(), in_quotes(line));
    while (std::ssize(table_.sets) < table_.states) place_of(StateSet().set(table_.sets.size()));
  }

  std::uint32_t place_of(const StateSet& set) {
    const auto found = places_.emplace(set, static_cast<std::uint32_t>(table_.sets.size()));
    if (found.second) table_.sets.push_back(set);
    return found.first->second;
  }

  const Variable* variable_named(std::string_view word) const {
    const auto found = variables_.find(word);
    return found == variables_.end() ? nullptr : &found->second;
  }

  State state_in(std::string_view word) const {
    const std::optional<std::int64_t> state = parse_integer(word);
    if (!state) throw InputError("{} is neither a state nor a variable that was declared before", in_quotes(word));
    if (*state < 0 || *state >= table_.states) {
      throw InputError("state {} is beyond the table's, which are 0 to {}", *state, table_.states - 1);
    }
    return static_cast<State>(*state);
  }

  void read_variable(std::string_view line) {
    require_settings(line);
    const std::vector<std::string_view> words = words_in(line, " ={,}");
    if (words.size() < 2) throw InputError("a variable needs a name and states, as in var a={{0,1}}");
    Variable variable;
    StateSet set;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const Variable* within = variable_named(words[i]);
      if (within != nullptr && (table_.sets[within->set] & ~set).none()) continue;
      for (const State state : within != nullptr ? within->values : std::vector{state_in(words[i])}) {
        if (!set[state]) variable.values.push_back(state);
        set.set(state);
      }
    }
    variable.set = place_of(set);
    variables_[std::string(words[0])] = variable;
    if (++declarations_ > kMaxVariables) throw InputError("a table may have at most {} variables", kMaxVariables);
  }

  /// One for each cell, and the output. As in Golly, a remark may follow them.
  std::vector<std::string_view> entries_in(std::string_view line) const {
    std::vector<std::string_view> words = words_in(line, " ,");
    const std::size_t wanted = table_.cells.size() + 1;
    if (table_.states <= 10 && !words.empty() && words[0].size() >= 3 &&
        words[0].find_first_not_of("0123456789") == std::string_view::npos && variable_named(words[0]) == nullptr) {
      const std::string_view digits = words[0];
      words.resize(digits.size());
      for (std::size_t i = 0; i < digits.size(); ++i) words[i] = digits.substr(i, 1);
    }
    std::size_t count = std::min(words.size(), wanted);
    const auto follows_comma = [&](std::string_view word) {
      return line[line.find_last_not_of(' ', static_cast<std::size_t>(word.data() - line.data()) - 1)] == ',';
    };
    while (count < words.size() &&
           (parse_integer(words[count]) || (variable_named(words[count]) != nullptr && follows_comma(words[count])))) {
      ++count;
    }
    if (count != wanted) {
      throw InputError("a transition of a {} table has {} entries, and {} has {}", neighbourhood_->name, wanted,
                       in_quotes(line), count);
    }
    words.resize(wanted);
    return words;
  }

  void read_transition(std::string_view line) {
    require_settings(line);
    const std::vector<std::string_view> entries = entries_in(line);
    std::vector<std::uint32_t> sets(entries.size());
    std::map<std::string_view, Binding> bindings;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Variable* variable = variable_named(entries[i]);
      sets[i] = variable != nullptr ? variable->set : state_in(entries[i]);
      if (variable == nullptr || std::ranges::count(entries, entries[i]) == 1) continue;
      bindings[entries[i]].variable = variable;
      bindings[entries[i]].places.push_back(i);
    }
    if (!bindings.contains(entries.back()) && table_.sets[sets.back()].count() > 1) {
      throw InputError("the output {} has no one value, as it is not among the inputs", in_quotes(entries.back()));
    }
    add_each_binding(sets, bindings);
  }

  /// Under a symmetry two bindings can match one neighbourhood, so their order matters. It is Golly's: the variable
  /// whose name sorts first changes fastest.
  void add_each_binding(std::vector<std::uint32_t>& sets, const std::map<std::string_view, Binding>& bindings) {
    std::size_t count = 1;
    for (const auto& named : bindings) count *= named.second.variable->values.size();
    if (table_.transitions.size() + count > kMaxTransitions) {
      throw InputError(
          "the table is past the limit of {} transitions. This line stands for {}, one for each value of the variables "
          "that it repeats: cells that need not be equal take different variables",
          kMaxTransitions, count);
    }
    for (std::size_t number = 0; number < count; ++number) {
      std::size_t rest = number;
      for (const auto& named : bindings) {
        const std::vector<State>& values = named.second.variable->values;
        for (const std::size_t place : named.second.places) sets[place] = values[rest % values.size()];
        rest /= values.size();
      }
      TableTransition& transition = table_.transitions.emplace_back();
      std::copy(sets.begin(), sets.end() - 1, transition.inputs.begin());
      transition.output = static_cast<State>(sets.back());
    }
  }

  TransitionTable table_;
  std::map<std::string, std::string> settings_;
  const TableNeighbourhood* neighbourhood_ = nullptr;
  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t declarations_ = 0;
  std::unordered_map<StateSet, std::uint32_t> places_;
};

}  // namespace

TransitionTable parse_table(const RuleSection& section) {
  TableParser parser;
  section.for_each_line([&](std::string_view line) { parser.read(line); });
  if (parser.missing()) throw InputError("{}: its @TABLE has no line with {}:", section.origin, *parser.missing());
  return parser.take();
}

}  // namespace halocell::rules
