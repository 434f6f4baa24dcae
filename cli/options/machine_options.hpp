// The options that name a machine profile and change it.
#pragma once

#include "cli/settings.hpp"
#include "model/machine.hpp"

namespace halocell::cli {

OptionGroup machine_options();
std::optional<model::Machine> read_machine(const Settings& settings);
/// Throws InputError without --machine, or if --backend names another kind of device.
model::Machine require_machine(const Settings& settings);

std::optional<double> read_ports(const Settings& settings);

}  // namespace halocell::cli
