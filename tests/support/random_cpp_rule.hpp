// Makes up finite rules in C++, with the same text for a seed on every machine.
#pragma once

#include <string>

namespace halocell::test {

struct RandomCppRule {
  std::string text;
  int dimensions = 2;
};

/// It has a start of its own and a parameter p from 0 to 1, stays within its ranges, and fits a torus whose sides are
/// multiples of 4.
RandomCppRule random_cpp_rule(unsigned seed);

}  // namespace halocell::test
