// The CUDA driver, looked up at run time: one binary starts with no driver, or with one that lacks a feature.
#pragma once

#include <cuda.h>

#include <memory>
#include <type_traits>

#include "base/stall_guard.hpp"

namespace halocell::cuda {

/// The driver's words for a result.
const char* text_of(CUresult result);
/// Throws Failure with those words, unless `result` is success.
void check(CUresult result, const char* function);

void* find_function(const char* name);

/// The driver's function of that name. Any of them may wait for a GPU that has stalled.
template <class Function>
class DriverFunction;

template <class... Parameters>
class DriverFunction<CUresult(Parameters...)> {
 public:
  /// Throws Failure if the driver or the function is missing.
  explicit DriverFunction(const char* name)
      : function_(reinterpret_cast<CUresult (*)(Parameters...)>(find_function(name))) {}

  CUresult operator()(Parameters... arguments) const {
    const Blocking blocking("its GPU");
    return function_(arguments...);
  }

 private:
  CUresult (*function_)(Parameters...);
};

/// Owns a stream, an event, a module and so on.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// `destroy` is the driver's function for that kind of handle. Nothing can be done about its failure.
template <class Handle>
Owned<Handle> own(Handle handle, DriverFunction<CUresult(Handle)> destroy) {
  return Owned<Handle>(handle, destroy);
}

}  // namespace halocell::cuda

// cuda.h renames functions to their current versions by macro, so a name is expanded before it is spelled out.
#define HALOCELL_SPELL(name) #name

/// A driver function, looked up once for each place that uses it.
#define HALOCELL_CU(name)                                                                          \
  ([] {                                                                                            \
    static const halocell::cuda::DriverFunction<decltype(name)> entry_point(HALOCELL_SPELL(name)); \
    return entry_point;                                                                            \
  }())

/// Calls a driver function, and throws if it fails.
#define HALOCELL_CU_CALL(name, ...) halocell::cuda::check(HALOCELL_CU(name)(__VA_ARGS__), #name)
