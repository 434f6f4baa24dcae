// The page that a report stands in.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace halocell::report {

/// A whole page that needs no other file. `body` is markup.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace halocell::report
