// The .mcl files of Mirek's Cellebration: a line for each setting, and runs of cells on the lines that start with #L.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

std::unique_ptr<Pattern> open_mcell(const std::filesystem::path& path);

}  // namespace halocell::io
