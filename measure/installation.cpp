// What this machine gives halocell to work with, and what it lacks.
#include <hdf5.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "comm/libraries.hpp"
#include "device/gpus.hpp"
#include "device/host/host_device.hpp"
#include "device/host/host_machine.hpp"
#include "device/jit/gpu_module.hpp"
#include "device/jit/host_compiler.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "measure/checks.hpp"

namespace halocell::measure {
namespace {

using Lines = std::vector<std::string>;

Lines cpu() {
  const DeviceDescription host = describe_host(DeviceKind::kCpu, static_cast<int>(allowed_cpus().size()));
  return {fmt::format("{}, {}, {}, {} free", host.name, host.target, counted(host.processors, "thread"),
                      format_bytes(static_cast<double>(available_memory_bytes())))};
}

Lines gpus() {
  const GpuSurvey survey = survey_gpus();
  if (survey.uuids.empty()) throw Failure("{}", survey.why_none);
  Lines lines;
  for (int ordinal = 0; ordinal < std::ssize(survey.uuids); ++ordinal) {
    const DeviceDescription gpu = open_gpus({ordinal}, {}).front()->description();
    lines.push_back(
        fmt::format("{}: {}, {}, {}", ordinal, gpu.name, gpu.target, counted(gpu.processors, "multiprocessor")));
  }
  return lines;
}

Lines compiler() {
  const std::optional<std::filesystem::path> path = find_compiler();
  if (!path) throw Failure("install g++, or name a C++20 compiler in HALOCELL_CXX");
  try {
    host_compiler().compile({"trial.cpp",
                             {{"trial.cpp", "#include <cstdint>\nconsteval int one() { return 1; }\n"}},
                             {"-std=c++20", "-shared", "-fPIC"}});
  } catch (const Failure&) {
    throw Failure("{} cannot compile C++20, and HALOCELL_CXX names another", path->string());
  }
  return {fmt::format("{}, {}", path->string(), split(run_program(*path, {"--version"}).out, "\n").front())};
}

Lines cache() {
  const KernelCache cache;
  if (cache.problem()) throw Failure("{}, and HALOCELL_CACHE names another folder", *cache.problem());
  return {cache.folder().string()};
}

Lines hdf5_library() {
  std::array<unsigned, 3> parts{};
  H5get_libversion(parts.data(), &parts[1], &parts[2]);
  return {fmt::format("{}.{}.{}, {}", parts[0], parts[1], parts[2], io::writes_in_parallel() ? "parallel" : "serial")};
}

Lines first_program(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto path = find_program(name)) return {path->string()};
  }
  throw Failure("there is no {} on the PATH", names.front());
}

Provision look_for(const char* name, std::string_view without_it, const std::function<Lines()>& find) {
  try {
    return {name, find()};
  } catch (const std::exception& error) {
    return {name, {}, fmt::format("{}. {}", error.what(), without_it)};
  }
}

}  // namespace

std::vector<Provision> survey_installation() {
  return {look_for("cpu", "", cpu),
          look_for("gpus", "Runs take the CPU.", gpus),
          look_for("nvrtc", "No rule can be compiled for a GPU.", [] { return Lines{cuda_compiler().identity}; }),
          look_for("compiler", "CPUs run only rules that are in the cache, or --backend reference.", compiler),
          look_for("cache", "Each run compiles its rule again.", cache),
          look_for("mpi", "Runs are one process.", [] { return Lines{comm::mpi_version()}; }),
          look_for("launcher", "Runs have one rank.",
                   [] {
                     return first_program({"mpirun", "mpiexec", "srun"});
                   }),
          look_for("nccl", "Halos between ranks go by MPI.", [] { return Lines{comm::nccl_version()}; }),
          look_for("hdf5", "", hdf5_library),
          look_for("slurm", "Jobs can be written, but not submitted.", [] { return first_program({"sbatch"}); })};
}

}  // namespace halocell::measure
