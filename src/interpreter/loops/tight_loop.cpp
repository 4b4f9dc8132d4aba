// The handler that carries out the actions of actions.hpp.
#include "interpreter/actions.hpp"
#include "interpreter/loops/links.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

// The lanes of a block that one vector holds.
template <class T>
class Window {
 public:
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  using Vector = math::Pack<T, kLanes>;

  Window(int64_t first, int64_t end)
      : first_(first), count_(end - first < kLanes ? end - first : kLanes) {}

  // Unused lanes get zeros or copies, since what was left there could be subnormal, and slow.
  template <class Element>
  Vector load(const Element* from, int64_t stride) const {
    if (stride == 0) return Vector(static_cast<T>(*from));
    from += first_ * stride;
    if (stride == 1 && count_ == kLanes)
      return math::convert<T>(math::Pack<Element, kLanes>::load(from));
    T lanes[kLanes] = {};
    for (int64_t i = 0; i < count_; ++i) lanes[i] = static_cast<T>(from[i * stride]);
    return Vector::load(lanes);
  }

  template <class Element>
  void store(const T* lanes, Element* to, int64_t stride) const {
    to += first_ * stride;
    if (stride == 0)
      *to = static_cast<Element>(lanes[0]);
    else if (stride == 1 && count_ == kLanes)
      math::convert<Element>(Vector::load(lanes)).store(to);
    else
      for (int64_t i = 0; i < count_; ++i) to[i * stride] = static_cast<Element>(lanes[i]);
  }

 private:
  int64_t first_, count_;
};

#define SINTER_ARITHMETIC(name, ...)                          \
  case action_code(name, true): t = slot(0); [[fallthrough]]; \
  case action_code(name):                                     \
    t = __VA_ARGS__;                                          \
    t.store(slots[action->out]);                              \
    break;
#define SINTER_LINK(name) SINTER_ARITHMETIC(Link::name, combined<Link::name>(t, slot(1)))

template <class T>
[[gnu::flatten]] void run_actions(const Command* loop, Frame& frame, const Window<T> window) {
  using Vector = typename Window<T>::Vector;
  alignas(kVectorBytes) T slots[kMaxSlots][Window<T>::kLanes];
  const auto number = [cells = frame.cells](Cell cell) {
    return static_cast<int64_t>(cells[cell]);
  };
  const int64_t steps = number(loop->in[1]) - number(loop->in[0]), increment = number(loop->in[2]);
  int64_t step = 0;
  const Command* action = loop;
  Vector t(T{0});

  const auto slot = [&](int operand) { return Vector::load(slots[action->in[operand]]); };
  const auto memory = [&]<class Element>(Element) {
    return reinterpret_cast<Element*>(number(action->in[0])) + step * number(action->in[2]);
  };
  const auto load = [&](auto element) {
    t = window.load(memory(element), number(action->in[1]));
    t.store(slots[action->out]);
  };
  const auto store = [&](auto element) {
    window.store(slots[action->out], memory(element), number(action->in[1]));
  };

  while (true) {
    switch ((++action)->detail) {
      SINTER_BINARY_LINKS(SINTER_LINK)
      SINTER_UNARY_LINKS(SINTER_LINK)
      SINTER_ARITHMETIC(Action::AddProduct, t + slot(1) * slot(2))
      SINTER_ARITHMETIC(Action::SubtractProduct, t - slot(1) * slot(2))
      SINTER_ARITHMETIC(Action::SubtractFromProduct, slot(1) * slot(2) - t)
      SINTER_ARITHMETIC(Action::Copy, Vector(t))
      case action_code(Action::Load): load(T{}); break;
      case action_code(Action::Store): store(T{}); break;
      case action_code(Action::LoadSingle): load(float{}); break;
      case action_code(Action::StoreSingle): store(float{}); break;
      case action_code(Action::Import):
        t = action->in[1] ? window.load(lanes_in<T>(frame, action->in[0]), 1)
                          : Vector(value_in<T>(frame, action->in[0]));
        t.store(slots[action->out]);
        break;
      case action_code(Action::Export):
        if (action->in[1])
          window.store(slots[action->out], lanes_in<T>(frame, action->in[0]), 1);
        else
          frame.cells[action->in[0]] = bits_of(slots[action->out][0]);
        break;
      case action_code(Action::Repeat):
        if ((step += increment) < steps) action -= action->in[0] + 1;
        break;
      case action_code(Action::Finish): return;
      default: __builtin_unreachable();
    }
  }
}

template <class T>
const Command* tight_loop(const Command* command, Frame& frame) {
  constexpr int kLanes = Window<T>::kLanes;
  const int64_t count = command->in[3] ? frame.count : 1;
  if (count > tuning::kMaxTightLoopVectors * kLanes) return command + 1 + command->detail;
  for (int64_t first = 0; first < count; first += kLanes)
    run_actions(command, frame, Window<T>(first, count));
  return command + command->out;
}

}  // namespace

Handler tight_loop_handler(Type type) {
  return with_float(type, []<class T>(T) { return tight_loop<T>; });
}

}  // namespace sinter::interpreter::SINTER_LEVEL
