// Several float operations in one loop. A loop for one operation is bound by its stores, so a chain
// takes as many vectors as the CPU's registers hold through all of its links before it stores them.
#include "interpreter/loops/links.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// Half of the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kMostVectors = 16;
#else
constexpr int kMostVectors = 8;
#endif

#define SINTER_EACH_VECTOR(...) \
  _Pragma("GCC unroll 16") for (int i = 0; i < kVectors; ++i) __VA_ARGS__
#define SINTER_LINK_BY(name, varies, operand)                       \
  case link_code(Link::name, varies):                               \
    SINTER_EACH_VECTOR(t[i] = combined<Link::name>(t[i], operand)); \
    break;
#define SINTER_UNARY_LINK(name) SINTER_LINK_BY(name, false, t[i])
#define SINTER_BINARY_LINK(name)                          \
  SINTER_LINK_BY(name, true, V::load(lanes_at(cell) + i)) \
  SINTER_LINK_BY(name, false, V(from_bits<T>(cell)))

// Takes groups of kVectors from the byte `offset` on, while they fit before `end`.
template <class T, int kVectors>
SINTER_LANEWISE void run_groups(const Command* command, const uint64_t* cells, uint64_t& offset,
                                uint64_t end) {
  using V = math::Pack<T, kVectorBytes / sizeof(T)>;
  using Bytes = char[kVectorBytes];
  const auto lanes_at = [&](uint64_t address) {
    return reinterpret_cast<Bytes*>(address + offset);
  };
  const Command* last = command + command->detail;
  for (; offset + kVectors * kVectorBytes <= end; offset += kVectors * kVectorBytes) {
    V t[kVectors];
    const Bytes* first = lanes_at(cells[command->in[0]]);
    SINTER_EACH_VECTOR(t[i] = V::load(first + i));
    for (const Command* link = command; link++ != last;) {
      const uint64_t cell = cells[link->in[0]];
      switch (link->detail) {
        SINTER_BINARY_LINKS(SINTER_BINARY_LINK)
        SINTER_UNARY_LINKS(SINTER_UNARY_LINK)
        default: __builtin_unreachable();
      }
    }
    Bytes* out = lanes_at(cells[command->out]);
    SINTER_EACH_VECTOR(t[i].store(out + i));
  }
}

template <class T>
[[gnu::flatten]] const Command* chain(const Command* command, Frame& frame) {
  const uint64_t end = padded_count<T>(frame) * sizeof(T);
  uint64_t offset = 0;
  run_groups<T, kMostVectors>(command, frame.cells, offset, end);
  if constexpr (kMostVectors > 8) run_groups<T, 8>(command, frame.cells, offset, end);
  run_groups<T, 4>(command, frame.cells, offset, end);
  run_groups<T, 1>(command, frame.cells, offset, end);
  return command + 1 + command->detail;
}

}  // namespace

Handler chain_handler(Type type) {
  return with_float(type, []<class T>(T) { return chain<T>; });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
