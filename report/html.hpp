// The page that a report stands in.
#pragma once

#include <string>
#include <string_view>

#include "base/markup.hpp"

namespace halocell::model {

/// A whole page that needs no other file. `body` is markup.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace halocell::model
