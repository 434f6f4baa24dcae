// Names the kind of a file, by its first bytes or its extension, for messages about one that is in the wrong place.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace halocell {

inline constexpr std::string_view kHdf5Magic = "\x89HDF";

/// Enough of them to tell its kind. Empty unless it is an ordinary file that can be read.
std::string first_bytes(const std::filesystem::path& path);

/// Throws InputError, which says what the file is instead, unless `bytes` start text in UTF-8 or ASCII.
void check_is_text(std::string_view bytes, const std::string& name);

/// "an SVG drawing", if the name's extension is a well-known one.
std::optional<std::string_view> kind_by_name(const std::filesystem::path& path);
/// Throws InputError if an output's name promises another kind of file than one with `extension`.
void check_extension(const std::filesystem::path& path, std::string_view extension);

}  // namespace halocell
