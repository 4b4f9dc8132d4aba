// One loop for each function of src/math, and for the primitives that some CPUs must emulate.
#include "math/functions.hpp"

#include "interpreter/loops/halves.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

using kernel::Function;

template <class T, int kLanes = kVectorBytes / sizeof(T)>
using Pack = math::Pack<T, kLanes>;

// An operand that does not vary is one vector, read again and again.
struct Stream {
  const char* data;
  uint64_t mask;

  template <class V>
  V at(uint64_t lane) const {
    return V::load(data + (lane * sizeof(typename V::Element) & mask));
  }
};

using Loop = void (*)(void* out, const Stream* in, uint64_t count);

template <class Op, class V, int... kIndex>
[[gnu::flatten]] void each_pack(void* out, const Stream* streams, uint64_t count) {
  const Stream in[] = {streams[kIndex]...};
  for (uint64_t lane = 0; lane < count; lane += V::kLanes) {
    const auto result = Op::apply(in[kIndex].template at<V>(lane)...);
    result.store(static_cast<typename decltype(result)::Element*>(out) + lane);
  }
}

// The loops are large, so one serves every form.
template <class T>
[[gnu::noinline]] const Command* run_in_form(Loop loop, int arity, const Command* command,
                                             Frame& frame) {
  constexpr int kLanes = kVectorBytes / sizeof(T);
  alignas(kVectorBytes) T copies[3][kLanes];
  Stream in[3];
  for (int i = 0; i < arity; ++i) {
    if (command->detail >> i & 1) {
      in[i] = {lanes_in<char>(frame, command->in[i]), ~uint64_t{0}};
    } else {
      Pack<T>(value_in<T>(frame, command->in[i])).store(copies[i]);
      in[i] = {reinterpret_cast<const char*>(copies[i]), 0};
    }
  }
  if (command->detail != 0) {
    loop(lanes_in<void>(frame, command->out), in, frame.count);
  } else {
    loop(copies[0], in, 1);
    __builtin_memcpy(&frame.cells[command->out], copies[0], sizeof(uint64_t));
  }
  return command + 1;
}

template <class Op, class V, int... kIndex>
const Command* run(const Command* command, Frame& frame) {
  return run_in_form<Bits<typename V::Element>>(each_pack<Op, V, kIndex...>, sizeof...(kIndex),
                                                command, frame);
}

template <Function kFunction>
struct Apply {
  template <class... V>
  static auto apply(const V&... arguments) {
    return math::apply<kFunction>(arguments...);
  }
};

struct Fma {
  template <class V>
  static V apply(const V& a, const V& b, const V& c) {
    return fma(a, b, c);
  }
};

struct FromHalf {
  static Floats apply(const Halves& halves) { return from_halves(halves); }
};

struct ToHalf {
  static Halves apply(const Floats& floats) { return to_halves(floats); }
};

template <Function kFunction, int kArity, class T>
Handler call_handler() {
  if constexpr (kArity == 1)
    return run<Apply<kFunction>, Pack<T>, 0>;
  else
    return run<Apply<kFunction>, Pack<T>, 0, 1>;
}

// The element types for the column `types` of functions.def: for F32, and for any other.
template <class Single, class Other = Single>
struct Elements {
  template <Function kFunction, int kArity>
  static Handler handler(Type type) {
    return type == Type::F32 ? call_handler<kFunction, kArity, Single>()
                             : call_handler<kFunction, kArity, Other>();
  }
};
using OnFloats = Elements<float, double>;
using OnF32 = Elements<float>;
using OnI64 = Elements<int64_t>;
using OnU64 = Elements<uint64_t>;

}  // namespace

Handler function_handler(const kernel::Instruction& instruction) {
  if (instruction.prim == Prim::FromHalf) return run<FromHalf, Halves, 0>;
  if (instruction.prim == Prim::ToHalf) return run<ToHalf, Floats, 0>;
  if (instruction.prim == Prim::Fma)
    return with_float(instruction.type, []<class T>(T) { return run<Fma, Pack<T>, 0, 1, 2>; });
  switch (static_cast<Function>(instruction.immediate)) {
#define SINTER_FUNCTION(name, arity, types, cost) \
  case Function::name: return On##types::handler<Function::name, arity>(instruction.type);
#include "kernel/functions.def"
  }
  return nullptr;
}

}  // namespace sinter::interpreter::SINTER_LEVEL
