#include <algorithm>
#include <sinter/ints.hpp>

namespace sinter {

IntList& IntList::operator=(const IntList& other) {
  if (this == &other) return *this;
  size_ = 0;
  for (const int64_t n : other) push_back(n);
  return *this;
}

IntList IntList::filled(size_t count, int64_t value) {
  IntList list;
  while (list.size() < count) list.push_back(value);
  return list;
}

void IntList::insert(size_t position, int64_t n) {
  push_back(n);
  std::rotate(begin() + position, end() - 1, end());
}

void IntList::grow() {
  auto* larger = new int64_t[2 * capacity_];
  std::copy(begin(), end(), larger);
  if (items_ != inline_) delete[] items_;
  items_ = larger;
  capacity_ *= 2;
}

}  // namespace sinter
