// Each op of the cases, in every way that it can be written.
#include "steps.hpp"

namespace conformance {
namespace {

// An op may return an expression, which converts implicitly.
Tensor as_tensor(Tensor t) { return t; }

#define WITH(parameters, ...) [&] parameters { return as_tensor(__VA_ARGS__); }

std::vector<sinter::TensorIndex> index_items(const Args& a) {
  std::vector<sinter::TensorIndex> items;
  for (const Json& j : a.list.at(1)) {
    if (j == "None")
      items.emplace_back(sinter::None);
    else if (j == "Ellipsis")
      items.emplace_back(sinter::Ellipsis);
    else if (j.is_object())
      items.emplace_back(a.value(j));
    else if (j.is_array())
      items.emplace_back(
          sinter::Slice(j[0].get<int64_t>(), j[1].get<int64_t>(), j[2].get<int64_t>()));
    else
      items.emplace_back(j.get<int64_t>());
  }
  return items;
}

#define STEP(name, n, ...) table.insert({{name, n}, {[](const Args& a) -> Tensors { __VA_ARGS__ }}})
#define OP(name, n, ...) STEP(name, n, return Tensors(1, as_tensor(__VA_ARGS__));)
#define METHOD(name, n, ...) OP(#name, n, a.tensor(0).name(__VA_ARGS__))
#define SPELLED(name, x, ...)                                        \
  (a.spelling == Spelling::Method ? as_tensor((x).name(__VA_ARGS__)) \
                                  : as_tensor(sinter::name(x __VA_OPT__(, ) __VA_ARGS__)))
#define CALL(name, n, ...) OP(#name, n, SPELLED(name, a.tensor(0), __VA_ARGS__))

void add_unary(Table& table) {
#define U(name) CALL(name, 1)
  // clang-format off
  U(abs); U(sign); U(square); U(reciprocal); U(sqrt); U(rsqrt); U(floor); U(ceil); U(round);
  U(trunc); U(frac); U(exp); U(exp2); U(expm1); U(log); U(log2); U(log10); U(log1p); U(sin); U(cos);
  U(tan); U(asin); U(acos); U(atan); U(sinh); U(cosh); U(tanh); U(asinh); U(acosh); U(atanh);
  U(erf); U(erfc); U(lgamma); U(sigmoid); U(relu); U(leaky_relu); U(gelu); U(silu); U(softplus);
  U(isnan); U(isinf); U(isfinite); U(signbit); U(logical_not); U(nan_to_num); U(real); U(imag);
  U(conj); U(angle); U(sgn); U(erfinv); U(ndtr); U(digamma); U(i0); U(sinc); U(logit); U(positive);
  U(gelu_tanh);
  // clang-format on
#undef U
  OP("neg", 1,
     a.spelling == Spelling::Operator ? as_tensor(-a.tensor(0)) : SPELLED(neg, a.tensor(0)));
  OP("bitwise_not", 1,
     a.spelling == Spelling::Operator ? as_tensor(~a.tensor(0))
                                      : SPELLED(bitwise_not, a.tensor(0)));
  CALL(leaky_relu, 2, parse_double(a.list.at(1).at("float")));
}

void add_binary(Table& table) {
#define NAMED(name, kinds)                                            \
  (a.spelling == Spelling::Method && a.is_tensor(0) && a.is_tensor(1) \
       ? as_tensor(a.tensor(0).name(a.tensor(1)))                     \
       : a.pair<Numbers::kinds>(WITH((const auto& x, const auto& y), sinter::name(x, y))))
#define B(name) OP(#name, 2, NAMED(name, Real))
#define INFIX(name, symbol, kinds)                                                  \
  OP(#name, 2,                                                                      \
     a.spelling == Spelling::Operator                                               \
         ? a.pair<Numbers::kinds>(WITH((const auto& x, const auto& y), x symbol y)) \
         : NAMED(name, kinds))
  // clang-format off
  INFIX(add, +, EveryType); INFIX(sub, -, EveryType); INFIX(mul, *, EveryType);
  INFIX(div, /, EveryType); INFIX(eq, ==, Complex); INFIX(ne, !=, Complex);
  INFIX(remainder, %, Real); INFIX(lt, <, Real); INFIX(le, <=, Real); INFIX(gt, >, Real);
  INFIX(ge, >=, Real); INFIX(bitwise_and, &, Real); INFIX(bitwise_or, |, Real);
  INFIX(bitwise_xor, ^, Real); INFIX(bitwise_left_shift, <<, Real);
  INFIX(bitwise_right_shift, >>, Real); B(floor_divide); B(fmod); B(minimum); B(fmin); B(fmax);
  B(copysign); B(hypot); B(atan2); B(logaddexp); B(logical_and); B(logical_or); B(logical_xor);
  B(nextafter); B(xlogy);
  // clang-format on
  OP("pow", 2, NAMED(pow, Complex));
  OP("maximum", 2, NAMED(maximum, Complex));
#undef INFIX
#undef B
#undef NAMED
  OP("add", 3,
     a.operand<Numbers::Complex>(1,
                                 WITH((const auto& y), sinter::add(a.tensor(0), y, a.scalar(2)))));
  OP("sub", 3,
     a.operand<Numbers::Complex>(1,
                                 WITH((const auto& y), sinter::sub(a.tensor(0), y, a.scalar(2)))));
  OP("div", 3,
     a.operand<Numbers::Real>(1,
                              WITH((const auto& y), sinter::div(a.tensor(0), y, a.rounding(2)))));
  OP("clamp_min", 2,
     a.operand<Numbers::Real>(1, WITH((const auto& y), SPELLED(clamp_min, a.tensor(0), y))));
  OP("clamp_max", 2,
     a.operand<Numbers::Real>(1, WITH((const auto& y), SPELLED(clamp_max, a.tensor(0), y))));
  OP("complex", 2, sinter::complex(a.tensor(0), a.tensor(1)));
  OP("polar", 2, sinter::polar(a.tensor(0), a.tensor(1)));
}

void add_ternary(Table& table) {
  OP("where", 3, a.operand<Numbers::Complex>(1, [&](const auto& x) {
    return a.operand<Numbers::Complex>(2, WITH((const auto& y), sinter::where(a.tensor(0), x, y)));
  }));
  OP("clamp", 3,
     a.is_tensor(1)
         ? SPELLED(clamp, a.tensor(0), a.tensor(1), a.tensor(2))
         : a.number<Numbers::Real>(1, [&](auto lo) {
             return a.number<Numbers::Real>(2, WITH((auto hi), sinter::clamp(a.tensor(0), lo, hi)));
           }));
  OP("lerp", 3,
     a.operand<Numbers::Real>(2, WITH((const auto& w), sinter::lerp(a.tensor(0), a.tensor(1), w))));
}

void add_reductions(Table& table) {
#define OVER(name, n, ...) \
  OP(#name, n,             \
     a.dims(1, WITH((const auto& d), SPELLED(name, a.tensor(0), d __VA_OPT__(, ) __VA_ARGS__))))
#define MANY(name) \
  CALL(name, 1);   \
  OVER(name, 2);   \
  OVER(name, 3, a.flag(2))
#define ONE(name)              \
  CALL(name, 1);               \
  CALL(name, 2, a.integer(1)); \
  CALL(name, 3, a.integer(1), a.flag(2))
  // clang-format off
  MANY(sum); MANY(mean); MANY(amax); MANY(amin); MANY(any); MANY(all); MANY(logsumexp); ONE(prod);
  ONE(argmax); ONE(argmin);
  // clang-format on
#undef ONE
#undef MANY
#undef OVER
  CALL(softmax, 2, a.integer(1));
  CALL(log_softmax, 2, a.integer(1));
  CALL(cumsum, 2, a.integer(1));
}

void add_structure(Table& table) {
  OP("cat", 1, sinter::cat(a.tensors(0)));
  OP("cat", 2, sinter::cat(a.tensors(0), a.integer(1)));
  OP("stack", 1, sinter::stack(a.tensors(0)));
  OP("stack", 2, sinter::stack(a.tensors(0), a.integer(1)));
  CALL(index_select, 3, a.integer(1), a.tensor(2));
  CALL(gather, 3, a.integer(1), a.tensor(2));
  CALL(roll, 3, a.integer(1), a.integer(2));
  CALL(pad, 2, a.ints(1));
  CALL(pad, 3, a.ints(1), a.scalar(2));
  OP("matmul", 2,
     a.spelling == Spelling::Operator
         ? a.tensor(0).matmul(a.tensor(1), sinter::MatmulMode::Reproducible)
         : SPELLED(matmul, a.tensor(0), a.tensor(1)));
  METHOD(flip, 2, a.ints(1));
}

Tensors both(const sinter::ValuesAndIndices& result) { return {result.values, result.indices}; }

#define PAIR(name, n, ...)                             \
  STEP(#name, n,                                       \
       return both(a.spelling == Spelling::Method      \
                       ? a.tensor(0).name(__VA_ARGS__) \
                       : sinter::name(a.tensor(0) __VA_OPT__(, ) __VA_ARGS__));)

void add_extras(Table& table) {
  CALL(max, 1);
  PAIR(max, 2, a.integer(1));
  PAIR(max, 3, a.integer(1), a.flag(2));
  CALL(min, 1);
  PAIR(min, 2, a.integer(1));
  PAIR(min, 3, a.integer(1), a.flag(2));
  CALL(cumprod, 2, a.integer(1));
  OP("count_nonzero", 1, sinter::count_nonzero(a.tensor(0)));
  OP("count_nonzero", 2, sinter::count_nonzero(a.tensor(0), a.ints(1)));
  CALL(norm, 1);
  CALL(norm, 2, a.scalar(1));
  CALL(norm, 3, a.scalar(1), a.ints(2));
  CALL(norm, 4, a.scalar(1), a.ints(2), a.flag(3));
  CALL(dot, 2, a.tensor(1));
  OP("outer", 2, sinter::outer(a.tensor(0), a.tensor(1)));
  CALL(diff, 1);
  CALL(diff, 2, a.integer(1));
  CALL(diff, 3, a.integer(1), a.integer(2));
  CALL(tril, 1);
  CALL(tril, 2, a.integer(1));
  CALL(triu, 1);
  CALL(triu, 2, a.integer(1));
  CALL(repeat, 2, a.ints(1));
  OP("roll_many", 3, SPELLED(roll, a.tensor(0), a.ints(1), a.ints(2)));
  STEP("meshgrid", 1, return sinter::meshgrid(a.tensors(0)););
}

Tensor searched(const Args& a, sinter::Side side) {
  return a.operand<Numbers::Real>(
      1, WITH((const auto& x), sinter::searchsorted(a.tensor(0), x, side)));
}

void add_lookups(Table& table) {
  OP("index_by_tensors", 2, a.tensor(0).index(index_items(a)));
  CALL(take, 2, a.tensor(1));
  CALL(masked_select, 2, a.tensor(1));
  CALL(nonzero, 1);
  PAIR(sort, 1);
  PAIR(sort, 2, a.integer(1));
  PAIR(sort, 3, a.integer(1), a.flag(2));
  CALL(argsort, 1);
  CALL(argsort, 2, a.integer(1));
  CALL(argsort, 3, a.integer(1), a.flag(2));
  PAIR(topk, 2, a.integer(1));
  PAIR(topk, 3, a.integer(1), a.integer(2));
  PAIR(topk, 4, a.integer(1), a.integer(2), a.flag(3));
  OP("searchsorted", 2, searched(a, sinter::Side::Left));
  OP("searchsorted", 3, searched(a, sinter::Side::Right));
}

void add_views(Table& table) {
  METHOD(view, 2, a.ints(1));
  METHOD(reshape, 2, a.ints(1));
  METHOD(permute, 2, a.ints(1));
  METHOD(transpose, 3, a.integer(1), a.integer(2));
  METHOD(t, 1);
  METHOD(slice, 4, a.integer(1), a.integer(2), a.integer(3));
  METHOD(slice, 5, a.integer(1), a.integer(2), a.integer(3), a.integer(4));
  METHOD(select, 3, a.integer(1), a.integer(2));
  METHOD(narrow, 4, a.integer(1), a.integer(2), a.integer(3));
  METHOD(squeeze, 1);
  METHOD(squeeze, 2, a.integer(1));
  METHOD(unsqueeze, 2, a.integer(1));
  METHOD(expand, 2, a.ints(1));
  METHOD(flatten, 1);
  METHOD(flatten, 2, a.integer(1));
  METHOD(flatten, 3, a.integer(1), a.integer(2));
  METHOD(diagonal, 1);
  METHOD(diagonal, 2, a.integer(1));
  METHOD(diagonal, 4, a.integer(1), a.integer(2), a.integer(3));
  METHOD(unfold, 4, a.integer(1), a.integer(2), a.integer(3));
  METHOD(as_strided, 4, a.ints(1), a.ints(2), a.integer(3));
  STEP("split", 3, return a.tensor(0).split(a.integer(1), a.integer(2)););
  STEP("chunk", 3, return a.tensor(0).chunk(a.integer(1), a.integer(2)););
  OP("[]", 2, a.tensor(0)[a.integer(1)]);
  METHOD(index, 2, index_items(a));
  METHOD(clone, 1);
  METHOD(clone, 2, format_named(a.list[1]));
  METHOD(contiguous, 1);
  METHOD(contiguous, 2, format_named(a.list[1]));
  METHOD(to, 2, type_named(a.list[1]).dtype);
}

void add_factories(Table& table) {
  OP("empty", 2, sinter::empty(a.ints(0), a.options(1)));
  OP("zeros", 2, sinter::zeros(a.ints(0), a.options(1)));
  OP("ones", 2, sinter::ones(a.ints(0), a.options(1)));
  OP("full", 3, sinter::full(a.ints(0), a.scalar(1), a.options(2)));
  OP("arange", 4, sinter::arange(a.scalar(0), a.scalar(1), a.scalar(2), a.options(3)));
  OP("eye", 2, sinter::eye(a.integer(0), a.options(1)));
  OP("empty_like", 2, sinter::empty_like(a.tensor(0), a.options(1)));
  OP("zeros_like", 2, sinter::zeros_like(a.tensor(0), a.options(1)));
  OP("ones_like", 2, sinter::ones_like(a.tensor(0), a.options(1)));
  OP("full_like", 3, sinter::full_like(a.tensor(0), a.scalar(1), a.options(2)));
}

void add_writes(Table& table) {
#define WRITE(name, n, ...) STEP(name, n, Tensor t = a.tensor(0); __VA_ARGS__; return {};)
#define UPDATE(name, n, ...)                                         \
  WRITE(name, n, a.operand<Numbers::Complex>(1, [&](const auto& x) { \
    __VA_ARGS__;                                                     \
    return t;                                                        \
  }))
#define COMPOUND(name, symbol) \
  UPDATE(#name, 2, if (a.spelling == Spelling::Operator) t symbol x; else t.name(x))
  COMPOUND(add_, +=);
  COMPOUND(sub_, -=);
  COMPOUND(mul_, *=);
  COMPOUND(div_, /=);
  UPDATE("add_", 3, t.add_(x, a.scalar(2)));
  UPDATE("sub_", 3, t.sub_(x, a.scalar(2)));
  WRITE("copy_", 2, t.copy_(a.tensor(1)));
  WRITE("fill_", 2, t.fill_(a.scalar(1)));
  WRITE("zero_", 1, t.zero_());
  WRITE("clamp_", 3, t.clamp_(a.scalar(1), a.scalar(2)));
  WRITE("index_put_", 3,
        a.operand<Numbers::Real>(2, WITH((const auto& x), t.index_put_(index_items(a), x))));
  WRITE("index_put_", 4, t.index_put_(index_items(a), a.tensor(2), a.flag(3)));
  STEP("assign", 2, Tensors to = a.tensors(0), from = a.tensors(1);
       sinter::assign({{to.at(0), from.at(0)}, {to.at(1), from.at(1)}}); return {};);
#undef COMPOUND
#undef UPDATE
#undef WRITE
}

}  // namespace

Tensors run_step(const std::string& op, const Args& args) {
  static const Table table = [] {
    Table t;
    for (auto add : {add_unary, add_binary, add_ternary, add_reductions, add_structure, add_extras,
                     add_lookups, add_views, add_factories, add_writes, add_functions, add_networks,
                     add_numerics})
      add(t);
    return t;
  }();
  const auto [first, end] = table.equal_range({op, args.count()});
  if (first == end) throw std::invalid_argument("the runner has no such op");
  auto chosen = std::prev(end);
  while (chosen != first && !(chosen->second.fits && chosen->second.fits(args))) --chosen;
  return chosen->second.run(args);
}

}  // namespace conformance
