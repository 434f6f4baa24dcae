#include "simulation/api/translation.hpp"

#include <fmt/ranges.h>

#include "device/host/host_device.hpp"

namespace halocell::api {
namespace {

std::optional<Sourced> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(Sourced{text});
}

std::string as_extents(const std::vector<std::int64_t>& sides) { return fmt::format("{}", fmt::join(sides, "x")); }

template <class Value>
void check_range(std::string_view name, Value value, Value low, Value high) {
  if (!(value >= low && value <= high)) throw InputError("{} must be from {} to {}, not {}", name, low, high, value);
}

}  // namespace

std::string version() { return HALOCELL_VERSION; }

Setup setup_of(const Problem& problem) {
  check_range<Index>("steps", problem.steps, 0, kMaxGenerations);
  ProblemRequest request{.rule = unless_empty(problem.rule),
                         .size = unless_empty(as_extents(problem.size)),
                         .boundary = unless_empty(problem.boundary),
                         .steps = problem.steps,
                         .input = problem.input,
                         .rule_options = {.folders = problem.rule_dirs},
                         .seed = problem.seed};
  for (const auto& [name, value] : problem.parameters) request.rule_options.parameters.push_back({name, value});
  if (problem.soup || !problem.input) request.soup = Soup{problem.soup.value_or(0), problem.seed.value_or(0)};
  Setup setup = resolve(request);
  if (setup.problem.replicas) throw InputError("the input holds replicas, which only the program runs");
  const FieldRule* fields = as_field_rule(*setup.problem.rule);
  if (!problem.soup && fields != nullptr && fields->program().has_start) setup.soup.reset();
  return setup;
}

halocell::Layout layout_of(const Layout& layout, const halocell::Problem& problem) {
  check_range<Index>("halo_depth", layout.halo_depth.value_or(1), 1, kDeepestHalo);
  halocell::Layout inner{.halo_depth = layout.halo_depth, .overlap = layout.overlap};
  if (!layout.split.empty()) inner.split = parse_split(as_extents(layout.split), problem);
  return inner;
}

DeviceRequest devices_of(const Layout& layout) {
  check_range("threads", layout.threads.value_or(1), 1, kMaxThreads);
  check_range("slices", layout.slices, 1, kMaxSlices);
  for (const int gpu : layout.gpus.value_or(std::vector<int>{})) {
    if (gpu < 0) throw InputError("there is no GPU {}", gpu);
  }
  DeviceRequest request{.threads = layout.threads, .gpus = layout.gpus, .slicing = {.slices = layout.slices}};
  if (layout.backend == Backend::kCuda) request.backend = DeviceKind::kCuda;
  if (layout.backend == Backend::kCpu) request.backend = DeviceKind::kCpu;
  if (layout.backend == Backend::kReference) request.backend = DeviceKind::kReference;
  return request;
}

}  // namespace halocell::api
