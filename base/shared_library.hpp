// A library loaded at run time, so that the program still starts on a machine that lacks it.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <string>

#include "base/error.hpp"

namespace halocell {

class SharedLibrary {
 public:
  /// Throws Failure with the loader's reason.
  explicit SharedLibrary(const std::string& name, int flags = 0)
      : handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | flags), ::dlclose) {
    if (!handle_) throw Failure("{}", ::dlerror());
  }

  /// Null if the library lacks the function.
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(handle_.get(), name));
  }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace halocell
