// The survey task on a host.
#pragma once

#include <span>

#include "device/host/host_device.hpp"
#include "kernels/utility/templates/survey_task.hpp"

namespace halocell::kernels {

void survey_on_host(HostStream& stream, std::span<const kernel::SurveyTask> tasks);

}  // namespace halocell::kernels
