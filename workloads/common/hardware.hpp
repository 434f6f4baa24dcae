// The devices that a workload runs on, and what the model needs to know of them.
#pragma once

#include <halocell/run_spec.hpp>

#include "comm/connection.hpp"
#include "model/machine.hpp"

namespace halocell::workloads {

/// Every call is collective.
struct Hardware {
  /// Opens the devices that the layout asks for, and connects them.
  Hardware(const api::Layout& layout, const comm::World& ranks, Reporter& reporter);

  const DeviceDescription& description() const { return devices.front()->description(); }
  /// A profile of these devices in which nothing is measured.
  model::Machine assumed_machine() const;
  /// Throws on all ranks unless each device has room for so many bytes, and the first rank's host for `root_bytes`
  /// more. `what` is the plural that needs them.
  void check_room(const std::string& what, double device_bytes, double root_bytes = 0) const;

  comm::World world;
  Devices devices;
  comm::Connection connection;
  Placement placement;
};

/// Throws InputError for the back end `reference`, which only automata have.
void check_backend(api::Backend backend);

}  // namespace halocell::workloads
