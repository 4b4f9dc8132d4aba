// The commands of a tight loop: a recurrence over so few lanes that each value is one vector.
//
// Calling a handler would take far longer than such a step's arithmetic. So one handler runs the
// whole Loop, and switches over the *actions* that follow its command. It keeps each value in a
// *slot* of its own, and the latest one, t, in a register too.
//
// The handler's command has the Loop's begin, end and increment in `in`, and then whether it is in
// a VectorLoop. The next `detail` commands are the actions. After those comes the Loop's ordinary
// body, for blocks that have too many lanes; it ends `out` commands after the handler's.
#pragma once

#include "interpreter/loops.hpp"

namespace sinter::interpreter {

inline constexpr int kMaxSlots = 128;

/// Each Link is an action too. `out` is always a slot.
enum class Action : uint8_t {
  // Like the Links, these make a new t, which they also put in `out`. Their operands are the slots
  // `in[1]` and `in[2]`.
  AddProduct = static_cast<uint8_t>(Link::RoundToBFloat16) + 1,
  SubtractProduct,
  SubtractFromProduct,
  Copy,

  // These move the lanes at the address in the cell `in[0]`, with the strides in `in[1]` from lane
  // to lane and in `in[2]` from step to step. A load also sets t.
  Load,
  Store,
  LoadSingle,  ///< from F32 elements, whatever the loop's type
  StoreSingle,

  // These move the value of the cell `in[0]`, which varies if `in[1]` is set.
  Import,
  Export,

  Repeat,  ///< goes `in[0]` actions back, unless the last step is done
  Finish,
};

/// The `detail` of an action's command. With `takes`, t is first set from the slot `in[0]`.
template <class LinkOrAction>
[[gnu::always_inline]] constexpr uint32_t action_code(LinkOrAction action, bool takes = false) {
  return 2 * static_cast<uint32_t>(action) + takes;
}

}  // namespace sinter::interpreter
