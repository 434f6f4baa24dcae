// Loads each binary once for as long as anything holds it, so that the next engine of a run finds its kernels there.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace halocell {

template <class Key, class Module>
class LoadedModules {
 public:
  template <class Load>
  std::shared_ptr<Module> find(const Key& key, const Load& load) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(modules_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Module>& known = modules_[key];
    std::shared_ptr<Module> module = known.lock();
    if (!module) known = module = load();
    return module;
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Module>> modules_;
};

}  // namespace halocell
