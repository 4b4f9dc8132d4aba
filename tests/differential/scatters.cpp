// Scatters and masked writes. Op by op, a plain loop gives their values.
#include <functional>

#include "differential/draft.hpp"
#include "differential/plain_scatter.hpp"
#include "support/check.hpp"

namespace sinter::test {
namespace {

// From the tensor that is scattered into, to its new values.
using Plain = std::function<Tensor(const Tensor&)>;

// The library has taken these arguments, and has found every index in range.
Tensor must_succeed(const Plain& plain, const Tensor& base) {
  try {
    return plain(base).to(base.dtype()).eval();
  } catch (const Error& error) {
    fail<InternalError>("only the plain loop throws: {}", error.what());
  }
}

Held new_tensor(const Arguments& arguments, const Tensor& result, const Plain& plain) {
  if (!arguments.by_hand) return hold(result);
  result.eval();
  return hold(must_succeed(plain, Tensor(arguments.x)));
}

Held in_place(const Arguments& arguments, const std::function<void()>& write, const Plain& plain) {
  const Tensor& out = arguments.out;
  const Tensor base = arguments.by_hand ? packed(out, out.sizes()) : Tensor();
  write();
  if (arguments.by_hand) copy_by_hand(out, must_succeed(plain, base));
  return {};
}

// `plain` is an expression in `base`.
#define SINTER_PLAIN(plain) [&](const Tensor& base) -> Tensor { return plain; }
#define SINTER_SCATTER(plain, ...)    \
  SINTER_FORM_AS(Fresh, #__VA_ARGS__, \
                 return new_tensor(arguments, __VA_ARGS__, SINTER_PLAIN(plain)))
#define SINTER_SCATTER_INTO(plain, ...) \
  SINTER_FORM_AS(Write, #__VA_ARGS__,   \
                 return in_place(arguments, [&] { __VA_ARGS__; }, SINTER_PLAIN(plain)))

struct Forms {
  const Form *function, *in_place;
};

// The two forms of a function, whose arguments follow `x`.
#define SINTER_BOTH(plain, name, ...)                 \
  (Forms{SINTER_SCATTER(plain, name(x, __VA_ARGS__)), \
         SINTER_SCATTER_INTO(plain, out.name##_(__VA_ARGS__))})

struct Drawn {
  Forms forms;
  Statement statement;
};

// The part of `source` that `index` has places for.
Tensor corner(const TensorLike& source, const TensorLike& index) {
  Tensor part(source);
  for (int64_t dim = 0; dim < index.dim(); ++dim) part = part.narrow(dim, 0, index.size(dim));
  return part;
}

Tensor by_element(const Tensor& base, int64_t dim, const TensorLike& index,
                  const TensorOrScalar& source, std::optional<Reduction> reduce = {},
                  bool include_self = true) {
  if (index.numel() == 0) return base;
  const Tensor places = gather(places_in(base), dim, index);
  if (source.is_number()) return plain_scatter(base, places, source);
  return plain_scatter(base, places, corner(*source, index), reduce, include_self);
}

Tensor by_slice(const Tensor& base, int64_t dim, const TensorLike& index,
                const TensorOrScalar& source, std::optional<Reduction> reduce = {}) {
  if (base.numel() == 0) return base;
  return plain_scatter(base, index_select(places_in(base), dim, index), source, reduce);
}

Tensor by_items(const Tensor& base, const std::vector<TensorIndex>& items,
                const TensorOrScalar& values, bool accumulate) {
  return plain_scatter(base, places_in(base).index(items), values,
                       accumulate ? std::optional(Reduction::Sum) : std::nullopt);
}

Tensor in_turn(const Tensor& base, const TensorLike& mask, const TensorLike& source) {
  const Tensor places = places_under(base, Tensor(mask));
  return plain_scatter(base, places, source.flatten().narrow(0, 0, places.numel()));
}

// A mask over the leading dimensions of `base`, made to broadcast.
Tensor leading(const TensorLike& mask, const Tensor& base) {
  Tensor spread = mask.to(DType::Bool);
  while (spread.dim() < base.dim()) spread = spread.unsqueeze(-1);
  return spread;
}

// Often far more than there are places, so that they meet.
int64_t index_count(Draft& d, Ints sizes, int64_t dim) {
  sizes[dim] = d.random.percent(30) ? d.length_of_dim() * d.length_of_dim() : d.length_of_dim();
  return d.fits(sizes) ? sizes[dim] : d.random.between(1, 3);
}

Drawn draw_by_element(Draft& d, Operand x) {
  Ints sizes = d.sizes(x);
  const int64_t dim = d.dim_of(x), limit = std::exchange(sizes[dim], index_count(d, sizes, dim));
  const Operand source = d.partner(sizes, d[x].dtype());
  Ints distinct = sizes;
  for (size_t n = 0; n < sizes.size(); ++n) {
    if (sizes[n] > 1 && d.random.percent(15)) distinct[n] = --sizes[n];
    if (d.random.percent(15)) distinct[n] = 1;
  }
  Operand index = d.indices(distinct, limit);
  if (distinct != sizes) index = d.add(SINTER_VALUE(Other, x->expand(p)), {.x = index, .p = sizes});
  const Forms reduce = SINTER_BOTH(by_element(base, i, *y, z, Reduction(j), flag), scatter_reduce,
                                   i, y, z, Reduction(j), flag);
  return {
      d.random.one_of(
          {SINTER_BOTH(by_element(base, i, *y, z), scatter, i, y, z),
           SINTER_BOTH(by_element(base, i, *y, 3), scatter, i, y, 3),
           SINTER_BOTH(by_element(base, i, *y, z, Reduction::Sum), scatter_add, i, y, z), reduce,
           reduce}),
      {.y = index, .z = source, .i = dim, .j = d.random.below(5), .flag = d.random.percent(60)}};
}

Drawn draw_by_slice(Draft& d, Operand x) {
  Ints sizes = d.sizes(x);
  const int64_t dim = d.dim_of(x), limit = std::exchange(sizes[dim], index_count(d, sizes, dim));
  const Forms add = SINTER_BOTH(by_slice(base, i, *y, z, Reduction::Sum), index_add, i, y, z);
  return {d.random.one_of({add, add,
                           SINTER_BOTH(by_slice(base, i, y->to(DType::Int64), z), index_copy, i,
                                       y->to(DType::Int64), z),
                           SINTER_BOTH(by_slice(base, i, y->to(DType::Int64) % base.size(i), 2),
                                       index_fill, i, y->to(DType::Int64), 2)}),
          {.y = d.indices({sizes[dim]}, limit), .z = d.partner(sizes, d[x].dtype()), .i = dim}};
}

// `y` indexes the first dimension, and `w` the last one, from the end.
Drawn draw_by_items(Draft& d, Operand x) {
  Ints sizes = d.sizes(x);
  const int64_t count = index_count(d, sizes, 0);
  Statement s{.y = d.indices({count}, sizes[0]), .flag = d.random.percent(50)};
  Forms forms = SINTER_BOTH(by_items(base, {*y}, z, flag), index_put, {Tensor(y)}, z, flag);
  sizes[0] = count;
  if (sizes.size() > 1 && d.random.percent(40)) {
    s.w = d.indices({count}, sizes.back());
    sizes.pop_back();
    forms = SINTER_BOTH(by_items(base, {*y, Ellipsis, bitwise_not(w)}, z, flag), index_put,
                        {Tensor(y), Ellipsis, bitwise_not(w)}, z, flag);
  } else if (sizes.size() > 1 && sizes[1] > 1 && d.random.percent(30)) {
    --sizes[1];
    forms = SINTER_BOTH(by_items(base, {*y, Slice(1)}, z, flag), index_put, {Tensor(y), Slice(1)},
                        z, flag);
  }
  if (d.random.percent(30)) sizes.erase(sizes.begin());
  s.z = d.partner(sizes, d[x].dtype());
  return {forms, s};
}

// It may be sparse or dense, and has exactly these sizes.
Operand draw_mask(Draft& d, const Ints& sizes) {
  if (d.random.percent(50))
    return d.add(SINTER_VALUE(Other, x->expand(p)), {.x = d.mask(sizes), .p = sizes});
  return d.add(SINTER_VALUE(Other, (manual_seed(i), Tensor(rand(p) < y))),
               {.y = {.number = d.random.one_of({0.02, 0.9, 0.99, 1.0})},
                .i = d.random.below(100),
                .p = sizes});
}

Drawn draw_by_mask(Draft& d, Operand x) {
  const Ints sizes = d.sizes(x);
  return {d.random.one_of({SINTER_BOTH(in_turn(base, *y, *z), masked_scatter, y, z),
                           SINTER_BOTH(plain_scatter(base, places_under(base, Tensor(y)), 1),
                                       masked_fill, y, 1)}),
          {.y = draw_mask(d, sizes), .z = d.partner(sizes, d[x].dtype())}};
}

Drawn draw(Draft& d, Operand x) {
  return d.random.one_of({draw_by_element, draw_by_element, draw_by_element, draw_by_slice,
                          draw_by_slice, draw_by_items, draw_by_items, draw_by_mask})(d, x);
}

Operand add_count(Draft& d, Operand x) {
  const Statement s{
      .x = x, .y = d.indices({d[x].numel()}, d.length_of_dim()), .i = d.length_of_dim()};
  return d.add(d.random.one_of({SINTER_VALUE(Fresh, bincount(y, {}, i)),
                                SINTER_VALUE(Fresh, bincount(y, x->flatten())),
                                SINTER_VALUE(Fresh, histc(x, i, -2, 3))}),
               s);
}

}  // namespace

Operand add_scatter(Draft& d, Operand x) {
  if (d[x].dim() == 0 || d.random.percent(10)) return add_count(d, x);
  auto [forms, s] = draw(d, x);
  s.x = d.random.percent(70)
            ? x
            : d.add(SINTER_VALUE(Other, zeros(p, type)), {.p = d.sizes(x), .type = d[x].dtype()});
  return d.add(forms.function, s);
}

void add_scattered_write(Draft& d, Operand out) {
  if (d[out].dim() == 0) return;
  auto [forms, s] = draw(d, out);
  s.out = out;
  d.add(forms.in_place, s);
}

void add_masked_write(Draft& d, Operand out) {
  Ints sizes = d.sizes(out);
  const Operand other = d.partner(sizes, d[out].dtype());
  const int64_t left_out = d.random.percent(60) ? 0 : d.random.below(std::ssize(sizes));
  if (d.random.percent(20)) {
    sizes.erase(sizes.begin(), sizes.begin() + left_out);
    d.add(SINTER_SCATTER_INTO(
              where(y->to(DType::Bool), z->to(base.dtype()), base),
              out(Ellipsis, y->to(DType::Bool)) = z->index({Ellipsis, y->to(DType::Bool)})),
          {.out = out, .y = draw_mask(d, sizes), .z = other});
    return;
  }
  sizes.resize(sizes.size() - left_out);
  const Statement s{.out = out, .y = draw_mask(d, sizes), .z = other};
  d.add(d.random.one_of(
            {SINTER_SCATTER_INTO(where(leading(*y, base), true, base),
                                 out[y->to(DType::Bool)] = true),
             SINTER_SCATTER_INTO(
                 where(leading(*y, base), base * base, base),
                 out[y->to(DType::Bool)] = out[y->to(DType::Bool)] * out[y->to(DType::Bool)]),
             SINTER_SCATTER_INTO(where(leading(*y, base), base + z, base),
                                 out[y->to(DType::Bool)] += z->index({y->to(DType::Bool)}))}),
        s);
}

}  // namespace sinter::test
