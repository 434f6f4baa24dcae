// Compiles kernels for the CPU with the machine's C++ compiler, and loads them.
#pragma once

#include "base/descriptor.hpp"
#include "base/shared_library.hpp"
#include "device/jit/cache.hpp"

namespace halocell {

/// $HALOCELL_CXX, or else the first of c++, g++ and clang++ on the PATH.
std::optional<std::filesystem::path> find_compiler();

/// That one, which makes shared libraries. If there is none, compiling throws an InputError that says what to do.
Compiler host_compiler();

/// A shared library loaded from memory, which works where the cache's disk may not hold programs.
class HostModule {
 public:
  explicit HostModule(const std::string& binary);

  template <class Function>
  Function* function(const char* name) const {
    auto* found = loaded_->library.find<Function>(name);
    if (found == nullptr) throw Failure("a compiled kernel lacks {}", name);
    return found;
  }

 private:
  struct Loaded {
    explicit Loaded(const std::string& binary);

    Descriptor memory;  // The loader knows a library by its path, so the number must not be reused meanwhile.
    SharedLibrary library;
  };

  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace halocell
