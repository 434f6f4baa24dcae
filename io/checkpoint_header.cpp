#include "io/checkpoint_header.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {

void CheckpointHeader::check_goes_on(const RunIdentity& wanted, Index wanted_steps, const std::string& name) const {
  if (const std::vector<std::string> list = differences(run, wanted); !list.empty()) {
    throw InputError("{} is a checkpoint of another problem: {}", name, fmt::join(list, "; "));
  }
  if (steps_done() > wanted_steps) {
    throw InputError("{} is already {} from the start, past --steps {}", name, counted(steps_done(), "step"),
                     wanted_steps);
  }
}

}  // namespace halocell
