// What calibration times beside stepping: links, overheads and one rule.
#pragma once

#include "comm/exchange.hpp"
#include "device/device.hpp"
#include "model/core/link.hpp"
#include "model/machine.hpp"

namespace halocell::measure {

/// Collective. The world has two devices in all: two ranks with one each, or one rank with both.
model::Link measure_link(const Devices& devices, const comm::World& world, const TransportChoice& transport);

/// The same, but it only connects and sends one small message.
void exchange_once(const Devices& devices, const comm::World& world, const TransportChoice& transport);

/// In this process alone, on one whole device of the machine. Files go to a temporary folder.
void measure_overheads(Device& device, model::Machine& machine);

/// In this process alone, and in a few seconds. Throws InputError on other hardware than the profile's.
void probe_rule(const RulePointer& rule, model::Machine& machine);

}  // namespace halocell::measure
