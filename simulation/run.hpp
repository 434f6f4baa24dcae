// Runs a problem from its start to its outputs.
#pragma once

#include "model/machine.hpp"
#include "simulation/devices.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell {

struct RunOptions {
  DeviceRequest devices;
  /// Its count of blocks is set from the devices.
  Layout layout;
  EngineOptions engine;
  OutputRequest outputs;
  /// With a profile, the model chooses what the layout leaves open, and the record holds its forecast.
  std::optional<model::Machine> machine;
  /// For a layout that has no shape. The first rank's count, and win over the profile's.
  TunedShapes tuned_shapes;
  /// False if the process has run something before.
  bool starts_process = true;
  /// The record's total_seconds count from here.
  Stopwatch started;
};

/// Collective; every rank gets the record. Whatever is wrong with the request is found before the first
/// generation, and thrown on every rank as an InputError. A run that stops early with a checkpoint says so in the
/// record's stopped_by, and writes neither its outputs nor the record.
Record run(const Setup& setup_as_given, const RunOptions& options, const World& world, Reporter& reporter);

}  // namespace halocell
