// Several float operations in one loop. A loop for one operation is bound by its stores, so a chain
// takes as many vectors as the CPU's registers hold through all of its links before it stores them.
#include "interpreter/loops/level.hpp"
#include "math/bitwise.hpp"
#include "math/pack.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// Half of the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kMostVectors = 16;
#else
constexpr int kMostVectors = 8;
#endif

template <Link kLink, class V>
SINTER_LANEWISE V combined(const V& t, const V& c) {
  using math::bits_of, math::from_bits;
  if constexpr (kLink == Link::Add) return t + c;
  if constexpr (kLink == Link::Subtract) return t - c;
  if constexpr (kLink == Link::SubtractFrom) return c - t;
  if constexpr (kLink == Link::Multiply) return t * c;
  if constexpr (kLink == Link::Divide) return t / c;
  if constexpr (kLink == Link::DivideInto) return c / t;
  if constexpr (kLink == Link::Min) return min(t, c);
  if constexpr (kLink == Link::MinAfter) return min(c, t);
  if constexpr (kLink == Link::Max) return max(t, c);
  if constexpr (kLink == Link::MaxAfter) return max(c, t);
  if constexpr (kLink == Link::MinOrNan) return select(math::is_nan(t), t, min(t, c));
  if constexpr (kLink == Link::MinOrNanAfter) return select(math::is_nan(c), c, min(c, t));
  if constexpr (kLink == Link::MaxOrNan) return select(math::is_nan(t), t, max(t, c));
  if constexpr (kLink == Link::MaxOrNanAfter) return select(math::is_nan(c), c, max(c, t));
  // These two are op::Least and op::Greatest.
  if constexpr (kLink == Link::Least) return from_bits(bits_of(min(t, c)) | bits_of(min(c, t)));
  if constexpr (kLink == Link::Greatest) {
    const auto x = bits_of(max(t, c)), y = bits_of(max(c, t));
    return from_bits((x | y) ^ math::sign_bit(from_bits(x ^ y)));
  }
}

template <class V>
SINTER_LANEWISE V rounded_to_bfloat16(const V& t) {
  if constexpr (sizeof(typename V::Element) == 4) return math::round_to_bfloat16(t);
  return t;
}

#define SINTER_EACH_VECTOR(...) \
  _Pragma("GCC unroll 16") for (int i = 0; i < kVectors; ++i) __VA_ARGS__
#define SINTER_UNARY_LINK(name, ...) \
  case link_code(Link::name, false): SINTER_EACH_VECTOR(t[i] = __VA_ARGS__); break
#define SINTER_BINARY_LINK(name)                                                        \
  case link_code(Link::name, true):                                                     \
    SINTER_EACH_VECTOR(t[i] = combined<Link::name>(t[i], V::load(lanes_at(cell) + i))); \
    break;                                                                              \
    SINTER_UNARY_LINK(name, combined<Link::name>(t[i], V(from_bits<T>(cell))))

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
        SINTER_BINARY_LINK(Add);
        SINTER_BINARY_LINK(Subtract);
        SINTER_BINARY_LINK(SubtractFrom);
        SINTER_BINARY_LINK(Multiply);
        SINTER_BINARY_LINK(Divide);
        SINTER_BINARY_LINK(DivideInto);
        SINTER_BINARY_LINK(Min);
        SINTER_BINARY_LINK(MinAfter);
        SINTER_BINARY_LINK(Max);
        SINTER_BINARY_LINK(MaxAfter);
        SINTER_BINARY_LINK(MinOrNan);
        SINTER_BINARY_LINK(MinOrNanAfter);
        SINTER_BINARY_LINK(MaxOrNan);
        SINTER_BINARY_LINK(MaxOrNanAfter);
        SINTER_BINARY_LINK(Least);
        SINTER_BINARY_LINK(Greatest);
        SINTER_UNARY_LINK(Square, t[i] * t[i]);
        SINTER_UNARY_LINK(Sqrt, sqrt(t[i]));
        SINTER_UNARY_LINK(Neg, -t[i]);
        SINTER_UNARY_LINK(Abs, abs(t[i]));
        SINTER_UNARY_LINK(RoundToBFloat16, rounded_to_bfloat16(t[i]));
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
