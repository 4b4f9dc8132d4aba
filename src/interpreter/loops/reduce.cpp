// Accumulating across the lanes of a VectorLoop, in the order that Prim::Accumulate lays down, and
// down the rows of a folded Loop. The vectors are explicit, since the compiler would leave the
// totals in memory.
#include "interpreter/loops/combine.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

using kernel::kAccumulators;

template <class T, int kLanes>
struct Vector {
  using Lanes [[gnu::vector_size(kLanes * sizeof(T))]] = T;
  using Words [[gnu::vector_size(kLanes * sizeof(T))]] = Bits<T>;

  static Lanes load(const void* from) {
    Lanes lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return lanes;
  }
  static void store(Lanes lanes, T* to) { __builtin_memcpy(to, &lanes, sizeof lanes); }
  static Words words(Lanes lanes) { return __builtin_bit_cast(Words, lanes); }

  /// As Op does to each lane.
  template <class Op>
  static Lanes combined(Lanes a, Lanes b) {
    if constexpr (std::is_same_v<Op, op::Add>) return a + b;
    if constexpr (std::is_same_v<Op, op::Mul>) return a * b;
    if constexpr (std::is_same_v<Op, op::Min>) return a < b ? a : b;
    if constexpr (std::is_same_v<Op, op::Max>) return a > b ? a : b;
    if constexpr (std::is_same_v<Op, op::Least>)
      return __builtin_bit_cast(Lanes, words(a < b ? a : b) | words(b < a ? b : a));
    if constexpr (std::is_same_v<Op, op::Greatest>) {
      const Words x = words(a > b ? a : b), y = words(b > a ? b : a);
      return __builtin_bit_cast(Lanes, (x | y) ^ ((x ^ y) & op::kSignBit<T>));
    }
  }
};

template <class T>
constexpr int kLanesOfAPart =
    kVectorBytes / sizeof(T) < kAccumulators ? kVectorBytes / sizeof(T) : kAccumulators;

// As many elements of all ones as there are accumulators, and then as many zeros.
template <class Word>
struct Edge {
  Word words[2 * kAccumulators] = {};
  constexpr Edge() {
    for (int k = 0; k < kAccumulators; ++k) words[k] = static_cast<Word>(~Word{0});
  }
};
template <class Word>
constexpr Edge<Word> kEdge;

#define SINTER_EACH_PART(...) \
  _Pragma("GCC unroll 16") for (int k = 0; k < kAccumulators; k += kLanes) __VA_ARGS__

template <class T>
void set_all(T* totals, Bits<T> identity) {
  constexpr int kLanes = kLanesOfAPart<T>;
  using V = Vector<T, kLanes>;
  const auto copies = __builtin_bit_cast(typename V::Lanes, typename V::Words{} + identity);
  SINTER_EACH_PART(V::store(copies, totals + k));
}

template <class T>
const Command* reset(const Command* command, Frame& frame) {
  set_all(lanes_in<T>(frame, command->out), value_in<T>(frame, command->in[1]));
  return command + 1;
}

// Past their count the terms are read, as their register allows, but the identity stands in.
template <class Op, class T>
[[gnu::noinline, gnu::flatten]] void take_in(const T* from, const T* terms, int64_t left,
                                             Bits<T> identity, T* to) {
  constexpr int kLanes = kLanesOfAPart<T>;
  using V = Vector<T, kLanes>;
  typename V::Lanes totals[kAccumulators / kLanes];
  const auto add = [&](int k, typename V::Lanes term) {
    totals[k / kLanes] = V::template combined<Op>(totals[k / kLanes], term);
  };
  SINTER_EACH_PART(totals[k / kLanes] = V::load(from + k));
  for (; left >= kAccumulators; left -= kAccumulators, terms += kAccumulators)
    SINTER_EACH_PART(add(k, V::load(terms + k)));
  if (left > 0) {
    const Bits<T>* edge = kEdge<Bits<T>>.words + kAccumulators - left;
    SINTER_EACH_PART({
      const auto counts = V::words(V::load(edge + k)), term = V::words(V::load(terms + k));
      add(k, __builtin_bit_cast(typename V::Lanes, (term & counts) | (identity & ~counts)));
    });
  }
  SINTER_EACH_PART(V::store(totals[k / kLanes], to + k));
}

// Every block but the last holds a multiple of kAccumulators lanes.
template <class Op, class T>
const Command* accumulate(const Command* command, Frame& frame) {
  T* totals = lanes_in<T>(frame, command->out);
  take_in<Op>(totals, lanes_in<T>(frame, command->in[0]), frame.count,
              value_in<Bits<T>>(frame, command->in[1]), totals);
  return command + 1;
}

template <class Op, int kCount, class T>
T folded(const T* totals) {
  if constexpr (kCount == 2) {
    return Op::apply(totals[0], totals[1]);
  } else {
    constexpr int kHalf = kCount / 2, kLanes = kHalf < kLanesOfAPart<T> ? kHalf : kLanesOfAPart<T>;
    using V = Vector<T, kLanes>;
    T halves[kHalf];
#pragma GCC unroll 8
    for (int k = 0; k < kHalf; k += kLanes)
      V::store(V::template combined<Op>(V::load(totals + k), V::load(totals + k + kHalf)),
               halves + k);
    return folded<Op, kHalf>(halves);
  }
}

template <class Op, class T>
[[gnu::noinline, gnu::flatten]] T total_of(const T* totals) {
  return folded<Op, kAccumulators>(totals);
}

template <class Op, class T>
const Command* fold(const Command* command, Frame& frame) {
  frame.cells[command->out] = bits_of(total_of<Op>(lanes_in<T>(frame, command->in[0])));
  return command + 1;
}

template <class Op, class T>
const Command* each_row(const Command* command, Frame& frame) {
  const T* terms = lanes_in<T>(frame, command->in[0]);
  T* out = lanes_in<T>(frame, command->out);
  const auto identity = value_in<Bits<T>>(frame, command->in[1]);
  alignas(kVectorBytes) T start[kAccumulators], totals[kAccumulators];
  set_all(start, identity);
  for (int64_t row = 0, rows = frame.rows, lanes = frame.lanes; row < rows; ++row) {
    take_in<Op>(start, terms + row * lanes, lanes, identity, totals);
    out[row] = total_of<Op>(totals);
  }
  return command + 1;
}

// A row's last vector runs over into the next row, so the vectors go from the last to the first.
template <class Op, class T>
void run_down_rows(T* state, const T* terms, T* out, int64_t lanes, int64_t count) {
  constexpr int kLanes = kVectorBytes / sizeof(T);
  using V = Vector<T, kLanes>;
  for (int64_t first = (lanes - 1) / kLanes * kLanes; first >= 0; first -= kLanes) {
    auto totals = V::load(state + first);
    for (int64_t at = first; at < count; at += lanes) {
      totals = V::template combined<Op>(totals, V::load(terms + at));
      V::store(totals, out + at);
    }
    V::store(totals, state + first);
  }
}

template <class Op, class T>
[[gnu::flatten]] const Command* running(const Command* command, Frame& frame) {
  const T* terms = lanes_in<T>(frame, command->in[0]);
  T* out = lanes_in<T>(frame, command->out);
  const int64_t count = frame.count;
  if (command->in[2]) {
    run_down_rows<Op>(lanes_in<T>(frame, command->in[1]), terms, out, frame.lanes, count);
    return command + 1;
  }
  T total = value_in<T>(frame, command->in[1]);
  for (int64_t i = 0; i < count; ++i) out[i] = total = Op::apply(total, terms[i]);
  frame.cells[command->in[1]] = bits_of(total);
  return command + 1;
}

template <class Op, class T>
Handler handler_of(Reduce reduce) {
  if (reduce == Reduce::Reset) return reset<Bits<T>>;
  if (reduce == Reduce::Running) return running<Op, T>;
  if (reduce == Reduce::EachRow) return each_row<Op, T>;
  return reduce == Reduce::Accumulate ? accumulate<Op, T> : fold<Op, T>;
}

}  // namespace

Handler reduce_handler(Reduce reduce, Combine combine, Type type) {
  return with_combine(combine, type,
                      [=]<class Op, class T>(Op, T) { return handler_of<Op, T>(reduce); });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
