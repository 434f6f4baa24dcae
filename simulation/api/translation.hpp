// From the library's values to the driver's, and from the driver's errors to the library's.
#pragma once

#include <halocell/halocell.hpp>

#include "simulation/run.hpp"

namespace halocell::api {

/// These three throw InputError.
Setup setup_of(const Problem& problem);
halocell::Layout layout_of(const Layout& layout, const halocell::Problem& problem);
DeviceRequest devices_of(const Layout& layout);

template <class Work>
auto translating_errors(int ranks, const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    throw Error(error.what(), dynamic_cast<const InputError*>(&error) != nullptr,
                ranks == 1 || dynamic_cast<const SharedByAllRanks*>(&error) != nullptr);
  }
}

}  // namespace halocell::api
