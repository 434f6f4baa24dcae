// Turns MPI's return codes into exceptions.
#pragma once

#include <mpi.h>

#include <array>

#include "base/error.hpp"

namespace halocell {

inline void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Failure("MPI failed: {}", text.data());
}

}  // namespace halocell
