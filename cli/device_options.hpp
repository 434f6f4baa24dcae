// The options that pick devices and transports, for every command that uses them.
#pragma once

#include "cli/settings.hpp"
#include "comm/exchange.hpp"
#include "driver/devices.hpp"

namespace halocell::cli {

OptionGroup device_options();

DeviceRequest read_device_request(const Settings& settings);
TransportChoice read_transport(const Settings& settings);
double read_stall_seconds(const Settings& settings);

}  // namespace halocell::cli
