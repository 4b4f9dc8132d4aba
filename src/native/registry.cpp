#include "native/registry.hpp"

#include <list>
#include <map>

#include "kernel/serialize.hpp"
#include "native/key.hpp"
#include "native/process.hpp"

namespace sinter::native {
namespace {

class Registry {
 public:
  using Kernels = std::list<std::pair<Key, std::shared_ptr<Kernel>>>;

  const Kernels& kernels() const { return recent_; }

  std::shared_ptr<Kernel> find(const Key& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    recent_.splice(recent_.begin(), recent_, found->second);
    return found->second->second;
  }

  void add(const Key& key, const std::shared_ptr<Kernel>& kernel) {
    Kernels added{{key, kernel}};
    places_.emplace(key, added.begin());
    recent_.splice(recent_.begin(), added);
    instructions_ += kernel->program().code.size();
  }

  // It looks at only a few kernels that are in use, so that it is quick even if all are.
  void move_excess_to(Kernels& dropped) {
    for (int in_use = 0; in_use < 8 && is_over_limit();) {
      const auto oldest = std::prev(recent_.end());
      if (oldest->second.use_count() > 1) {
        recent_.splice(recent_.begin(), recent_, oldest);
        ++in_use;
        continue;
      }
      instructions_ -= oldest->second->program().code.size();
      places_.erase(oldest->first);
      dropped.splice(dropped.end(), recent_, oldest);
    }
  }

 private:
  bool is_over_limit() const {
    return recent_.size() > kMaxKernels || instructions_ > kMaxKernelInstructions;
  }

  Kernels recent_;  // the latest first
  std::map<Key, Kernels::iterator> places_;
  size_t instructions_ = 0;
};

}  // namespace

std::shared_ptr<Kernel> Kernel::of(kernel::Program program) {
  Bytes bytes = kernel::serialize(program);
  const Key key = key_of(bytes);
  Registry& registry = the<Registry>();
  Registry::Kernels dropped;  // unmapped after the lock is released
  const Lock lock = lock_state();
  if (std::shared_ptr<Kernel> known = registry.find(key)) return known;
  auto kernel = std::make_shared<Kernel>(std::move(program), std::move(bytes));
  registry.add(key, kernel);
  registry.move_excess_to(dropped);
  return kernel;
}

std::vector<std::shared_ptr<Kernel>> known_kernels() {
  const Registry& registry = the<Registry>();
  std::vector<std::shared_ptr<Kernel>> kernels;
  const Lock lock = lock_state();
  for (const auto& [key, kernel] : registry.kernels()) kernels.push_back(kernel);
  return kernels;
}

}  // namespace sinter::native
