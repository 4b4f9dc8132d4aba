// The method of each row of the .def files of functions, which calls the row's function.
//
// A method's definition may not repeat default arguments, so it cannot use the row's text. The row
// is declared as a function `signatureN` instead, and the method takes its parameters' types.
#include <sinter/factories.hpp>
#include <sinter/products.hpp>
#include <sinter/reductions.hpp>
#include <sinter/scatter.hpp>
#include <sinter/sorting.hpp>
#include <sinter/structure.hpp>
#include <tuple>
#include <utility>

namespace sinter {
namespace {

template <size_t i, class Signature>
struct Parameter;
template <size_t i, class... Types>
struct Parameter<i, void(Types...)> : std::tuple_element<i, std::tuple<Types...>> {};

}  // namespace

#define SINTER_PARAMETER(n, i) Parameter<i, decltype(signature##n)>::type p##i
#define SINTER_ARGUMENT(n, i) std::forward<decltype(p##i)>(p##i)

// SINTER_LIST(parameters...)(item, n) is `item(n, 0), item(n, 1), ...`, one for each parameter.
#define SINTER_LIST_0(item, n)
#define SINTER_LIST_1(item, n) item(n, 0)
#define SINTER_LIST_2(item, n) SINTER_LIST_1(item, n), item(n, 1)
#define SINTER_LIST_3(item, n) SINTER_LIST_2(item, n), item(n, 2)
#define SINTER_LIST_4(item, n) SINTER_LIST_3(item, n), item(n, 3)
#define SINTER_LIST_5(item, n) SINTER_LIST_4(item, n), item(n, 4)
#define SINTER_LIST_6(item, n) SINTER_LIST_5(item, n), item(n, 5)
#define SINTER_LIST_OF(a, b, c, d, e, f, count, ...) SINTER_LIST_##count
#define SINTER_LIST(...) SINTER_LIST_OF(__VA_ARGS__ __VA_OPT__(, ) 6, 5, 4, 3, 2, 1, 0)

#define SINTER_METHOD(n, Result, name, ...)                                                 \
  void SINTER_SIGNATURE(n)(__VA_ARGS__);                                                    \
  Result TensorLike::name(SINTER_LIST(__VA_ARGS__)(SINTER_PARAMETER, n)) const {            \
    return sinter::name(*this __VA_OPT__(, ) SINTER_LIST(__VA_ARGS__)(SINTER_ARGUMENT, n)); \
  }
#define SINTER_SIGNATURE(n) signature##n
#define SINTER_FUNCTION(...) SINTER_METHOD(__COUNTER__, __VA_ARGS__)
#include <sinter/products.def>
#include <sinter/random.def>
#include <sinter/reductions.def>
#include <sinter/scatter.def>
#include <sinter/sorting.def>
#include <sinter/structure.def>
#include <sinter/views.def>
#undef SINTER_FUNCTION

Tensor TensorLike::matmul(TensorArg other, MatmulMode mode) const {
  return sinter::matmul(*this, std::move(other), mode);
}

}  // namespace sinter
