// Plans and compiles a problem for the devices that the ranks have opened.
#pragma once

#include "comm/world.hpp"
#include "device/device.hpp"
#include "engine/engine.hpp"
#include "plan/plan.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// Collective. A block for each device. All ranks plan for the first rank's first device, and so plan alike.
Plan make_plan(const Problem& problem, Layout layout, const Devices& devices, const comm::World& world);

/// Of each of this rank's.
std::vector<double> bytes_of_blocks(const Plan& plan, const comm::World& world);

/// Collective. Throws on every rank if the blocks that share a memory do not fit in it: a Failure if they would but for
/// other programs, and else an InputError.
void check_memory(const Plan& plan, const Devices& devices, const comm::World& world,
                  TransportKind transport = TransportKind::kPeer);
/// Collective. Says where memory lacks for so many more bytes on each of this rank's devices and on its host, if it
/// does on any rank: "2 GB of memory on the H100, which has 1 GB free".
std::optional<std::string> lack_of_memory(const std::vector<double>& bytes, double host_bytes, const Devices& devices,
                                          const comm::World& world);

/// Collective. Each rank reads the flags and files for itself, and a node's own copy of a file may be another version.
void check_same_problem(const Setup& setup, const comm::World& world);

/// These two are collective, and note in the record what they find. The first gives kernels for each device.
std::vector<kernels::Kernels> compile_kernels(const Plan& plan, const Devices& devices, const comm::World& world,
                                              Reporter& reporter, Record& record, const KernelCache& cache = {});
void describe_layout(const engine::Engine& engine, Record& record);

/// A line for the user.
std::string describe_devices(const engine::Engine& engine);

}  // namespace halocell::simulation
