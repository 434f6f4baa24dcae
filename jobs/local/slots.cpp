#include "jobs/local/slots.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <span>

#include "base/text.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::jobs {
namespace {

/// Those that it names, or else all. None if it is for CPUs, or names one that is not there.
std::vector<int> gpus_to_share(const simulation::DeviceRequest& request) {
  if (request.backend.value_or(DeviceKind::kCuda) != DeviceKind::kCuda) return {};
  std::vector<int> all(survey_gpus().uuids.size());
  std::iota(all.begin(), all.end(), 0);
  if (!request.gpus || request.gpus->empty()) return all;
  return std::ranges::max(*request.gpus) < std::ssize(all) ? *request.gpus : std::vector<int>{};
}

/// The first of the GPUs that no other program holds. With none, whatever a run would open or refuse.
Devices open_sample(const simulation::DeviceRequest& request, const std::vector<int>& gpus, Reporter& reporter) {
  for (std::size_t i = 0;; ++i) {
    try {
      return simulation::open_devices({request.backend, 1, gpus.empty() ? request.gpus : std::vector{gpus[i]}}, {},
                                      reporter);
    } catch (const Failure&) {
      if (i + 1 >= gpus.size()) throw;
    }
  }
}

}  // namespace

LocalDevices::LocalDevices(simulation::DeviceRequest request, std::optional<Index> gpus_each, Reporter& reporter)
    : request_(std::move(request)), gpus_(gpus_to_share(request_)) {
  const Devices devices = open_sample(request_, gpus_, reporter);
  device_ = devices.front()->description();
  usable_bytes_ = devices.front()->usable_bytes();
  if (gpus_.empty()) return;
  gpus_each_ = gpus_each.value_or(request_.gpus ? std::ssize(gpus_) : 1);
  if (gpus_each_ > std::ssize(gpus_))
    throw InputError("--gpus-per-node gives each case {}, and here there are {}", counted(gpus_each_, "GPU"),
                     gpus_.size());
}

Plan LocalDevices::admit(const JobRun& run) {
  if (run.devices.backend != request_.backend || run.devices.gpus != request_.gpus)
    throw InputError("without Slurm, all cases have the same --backend and --devices");
  const Problem& problem = run.setup.problem;
  Layout layout = run.layout;
  layout.blocks = gpus_each_ * run.devices.slicing.slices;
  Plan plan(problem, layout, device_);
  Index bytes = 0;
  for (Index block = 0; block < run.devices.slicing.slices; ++block) bytes += plan.block(block).bytes();
  // An unbounded pattern may take all that there is, or next to nothing.
  if (problem.plane) bytes = std::min(bytes, usable_bytes_);
  if (bytes > usable_bytes_) {
    throw InputError("a grid of {} needs {} of memory, and {} has {}: use a smaller --size{}",
                     format_extents(problem.replica_size(), problem.dimensions()), format_bytes(real(bytes)),
                     gpus_.empty() ? "this machine" : "each GPU", format_bytes(real(usable_bytes_)),
                     gpus_.empty() ? "" : " or more --gpus-per-node");
  }
  bytes_ = std::max(bytes_, bytes);
  threads_ = std::max(threads_, run.devices.threads.value_or(1));
  return plan;
}

std::vector<Slot> LocalDevices::slots(Index cases, std::optional<Index> at_once) const {
  if (!gpus_.empty()) return gpu_slots(std::min(cases, at_once.value_or(std::ssize(gpus_) / gpus_each_)));
  constexpr Index kOwnBytes = 300'000'000;  // A process's libraries, and its compiler.
  const Index room = std::min(std::ssize(allowed_cpus()) / threads_, available_memory_bytes() / (bytes_ + kOwnBytes));
  return core_slots(std::min(cases, at_once.value_or(std::max<Index>(room, 1))));
}

std::vector<Slot> LocalDevices::gpu_slots(Index count) const {
  std::vector<Slot> slots;
  for (Index slot = 0; slot < count; ++slot) {
    const auto own = std::span(gpus_).subspan(slot % (std::ssize(gpus_) / gpus_each_) * gpus_each_, gpus_each_);
    const std::string list = fmt::to_string(fmt::join(own, ","));
    slots.push_back({(gpus_each_ == 1 ? "GPU " : "GPUs ") + list, {{"devices", list}}});
  }
  return slots;
}

std::vector<Slot> LocalDevices::core_slots(Index count) const {
  const Index cores = std::ssize(allowed_cpus());
  std::vector<Slot> slots;
  for (Index slot = 0; slot < count; ++slot) {
    const Index share = request_.threads ? threads_ : std::max<Index>((cores + slot) / count, 1);
    slots.push_back({counted(share, "core"), {{"threads", std::to_string(share)}}});
  }
  return slots;
}

}  // namespace halocell::jobs
