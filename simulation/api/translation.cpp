#include "simulation/api/translation.hpp"

#include "model/presets.hpp"
#include "rules/catalogue.hpp"
#include "simulation/forecasting.hpp"

namespace halocell::api {
namespace {

void apply_setting(const std::string& text, model::Machine& machine) {
  const std::vector<std::string> parts = split(text, "=");
  const std::optional<double> value = parse_number<double>(parts.back());
  if (parts.size() != 2 || !value) throw InputError("--set needs NAME=NUMBER, not {}", in_quotes(text));
  model::override_constant(machine, parts.front(), *value);
}

}  // namespace

Reporter& or_silence(Reporter* reporter) {
  static Reporter silent;
  return reporter != nullptr ? *reporter : silent;
}

simulation::ProblemRequest request_of(const Problem& problem, const Flags& flags) {
  simulation::ProblemRequest request{.rule = value_of(flags, "rule"),
                                     .size = value_of(flags, "size"),
                                     .boundary = value_of(flags, "boundary"),
                                     .steps = problem.steps,
                                     .input = problem.input,
                                     .rule_options = rule_options_of(problem.rule_dirs, problem.parameters),
                                     .seed = problem.seed,
                                     .replicas = values_of(flags, "replicas"),
                                     .layers = values_of(flags, "layer"),
                                     .layer_intervals = values_of(flags, "layer-every"),
                                     .no_data = values_of(flags, "no-data"),
                                     .tables = values_of(flags, "table"),
                                     .schedules = values_of(flags, "schedule"),
                                     .soup_box = value_of(flags, "soup-box"),
                                     .symmetry = value_of(flags, "symmetry")};
  if (problem.soup) request.soup = Soup{*problem.soup};
  if (!problem.at.empty()) {
    std::ranges::copy(problem.at, request.at.emplace().begin());
    request.at_axes = static_cast<int>(problem.at.size());
  }
  return request;
}

simulation::Setup setup_to_time(const Problem& problem, const Flags& flags) {
  simulation::ProblemRequest request = request_of(problem, flags);
  if (!request.has_start()) request.soup = Soup{};
  request.is_only_timed = true;
  return simulation::resolve(request);
}

halocell::Layout layout_of(const Layout& layout, const Flags& flags, const halocell::Problem& problem) {
  halocell::Layout inner{.halo_depth = layout.halo_depth, .overlap = layout.overlap};
  if (const auto split = value_of(flags, "split"))
    inner.split = split->parse([&](const std::string& text) { return parse_split(text, problem); });
  if (const auto config = value_of(flags, "kernel-shape")) inner.config = config->parse(parse_config);
  return inner;
}

std::optional<DeviceKind> kind_of(Backend backend) {
  if (backend == Backend::kAuto) return std::nullopt;
  return static_cast<DeviceKind>(static_cast<int>(backend) - 1);
}

simulation::DeviceRequest devices_of(const Layout& layout) {
  return {kind_of(layout.backend), layout.threads, layout.gpus, {layout.slices, layout.slice_size.value_or(0)}};
}

TransportChoice transport_of(const Layout& layout) {
  return {static_cast<TransportKind>(layout.transport), layout.mpi_device_buffers};
}

std::optional<model::Machine> machine_of(const Assumptions& assumptions, const Flags& flags, bool with_misses) {
  const std::optional<Sourced> profile = value_of(flags, "machine");
  if (!profile) {
    for (const char* name : {"network", "ports-per-node", "set"}) {
      if (find_flag(flags, name) != nullptr) throw InputError("--{} changes a profile, and needs --machine", name);
    }
    return std::nullopt;
  }
  model::Machine machine = profile->parse(simulation::open_machine);
  if (with_misses) simulation::add_remembered_misses(machine);
  if (const auto network = value_of(flags, "network"))
    network->parse([&](const std::string& name) { model::use_network_preset(machine, lower_case(name)); });
  machine.interconnect.ports_per_node = assumptions.ports_per_node.value_or(machine.interconnect.ports_per_node);
  for (const Sourced& setting : values_of(flags, "set"))
    setting.parse([&](const std::string& text) { apply_setting(text, machine); });
  return machine;
}

model::Machine required_machine(const Assumptions& assumptions, const Flags& flags, Backend backend) {
  std::optional<model::Machine> machine = machine_of(assumptions, flags, true);
  if (!machine) throw InputError("--machine FILE is missing: 'halocell calibrate --output FILE' makes one");
  simulation::check_backend(*machine, kind_of(backend));
  simulation::add_remembered_configs(*machine);
  return *machine;
}

model::Allocation allocation_of(const Allocation& nodes, bool whole_nodes, const Layout& layout,
                                const model::Machine& machine) {
  model::Allocation allocation{nodes.nodes,   nodes.ranks_per_node,          nodes.gpus_per_node,  layout.threads,
                               layout.slices, layout.slice_size.value_or(0), transport_of(layout), layout.graphs};
  if (!machine.is_gpu() && layout.slice_size) throw InputError("--slice-size is for GPUs, and the profile is of CPUs");
  if (layout.gpus) simulation::use_named_gpus(machine, *layout.gpus, allocation);
  if (!allocation.ranks_per_node && !whole_nodes && !allocation.gpus_per_node) allocation.ranks_per_node = 1;
  return allocation;
}

rules::RuleOptions rule_options_of(const std::vector<std::filesystem::path>& rule_dirs,
                                   const std::map<std::string, double>& parameters) {
  for (const std::filesystem::path& folder : rule_dirs) {
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
      throw InputError("--rule-dir {} is not a folder", folder.string());
  }
  rules::RuleOptions options{.folders = rule_dirs};
  for (const auto& [name, value] : parameters) {
    if (find_parameter(options.parameters, name) != nullptr)
      throw InputError("--param {} is given more than once", name);
    options.parameters.push_back({name, value});
  }
  return options;
}

std::vector<RulePointer> rules_of(const Rules& given, const Flags& flags) {
  const rules::RuleOptions options = rule_options_of(given.rule_dirs, given.parameters);
  const auto find = [&](const Sourced& rule, const Parameters& parameters) {
    return rule.parse([&](const std::string& text) { return rules::find_rule(text, {options.folders, parameters}); });
  };
  std::vector<RulePointer> rules;
  Parameters unused = options.parameters;
  for (const Sourced& text : values_of(flags, "rule")) {
    const RulePointer plain = find(text, {});
    const Parameters own = plain->parameters();
    const auto takes = [&](const Parameter& parameter) { return find_parameter(own, parameter.name) != nullptr; };
    Parameters taken;
    std::ranges::copy_if(options.parameters, std::back_inserter(taken), takes);
    std::erase_if(unused, takes);
    rules.push_back(taken.empty() ? plain : find(text, taken));
  }
  if (unused.empty()) return rules;
  if (rules.size() == 1) find(*value_of(flags, "rule"), unused);  // Refuses it, and lists those that there are.
  throw InputError("--param {} is a parameter of no rule that --rule names", unused.front().name);
}

std::vector<std::filesystem::path> with_rule_files(std::vector<std::filesystem::path> files,
                                                   const std::vector<RulePointer>& rules) {
  for (const RulePointer& rule : rules) {
    if (const auto file = rules::file_of(*rule)) files.push_back(*file);
  }
  return files;
}

}  // namespace halocell::api
