// The options that pick devices and transports, for every command that uses them.
#pragma once

#include "cli/settings.hpp"
#include "comm/exchange.hpp"
#include "simulation/devices.hpp"

namespace halocell::cli {

OptionGroup device_options();

Option backend_option();
Option stall_option();

std::optional<DeviceKind> read_backend(const Settings& settings);
/// Ordinals; an empty list for all.
std::optional<std::vector<int>> read_gpus(const Settings& settings);
DeviceRequest read_device_request(const Settings& settings);
TransportChoice read_transport(const Settings& settings);
double read_stall_seconds(const Settings& settings);

}  // namespace halocell::cli
