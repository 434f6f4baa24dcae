// Puts text into markup so that it stays text.
#pragma once

#include <string>
#include <string_view>

namespace halocell::model {

std::string escaped(std::string_view text);

/// A whole page that needs no other file. `body` is markup.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace halocell::model
