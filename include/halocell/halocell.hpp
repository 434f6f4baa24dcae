// All of halocell as a library, with the CMake target halocell::halocell. It needs only C++20 and MPI.
#pragma once

#include <halocell/arrays.hpp>
#include <halocell/checkpoint.hpp>
#include <halocell/divide.hpp>
#include <halocell/elements.hpp>
#include <halocell/jobs.hpp>
#include <halocell/measure.hpp>
#include <halocell/model.hpp>
#include <halocell/simulation.hpp>
#include <halocell/vlasov.hpp>
