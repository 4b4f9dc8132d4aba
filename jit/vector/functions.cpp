#include "jit/vector/functions.hpp"

#include "jit/vector/avx512.hpp"
#include "jit/vector/lanes.hpp"
#include "math/emulate.hpp"
#include "math/functions.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

using kernel::Function;

// The same arithmetic as math::exp. Scaling by any power of two at once takes care of overflow and
// underflow, as long as the factor stays positive however large x is.
template <class T>
Value exp_by_scaling(const Lanes<T>& x) {
  using namespace math::detail;
  const Lanes<T> n = LiftedExponent<Lanes<T>>::nearest(x, std::numbers::log2e).value();
  const Lanes<T> r(avx512::range(avx512::Range::MinSize, less_multiple_of_ln2(x, n).value,
                                 constant_like(x.value, 1)));
  // A lane that is left out spares the slow path that the CPU takes when it underflows.
  return select(x < kLowestLog<Lanes<T>>, 0,
                Lanes<T>(avx512::scale(exp_near_zero(r, 1).value, n.value)))
      .value;
}

template <Function F, int kArity, class T>
Value call_on(const Value& a, const Value& b) {
  if constexpr (F == Function::exp)
    if (a.varying() && a.emitter->target.is_avx512()) return exp_by_scaling(Lanes<T>(a));
  if constexpr (kArity == 1)
    return math::apply<F>(Lanes<T>(a)).value;
  else
    return math::apply<F>(Lanes<T>(a), Lanes<T>(b)).value;
}

template <class T>
Value emulate_fma_on(const Value& a, const Value& b, const Value& c) {
  return math::emulated_fma(Lanes<T>(a), Lanes<T>(b), Lanes<T>(c)).value;
}

}  // namespace

Value call_function(Function function, const Value& a, const Value& b) {
  const LanesScope scope(*a.emitter);
#define SINTER_ON_F32(...) call_on<__VA_ARGS__, float>(a, b)
#define SINTER_ON_I64(...) call_on<__VA_ARGS__, int64_t>(a, b)
#define SINTER_ON_U64(...) call_on<__VA_ARGS__, uint64_t>(a, b)
#define SINTER_ON_Floats(...) \
  a.type == Type::F32 ? SINTER_ON_F32(__VA_ARGS__) : call_on<__VA_ARGS__, double>(a, b)
#define SINTER_FUNCTION(name, arity, types, cost) \
  case Function::name: return SINTER_ON_##types(Function::name, arity);
  switch (function) {
#include "kernel/functions.def"
  }
  fail<InternalError>("function {} does not exist", static_cast<int>(function));
}

Value emulate_fma(const Value& a, const Value& b, const Value& c) {
  const LanesScope scope(*a.emitter);
  return a.type == Type::F32 ? emulate_fma_on<float>(a, b, c) : emulate_fma_on<double>(a, b, c);
}

Value emulate_from_half(const Value& bits) {
  const LanesScope scope(*bits.emitter);
  return math::emulated_from_half(Lanes<uint32_t>(cast(bits, Type::U32))).value;
}

Value emulate_to_half(const Value& x) {
  const LanesScope scope(*x.emitter);
  return cast(math::emulated_to_half(Lanes<float>(x)).value, Type::U16);
}

}  // namespace sinter::jit
