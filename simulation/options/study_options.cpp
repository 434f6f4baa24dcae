// The options that bring data into a problem: layers, tables and schedules.
#include "simulation/options/run_options.hpp"

namespace halocell::api {

std::vector<Option> study_options(Problem& /*problem*/) { return {}; }

}  // namespace halocell::api
