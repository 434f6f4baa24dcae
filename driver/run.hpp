// Runs a problem from its start to its outputs: the library's front door.
#pragma once

#include "driver/devices.hpp"
#include "driver/outputs.hpp"
#include "driver/setup.hpp"

namespace halocell {

struct RunOptions {
  DeviceRequest devices;
  /// Its count of blocks is set from the devices.
  Layout layout;
  EngineOptions engine;
  OutputRequest outputs;
  /// The record's total_seconds count from here.
  Stopwatch started;
};

/// Collective; every rank gets the record. Whatever is wrong with the request is found before the first
/// generation, and thrown on every rank as an InputError.
Record run(const Setup& setup, const RunOptions& options, const World& world, Reporter& reporter);

}  // namespace halocell
