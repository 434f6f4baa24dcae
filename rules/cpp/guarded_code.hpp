// Rewrites a rule's C++ so that its commonest mistakes cannot give a wrong result in silence, whatever the compiler.
#pragma once

#include <string>
#include <string_view>

namespace halocell::rules {

/// In the result, whose lines keep their numbers:
/// - a local with no initialiser starts at 0;
/// - a variable that all cells would share is const, so that the compiler refuses to change it;
/// - an index passes through the template's Bounds, which checks it if it goes into an array;
/// - a divisor passes through its Divisor, which checks it if it is a whole number.
std::string guarded_code(std::string_view code);

}  // namespace halocell::rules
