// The fields template: each task of a C++ rule, as a function of one item. GPUs and CPUs differ only in their entry
// points.
#pragma once

#include "kernels/fields/templates/field_draw.hpp"
#include "kernels/fields/templates/field_phases.hpp"
#include "kernels/fields/templates/field_start.hpp"
#include "kernels/fields/templates/field_sums.hpp"
#include "kernels/fields/templates/field_values.hpp"
