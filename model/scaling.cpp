#include "model/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::model {
namespace {

/// The driver deals out multiprocessors in pairs.
int slice_processors(const Machine& machine, const Allocation& allocation) {
  const int whole = machine.device.processors;
  if (allocation.slices == 1 && allocation.slice_size == 0) return whole;
  const Index each =
      allocation.slice_size > 0 ? round_up(allocation.slice_size, 2) : round_down(whole / allocation.slices, 2);
  if (each == 0 || each * allocation.slices > whole) {
    throw InputError("a GPU of {} multiprocessors cannot be cut into {} of {}", whole,
                     counted(allocation.slices, "slice"), std::max<Index>(each, 2));
  }
  return static_cast<int>(each);
}

void choose_transports(const Machine& machine, const TransportChoice& choice, Placement& placement) {
  const bool nccl_works = machine.has_nccl && placement.slices == 1;
  if (choice.kind == TransportKind::kNccl && !nccl_works) {
    throw InputError("transport nccl cannot be used: it needs NCCL in the profile, and a whole GPU for each block");
  }
  if (choice.kind == TransportKind::kPeer && placement.ranks > 1) {
    throw InputError("transport peer cannot be used: it only works inside one process");
  }
  TransportKind kind = choice.kind;
  if (kind == TransportKind::kAuto) {
    kind = placement.ranks == 1 ? TransportKind::kPeer
           : nccl_works && !choice.mpi_device_buffers && prefers_nccl(machine, placement.nodes() > 1)
               ? TransportKind::kNccl
               : TransportKind::kMpi;
  }
  set_transports(choice, kind, placement);
}

Point grown(const Problem& problem, double factor) {
  const double wider = factor < 1 ? 1 : std::exp2(std::floor(std::log2(factor) / problem.dimensions() + 1e-9));
  Point size = problem.replica_size();
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const bool last = axis + 1 == problem.dimensions();
    const double side = static_cast<double>(size[axis]) * (last ? factor / std::pow(wider, axis) : wider);
    size[axis] = std::max<Index>(std::llround(side), 1);
  }
  size[kZ] *= problem.replica_count();
  return size;
}

/// A file of the whole grid grows with it. One of a window does not.
void grow(Job& job, double factor) {
  const Problem before = job.problem;
  job.problem.size = grown(before, factor);
  check_limits(job.problem);
  const auto rescale = [](Index& amount, Index whole_before, Index whole) {
    if (amount % whole_before == 0) amount = amount / whole_before * whole;
  };
  for (Index* cells : {&job.overheads.array_cells, &job.overheads.pattern_output_cells, &job.overheads.analysed_values,
                       &job.overheads.labelled_cells}) {
    rescale(*cells, before.grid().cells(), job.problem.grid().cells());
  }
  rescale(job.overheads.snapshot_bytes, before.packed_bytes(), job.problem.packed_bytes());
}

}  // namespace

bool prefers_nccl(const Machine& machine, bool between_nodes) {
  if (!machine.has_nccl) return false;
  const auto seconds_by = [&](TransportKind transport) -> std::optional<double> {
    const Link& link = machine.interconnect.links.at({transport, between_nodes ? Locality::kNetwork : Locality::kNode});
    if (link.largest_measured_bytes == 0) return std::nullopt;
    // The halos of a large block.
    constexpr double kBytes = 1 << 20;
    const bool lacks_staging = transport == TransportKind::kMpi && !link.includes_staging;
    return link.exchange(real(link.rows.back().senders), 2, kBytes).alone_seconds +
           (lacks_staging ? 2 * machine.interconnect.staging.at(kBytes) : 0);
  };
  const std::optional<double> nccl = seconds_by(TransportKind::kNccl);
  const std::optional<double> mpi = seconds_by(TransportKind::kMpi);
  return !nccl || !mpi || *nccl <= *mpi;
}

Placement place(const Machine& machine, const Allocation& allocation) {
  Placement placement{.slices = allocation.slices, .graphs = allocation.graphs};
  if (machine.is_gpu()) {
    const Index gpus = allocation.gpus_per_node.value_or(allocation.ranks_per_node.value_or(machine.gpus_per_node));
    placement.ranks_per_node = allocation.ranks_per_node.value_or(gpus);
    if (gpus % placement.ranks_per_node != 0) {
      throw InputError("{} cannot be shared evenly among {}", counted(gpus, "GPU"),
                       counted(placement.ranks_per_node, "rank"));
    }
    placement.devices_per_rank = gpus / placement.ranks_per_node * allocation.slices;
    placement.processors = slice_processors(machine, allocation);
  } else {
    placement.ranks_per_node = allocation.ranks_per_node.value_or(allocation.gpus_per_node.value_or(1));
    placement.devices_per_rank = allocation.slices;
    const Index share = std::max<Index>(machine.device.processors / placement.ranks_per_node, 1);
    placement.processors = allocation.threads.value_or(share);
  }
  placement.ranks = allocation.nodes * placement.ranks_per_node;
  if (placement.devices() > kMaxDevices) {
    throw InputError("{} devices are past the limit of {} for a forecast", placement.devices(), kMaxDevices);
  }
  choose_transports(machine, allocation.transport, placement);
  return placement;
}

std::vector<Forecast> forecast_scaling(const Machine& machine, const Job& job,
                                       const std::vector<Allocation>& allocations, Scaling scaling) {
  std::vector<Forecast> rows;
  for (const Allocation& allocation : allocations) {
    Job sized = job;
    sized.placement = place(machine, allocation);
    const bool grows = scaling == Scaling::kWeak && !rows.empty();
    if (grows) {
      const auto devices = [](const Job& of) { return static_cast<double>(of.placement.devices()); };
      grow(sized, devices(sized) / devices(rows.front().job));
    }
    rows.push_back(forecast(machine, sized));
    // Devices that get fewer processors as they multiply cannot be held to the first one's time.
    if (grows && sized.placement.processors == rows.front().job.placement.processors) {
      rows.back().ideal_seconds = rows.front().ideal_seconds;
    }
  }
  return rows;
}

bool grid_varies(const std::vector<Forecast>& rows) {
  return std::ranges::any_of(
      rows, [&](const Forecast& row) { return row.job.problem.size != rows.front().job.problem.size; });
}

std::vector<Forecast> possible_rows(std::vector<Forecast> rows) {
  if (std::ranges::any_of(rows, &Forecast::fits)) std::erase_if(rows, [](const Forecast& row) { return !row.fits; });
  std::ranges::stable_sort(rows, {}, [](const Forecast& row) { return row.job.placement.devices(); });
  return rows;
}

double speed_up(const Forecast& first, const Forecast& row) {
  const double growth = real(row.job.problem.grid().cells()) / real(first.job.problem.grid().cells());
  return row.total_seconds > 0 ? growth * first.total_seconds / row.total_seconds : 1;
}

std::size_t last_that_pays(const std::vector<Forecast>& rows) {
  const auto pays = [&](const Forecast& row) {
    const auto processors = [](const Forecast& of) {
      return real(of.job.placement.devices()) * of.job.placement.processors;
    };
    return speed_up(rows.front(), row) >= 0.5 * processors(row) / processors(rows.front());
  };
  std::size_t last = 0;
  while (last + 1 < rows.size() && pays(rows[last + 1]) && speed_up(rows[last], rows[last + 1]) > 1) ++last;
  return last;
}

Forecast fewest_nodes(const Machine& machine, Job job, Allocation allocation, std::vector<Index> candidates,
                      double deadline_seconds) {
  allocation.nodes = 1;
  const Index devices_per_node = place(machine, allocation).devices();
  if (job.layout.split) {
    // Only one count of nodes can take it. If that is no candidate, the plan says what is wrong with the first.
    const Index nodes = ceil_div(Box::of_size(*job.layout.split).cells(), devices_per_node);
    candidates = {candidates.empty() || std::ranges::count(candidates, nodes) > 0 ? nodes : candidates.front()};
  }
  const bool any_count = candidates.empty();
  const Index most = kMaxDevices / devices_per_node;
  for (Index nodes = 1; any_count && nodes <= most; nodes *= 2) candidates.push_back(nodes);
  std::ranges::sort(candidates);

  std::optional<Forecast> quickest;
  const auto in_time = [&](Index nodes) -> std::optional<Forecast> {
    allocation.nodes = nodes;
    job.placement = place(machine, allocation);
    const bool too_many = possible_splits(job.problem, job.placement.devices()).empty();
    if (too_many && nodes != candidates.front()) return std::nullopt;
    Forecast row = forecast(machine, job);
    if (!row.fits) return std::nullopt;
    if (!quickest || row.high_total_seconds < quickest->high_total_seconds) quickest = row;
    return row.high_total_seconds <= deadline_seconds ? std::optional(row) : std::nullopt;
  };
  for (Index enough : candidates) {
    std::optional<Forecast> found = in_time(enough);
    if (!found) continue;
    for (Index too_few = enough / 2; any_count && enough - too_few > 1;) {
      const Index between = (too_few + enough) / 2;
      const std::optional<Forecast> fewer = in_time(between);
      (fewer ? enough : too_few) = between;
      if (fewer) found = fewer;
    }
    return *found;
  }
  if (!quickest)
    throw InputError("the grid fits on none of the machine sizes up to {}", counted(candidates.back(), "node"));
  throw InputError("no count of nodes meets a deadline of {}: the quickest, {}, may take {}, bound by {}",
                   format_seconds(deadline_seconds), counted(quickest->job.placement.nodes(), "node"),
                   format_seconds(quickest->high_total_seconds), quickest->bottleneck);
}

}  // namespace halocell::model
