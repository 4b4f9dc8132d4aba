#include "support/memory_meter.hpp"

#include <algorithm>
#include <cstdlib>
#include <sinter/engine.hpp>

#include "runtime/allocator.hpp"

namespace sinter::test {
namespace {

MemoryMeter* memory_meter = nullptr;

void raise(MemoryMeter::Level& level, int64_t amount) {
  level.peak = std::max(level.peak, level.now += amount);
}

}  // namespace

MemoryMeter::MemoryMeter(size_t pool_limit) {
  set_pool_limit(pool_limit);
  empty_pool();
  memory_meter = this;
  runtime::block_observer = observe;
}

MemoryMeter::~MemoryMeter() {
  runtime::block_observer = nullptr;
  set_pool_limit(runtime::kDefaultPoolLimit);
}

void MemoryMeter::observe(ptrdiff_t bytes) {
  raise(memory_meter->bytes_, bytes);
  raise(memory_meter->blocks_[std::abs(bytes)], bytes > 0 ? 1 : -1);
  memory_meter->total_bytes_ += std::max<int64_t>(bytes, 0);
}

}  // namespace sinter::test
