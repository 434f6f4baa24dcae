// Tells the text formats of patterns apart by their contents, since names are often wrong and first lines missing.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// Gzipped or not. Only where the contents fit no format does the extension choose whose message is given.
std::unique_ptr<Pattern> open_text_pattern(const std::filesystem::path& path);

/// In lower case, and past any ".gz".
std::string pattern_extension(const std::filesystem::path& path);

}  // namespace halocell::io
