// Estimates from published figures, for machines and networks that nobody has calibrated. docs/model.md cites them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/machine.hpp"

namespace halocell::model {

std::vector<std::string_view> machine_preset_names();
std::optional<Machine> machine_preset(std::string_view name);

std::vector<std::string_view> network_preset_names();
/// Replaces the links between nodes. Throws InputError for an unknown name.
void use_network_preset(Machine& machine, std::string_view name);

/// Gives an estimate to every route that has no link, so that any job can be estimated.
void add_estimated_links(Machine& machine);

}  // namespace halocell::model
