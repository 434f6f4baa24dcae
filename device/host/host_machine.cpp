#include "device/host/host_machine.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/text.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

/// What follows `key` on the first line of a kernel's status file that starts with it.
std::string field(const fs::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return trimmed(line.substr(key.size()));
  }
  return {};
}

std::optional<std::int64_t> number(const fs::path& file, std::string_view key = "") {
  return parse_integer(split(field(file, key), " ").front());
}

/// The least room left in a control group or its ancestors. Their page cache can be given back, so it is room.
std::int64_t group_room(const fs::path& root, fs::path group, const char* limit_file, const char* used_key) {
  std::int64_t room = std::numeric_limits<std::int64_t>::max();
  for (group = group.relative_path();; group = group.parent_path()) {
    if (const auto limit = number(root / group / limit_file)) {
      room = std::min(room, *limit - number(root / group / "memory.stat", used_key).value_or(0));
    }
    if (group.empty()) return room;
  }
}

std::int64_t within_limits(std::int64_t bytes) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> parts = split(line, ":");
    if (parts.size() != 3) continue;
    if (parts[1].empty()) bytes = std::min(bytes, group_room("/sys/fs/cgroup", parts[2], "memory.max", "anon "));
    if (parts[1] == "memory") {
      bytes = std::min(bytes, group_room("/sys/fs/cgroup/memory", parts[2], "memory.limit_in_bytes", "total_rss "));
    }
  }
  if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < std::numeric_limits<std::int64_t>::max())
    bytes = std::min(
        bytes, static_cast<std::int64_t>(limit.rlim_cur) - 1024 * number("/proc/self/status", "VmSize:").value_or(0));
  return std::max<std::int64_t>(bytes, 0);
}

std::int64_t physical_bytes() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

}  // namespace

std::vector<HostTarget> known_host_targets() {
  std::vector<HostTarget> targets;
#ifdef __x86_64__
  targets = {
      {"avx512vbmi2", 512, {"-mavx512f", "-mavx512vl", "-mavx512vbmi2"}, __builtin_cpu_supports("avx512vbmi2") != 0},
      {"avx512", 512, {"-mavx512f"}, __builtin_cpu_supports("avx512f") != 0},
      // The generic tuning would split each unaligned load in two.
      {"avx2",
       256,
       {"-mavx2", "-mtune=haswell"},
       __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("fma") != 0}};
#endif
  targets.push_back({"baseline", 128, {}});
  return targets;
}

std::vector<HostTarget> host_targets() {
  std::vector<HostTarget> targets = known_host_targets();
  std::erase_if(targets, [](const HostTarget& target) { return !target.runs_here; });
  return targets;
}

std::string processor_name() {
  const std::string name = split(field("/proc/cpuinfo", "model name"), ":").back();
  return name.empty() ? "CPU" : name;
}

std::vector<int> allowed_cpus() {
  std::array<cpu_set_t, 8> set{};  // One holds 1,024 CPUs.
  ::sched_getaffinity(0, sizeof set, set.data());
  // Under OMP_PROC_BIND, OpenMP has bound this thread to the first of its places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int cpu : ids) CPU_SET_S(cpu, sizeof set, set.data());
  }
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < set.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof set, set.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

LauncherCpus::LauncherCpus() {
  ::sched_getaffinity(0, sizeof own_, own_.data());
  auto wider = own_;
  ::sched_getaffinity(::getppid(), sizeof wider, wider.data());
  CPU_OR_S(sizeof wider, wider.data(), wider.data(), own_.data());
  ::sched_setaffinity(0, sizeof wider, wider.data());
}

LauncherCpus::~LauncherCpus() { ::sched_setaffinity(0, sizeof own_, own_.data()); }

std::int64_t available_memory_bytes() {
  const std::optional<std::int64_t> kilobytes = number("/proc/meminfo", "MemAvailable:");
  return within_limits(kilobytes ? *kilobytes * 1024 : physical_bytes());
}

// The system itself takes some.
std::int64_t usable_memory_bytes() { return within_limits(physical_bytes() / 10 * 9); }

}  // namespace halocell
