// The text formats of patterns other than RLE and macrocell, and telling them all apart.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

/// Gzipped or not. Only where the contents fit no format does the extension choose whose message is given.
std::unique_ptr<Pattern> open_text_pattern(const std::filesystem::path& path);

/// In lower case, and past any ".gz".
std::string pattern_extension(const std::filesystem::path& path);

/// Life 1.05 or 1.06, whichever the first line names. The file's coordinates are Golly's.
std::unique_ptr<Pattern> open_life(const std::filesystem::path& path);

std::unique_ptr<Pattern> open_mcell(const std::filesystem::path& path);

/// What people draw a live cell with.
inline constexpr std::string_view kLiveMarks = "Oo*Xx";

std::unique_ptr<Pattern> open_plaintext(const std::filesystem::path& path);

/// Plaintext with counts, as in "3.2O".
std::unique_ptr<Pattern> open_dblife(const std::filesystem::path& path);
/// Like "5k10h@!".
bool is_dblife_commands(std::string_view line);

}  // namespace halocell::io
