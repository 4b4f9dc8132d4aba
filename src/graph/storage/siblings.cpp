#include "graph/storage/siblings.hpp"

namespace sinter::graph {

void Siblings::add(Storage& result, bool is_state) {
  const Locked guard(lock_);
  results_.push_back({&result, is_state});
  result.siblings = Ref(this);
}

void Siblings::forget(const Storage& result) {
  const Locked guard(lock_);
  std::erase_if(results_, [&](const Result& own) { return own.storage == &result; });
}

void destroy(Siblings* siblings) { delete siblings; }

}  // namespace sinter::graph
