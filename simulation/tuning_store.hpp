// The shapes that `tune` has found, kept beside the user's compiled kernels.
#pragma once

#include <filesystem>

#include "plan/tuned_shapes.hpp"
#include "simulation/reporter.hpp"

namespace halocell {

inline constexpr int kTuningFormatVersion = 1;

/// An entry that cannot be read gets a warning, and is passed over.
TunedShapes remembered_shapes(Reporter& reporter);

/// Throws InputError if nothing can be kept there.
std::filesystem::path tuning_folder();

/// Gives the file that now holds it. Throws InputError.
std::filesystem::path remember_shape(const std::string& tuning_class, const KernelShape& shape);

}  // namespace halocell
