// Accumulating across the lanes of a VectorLoop, in the order that Prim::Accumulate lays down.
#include "interpreter/loops/combine.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

using kernel::kAccumulators;

template <class T>
const Command* reset(const Command* command, Frame& frame) {
  T* totals = lanes_in<T>(frame, command->out);
  const T identity = value_in<T>(frame, command->in[1]);
  for (int k = 0; k < kAccumulators; ++k) totals[k] = identity;
  return command + 1;
}

// Every block but the last holds a multiple of kAccumulators lanes. Past its count the last one is
// read, as its register allows, but the identity stands in.
template <class Op, class T>
[[gnu::flatten]] const Command* accumulate(const Command* command, Frame& frame) {
  const T* terms = lanes_in<T>(frame, command->in[0]);
  const T identity = value_in<T>(frame, command->in[1]);
  T* kept = lanes_in<T>(frame, command->out);
  T totals[kAccumulators];
  SINTER_INDEPENDENT
  for (int k = 0; k < kAccumulators; ++k) totals[k] = kept[k];
  int64_t left = frame.count;
  for (; left >= kAccumulators; left -= kAccumulators, terms += kAccumulators)
    for (int k = 0; k < kAccumulators; ++k) totals[k] = Op::apply(totals[k], terms[k]);
  if (left > 0) {
    for (int k = 0; k < kAccumulators; ++k) {
      const T term = terms[k];
      totals[k] = Op::apply(totals[k], k < static_cast<int>(left) ? term : identity);
    }
  }
  SINTER_INDEPENDENT
  for (int k = 0; k < kAccumulators; ++k) kept[k] = totals[k];
  return command + 1;
}

template <class Op, int kCount, class T>
T folded(const T* totals) {
  if constexpr (kCount == 1) {
    return totals[0];
  } else {
    T halves[kCount / 2];
    SINTER_INDEPENDENT
#pragma GCC unroll 1  // unrolled first, it would not be vectorized
    for (int k = 0; k < kCount / 2; ++k) halves[k] = Op::apply(totals[k], totals[k + kCount / 2]);
    return folded<Op, kCount / 2>(halves);
  }
}

template <class Op, class T>
[[gnu::flatten]] const Command* fold(const Command* command, Frame& frame) {
  frame.cells[command->out] =
      bits_of(folded<Op, kAccumulators>(lanes_in<T>(frame, command->in[0])));
  return command + 1;
}

template <class Op, class T>
Handler handler_of(Reduce reduce) {
  if (reduce == Reduce::Reset) return reset<Bits<T>>;
  return reduce == Reduce::Accumulate ? accumulate<Op, T> : fold<Op, T>;
}

}  // namespace

Handler reduce_handler(Reduce reduce, Combine combine, Type type) {
  return with_combine(combine, type,
                      [=]<class Op, class T>(Op, T) { return handler_of<Op, T>(reduce); });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
