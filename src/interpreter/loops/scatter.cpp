// Combining values into memory, in the order of the lanes.
#include "interpreter/loops/combine.hpp"
#include "interpreter/loops/rows.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

struct Replace {
  template <class T>
  static T apply(T, T value) {
    return value;
  }
};

// A Bool in memory may be any byte.
template <class Op>
struct OnStoredBool {
  static Bool apply(Bool element, Bool value) { return Op::apply(Bool{element != 0}, value); }
};

template <class Op, class T>
[[gnu::flatten]] const Command* scatter(const Command* command, Frame& frame) {
  T* to = lanes_in<T>(frame, command->in[0]);
  const auto update = [](T& element, T value) { element = Op::apply(element, value); };
  if (command->out) {
    const T* values = lanes_in<T>(frame, command->in[2]);
    const int64_t* offsets = lanes_in<int64_t>(frame, command->in[3]);
    const Rows rows = Rows::of(*command, frame).joined();
    rows.for_each([&](int64_t first, int64_t place) {
      for (int64_t i = first; i < first + rows.lanes; ++i, place += rows.stride)
        update(to[place + offsets[i]], values[i]);
    });
  } else {
    update(*to, value_in<T>(frame, command->in[2]));
  }
  return command + 1;
}

}  // namespace

Handler scatter_handler(Combine combine, Type type) {
  if (combine == Combine::Replace)
    return with_type(type, []<class T>(T) { return scatter<Replace, Bits<T>>; });
  if (type == Type::Bool)
    return combine == Combine::Min ? scatter<OnStoredBool<op::And>, Bool>
                                   : scatter<OnStoredBool<op::Or>, Bool>;
  return with_combine(combine, type, []<class Op, class T>(Op, T) { return scatter<Op, T>; });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
