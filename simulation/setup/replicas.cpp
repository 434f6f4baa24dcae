// Settles a run's replicas from lists of seeds and of parameters' values.
#include <algorithm>
#include <set>

#include "base/named_list.hpp"
#include "base/text.hpp"
#include "compiler/ir/parameters.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

constexpr std::string_view kSeed = "seed";
constexpr std::string_view kSoupAxis = "soup";
constexpr std::string_view kInputAxis = "input";

/// How a replica differs from the run as it was given.
struct Change {
  std::optional<std::uint64_t> seed;
  Parameters parameters;
  std::optional<double> soup;
  std::string input;
};

/// "param.soup" is a parameter.
bool is_list_of(std::string_view axis, const std::string& list) { return lower_case(split_named(list).first) == axis; }

double parse_density(const std::string& text) {
  const double density = parse_number<double>(text).value_or(-1);
  if (!(density >= 0 && density <= 1))
    throw InputError("a replica's soup must have a density from 0 to 1, not {}", in_quotes(text));
  return density;
}

NamedList read_axis(const std::string& text, const ProblemRequest& request) {
  NamedList axis = parse_named_list("--replicas", text);
  axis.name = replica_axis_name(text);
  if (axis.name == kSeed && request.seed) throw InputError("give --seed or --replicas seed=LIST, not both");
  if (find_parameter(request.rule_options.parameters, axis.name) != nullptr) {
    throw InputError("give {} with --param or with --replicas, not both", axis.name);
  }
  return axis;
}

Change changed(Change change, const std::string& list, const std::string& name, const std::string& value) {
  if (is_list_of(kSoupAxis, list)) {
    change.soup = parse_density(value);
  } else if (is_list_of(kInputAxis, list)) {
    change.input = value;
  } else if (name != kSeed) {
    change.parameters.push_back(parse_parameter(name + "=" + value));
  } else if (change.seed = parse_number<std::uint64_t>(value); !change.seed) {
    throw InputError("a replica's seed must be a whole number from 0 to 2^64 - 1, not {}", in_quotes(value));
  }
  return change;
}

std::vector<Change> combine(const ProblemRequest& request, const Rule& rule) {
  std::vector<Change> all(1);
  std::set<std::string> names;
  for (const Sourced& list : request.replicas) {
    list.parse([&](const std::string& text) {
      const NamedList axis = read_axis(text, request);
      const bool is_parameter = find_parameter(rule.parameters(), axis.name) != nullptr;
      const bool is_of_starts = is_list_of(kSoupAxis, text) || is_list_of(kInputAxis, text);
      if (is_of_starts && is_parameter)
        throw InputError("{0} is also a parameter of {1}: for that, write param.{0}", axis.name, rule.name());
      if (axis.name != kSeed && !is_of_starts && !is_parameter) {
        std::string known = "seed, soup, input";
        for (const Parameter& parameter : rule.parameters()) known += ", param." + parameter.name;
        throw InputError("replicas of {} cannot differ in {}, only in: {}", rule.name(), in_quotes(axis.name), known);
      }
      if (!names.insert(axis.name).second) throw InputError("--replicas {} is given twice", axis.name);
      if (std::ssize(all) * std::ssize(axis.values) > kMaxReplicas) {
        throw InputError("a run may have at most {} replicas; a sweep can have many such runs", kMaxReplicas);
      }
      std::vector<Change> longer;
      for (const Change& start : all) {
        for (const std::string& value : axis.values) longer.push_back(changed(start, text, axis.name, value));
      }
      all = std::move(longer);
    });
  }
  return all;
}

void make_change(const Change& change, Replica& replica) {
  replica = {rules::with_parameters(replica.rule, change.parameters), change.seed.value_or(replica.seed),
             change.soup ? change.soup : replica.soup, change.input};
}

/// The first keeps `seed`. They are so far apart that those from two seeds which users pick never meet.
void spread_seeds(std::uint64_t seed, std::vector<Replica>& replicas) {
  for (std::size_t z = 0; z < replicas.size(); ++z) replicas[z].seed = seed + (std::uint64_t{z} << 32);
}

std::vector<Replica> replicas_of(const io::RunIdentity& input, const ProblemRequest& request, const RulePointer& rule) {
  const std::string file = request.input->string();
  std::vector<Replica> replicas;
  RulePointer stored;
  for (const auto& [seed, values, soup] : with_origin(file, [&] { return input.stored_replicas(); })) {
    Parameters carried;
    if (!values.empty() && !rule->parameters().empty()) {
      stored = with_origin(
          file, [&, &own = values] { return stored ? rules::with_parameters(stored, own) : input.restored_rule(own); });
      carried = carried_over(io::stored_rule_of(*stored), *rule, request);
    }
    replicas.push_back({with_origin(file, [&] { return rules::with_parameters(rule, carried); }), seed, soup});
  }
  if (request.seed) spread_seeds(*request.seed, replicas);
  return replicas;
}

}  // namespace

// A parameter goes by its own name too, as nothing else can vary.
std::string replica_axis_name(std::string_view list) {
  constexpr std::string_view kPrefix = "param.";
  const std::string name = lower_case(trimmed(list.substr(0, list.find('='))));
  return name.substr(name.starts_with(kPrefix) ? kPrefix.size() : 0);
}

std::vector<std::string> replica_inputs(const std::string& list) {
  return is_list_of(kInputAxis, list) ? parse_named_list("--replicas", list).values : std::vector<std::string>{};
}

bool ProblemRequest::has_start() const {
  return soup || soup_box || input || std::ranges::any_of(replicas, [](const Sourced& list) {
           return is_list_of(kSoupAxis, list.text) || is_list_of(kInputAxis, list.text);
         });
}

ProblemRequest with_first_start(ProblemRequest request) {
  for (const Sourced& list : request.replicas) {
    list.parse([&](const std::string& text) {
      if (!is_list_of(kSoupAxis, text) && !is_list_of(kInputAxis, text)) return;
      if (request.soup || request.input)
        throw InputError("--replicas {} gives each its start, and so goes with no other --soup or --input",
                         replica_axis_name(text));
      const std::string first = parse_named_list("--replicas", text).values.front();
      if (is_list_of(kSoupAxis, text)) request.soup = Soup{parse_density(first)};
      if (is_list_of(kInputAxis, text)) request.input = first;
    });
  }
  return request;
}

bool leaves_seeds_open(const ProblemRequest& request, const io::RunIdentity* input) {
  const auto is_of_seeds = [](const Sourced& list) { return replica_axis_name(list.text) == kSeed; };
  return !request.seed && std::ranges::none_of(request.replicas, is_of_seeds) &&
         (input == nullptr || input->replicas.empty());
}

std::vector<Replica> choose_replicas(const ProblemRequest& request, const Problem& problem,
                                     const io::RunIdentity* input, Index in_input) {
  std::vector<Replica> replicas(in_input, problem.replica(0));
  if (input != nullptr && in_input > 0) replicas = replicas_of(*input, request, problem.rule);
  if (input == nullptr && request.replicas.empty()) spread_seeds(problem.seed, replicas);
  if (request.replicas.empty()) return replicas;
  const std::vector<Change> changes = combine(request, *problem.rule);
  if (replicas.empty()) replicas.assign(changes.size(), problem.replica(0));
  if (replicas.size() != changes.size()) {
    throw InputError("{} has {}, and --replicas makes {}", request.input->string(),
                     counted(std::ssize(replicas), "replica"), changes.size());
  }
  for (std::size_t z = 0; z < replicas.size(); ++z) {
    make_change(changes[z], replicas[z]);
    // Those that share a rule share the work that depends on it.
    if (z > 0 && replicas[z].rule->parameters() == replicas[z - 1].rule->parameters())
      replicas[z].rule = replicas[z - 1].rule;
  }
  if (leaves_seeds_open(request, input)) spread_seeds(problem.seed, replicas);
  return replicas;
}

}  // namespace halocell::simulation
