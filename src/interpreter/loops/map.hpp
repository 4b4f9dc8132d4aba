// Makes handlers from an operation on one lane. The compiler vectorizes them.
#pragma once

#include <utility>

#include "interpreter/loops/level.hpp"

namespace sinter::interpreter::SINTER_LEVEL {

/// An operand that does not vary, indexed as one that does.
template <class T>
struct Repeated {
  T value;
  T operator[](uint64_t) const { return value; }
};

template <class T, Form kForm, size_t kIndex>
auto source(const Command& command, const Frame& frame) {
  if constexpr ((kForm >> kIndex) % 2 == 1)
    return lanes_in<const T>(frame, command.in[kIndex]);
  else
    return Repeated<T>{value_in<T>(frame, command.in[kIndex])};
}

/// The handlers that apply `Op` to operands of the types `In`.
template <class Op, class... In>
class Map {
 public:
  /// The handler for `form`, if all operands vary, or none, or it is among `kMixed`; else null.
  template <Form... kMixed>
  static Handler handler(Form form) {
    return only<0, (1u << sizeof...(In)) - 1, kMixed...>(form);
  }

  template <Form... kForms>
  static Handler only(Form form) {
    Handler found = nullptr;
    ((found = form == kForms ? run<kForms> : found), ...);
    return found;
  }

 private:
  using Out = decltype(Op::apply(In{}...));

  template <Form kForm>
  [[gnu::flatten]] static const Command* run(const Command* command, Frame& frame) {
    apply<kForm>(*command, frame, std::index_sequence_for<In...>{});
    return command + 1;
  }

  template <Form kForm, size_t... kIndex>
  static void apply(const Command& command, Frame& frame, std::index_sequence<kIndex...>) {
    if constexpr (kForm == 0)
      frame.cells[command.out] = bits_of(Op::apply(value_in<In>(frame, command.in[kIndex])...));
    else
      each_lane(lanes_in<Out>(frame, command.out), padded_count<Out, In...>(frame),
                source<In, kForm, kIndex>(command, frame)...);
  }

  template <class... Source>
  static void each_lane(Out* out, uint64_t count, Source... in) {
    // Only the usual loops of one or two instructions gain enough to pay for the code.
    if constexpr (sizeof(Out) >= 4 && (std::is_same_v<In, Out> && ...)) {
      SINTER_INDEPENDENT
      SINTER_UNROLLED
      for (uint64_t i = 0; i < count; ++i) out[i] = Op::apply(in[i]...);
    } else {
      SINTER_INDEPENDENT
      for (uint64_t i = 0; i < count; ++i) out[i] = Op::apply(in[i]...);
    }
  }
};

}  // namespace sinter::interpreter::SINTER_LEVEL
