// Measures a link by exchanging bare messages between two devices, as a run's blocks would.
#pragma once

#include "comm/exchange.hpp"
#include "model/core/link.hpp"

namespace halocell::measure {

/// Collective. The world has two devices in all: two ranks with one each, or one rank with both.
model::Link measure_link(const Devices& devices, const comm::World& world, const TransportChoice& transport);

/// The same, but it only connects and sends one small message.
void exchange_once(const Devices& devices, const comm::World& world, const TransportChoice& transport);

}  // namespace halocell::measure
