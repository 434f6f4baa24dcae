// A command line as flags, and a table of options as help.
#pragma once

#include <halocell/options.hpp>

namespace halocell::cli {

using Arguments = std::vector<std::string>;

inline api::Error bad_input(const std::string& message) { return {message, true, true}; }

/// `advice` goes into the message for a flag that it cannot take.
api::Flags parse_flags(const api::Options& options, const Arguments& arguments, std::string_view advice = "");

std::string format_help(const api::Options& options);

}  // namespace halocell::cli
