// What scripts are made of. Arguments are likely to be valid, and the library judges the rest.
#include <algorithm>

#include "differential/draft.hpp"

namespace sinter::test {
namespace {

struct ElementwiseForm {
  const Form* form;
  int arity;
};

#define SINTER_OPERANDS_1 x
#define SINTER_OPERANDS_2 x, y
#define SINTER_OPERANDS_3 x, y, z
#define SINTER_OPERANDS_4 x, y, z, w
#define SINTER_MOVED_1 std::move(x)
#define SINTER_MOVED_2 SINTER_MOVED_1, std::move(y)
#define SINTER_MOVED_3 SINTER_MOVED_2, std::move(z)
#define SINTER_MOVED_4 SINTER_MOVED_3, std::move(w)
#define SINTER_TEXT(...) #__VA_ARGS__
// The call takes an operand over if the statement has passed it as a temporary.
#define SINTER_TAKING(printed, ...) \
  SINTER_FORM_AS(Elementwise, SINTER_TEXT(printed), return hold(__VA_ARGS__))
#define SINTER_INNER_OP(...)
#define SINTER_OP(name, arity, ...) \
  {SINTER_TAKING(sinter::name(SINTER_OPERANDS_##arity), sinter::name(SINTER_MOVED_##arity)), arity},
const ElementwiseForm kElementwise[] = {
    {SINTER_VALUE(Elementwise, add(x, y, 3)), 2},
    {SINTER_VALUE(Elementwise, sub(x, y, 0.5)), 2},
    {SINTER_VALUE(Elementwise, div(x, y, Rounding::Trunc)), 2},
#include <sinter/ops.def>
};

const ElementwiseForm kArithmetic[] = {
    {SINTER_TAKING(x + y, std::move(x) + std::move(y)), 2},
    {SINTER_TAKING(x - y, std::move(x) - std::move(y)), 2},
    {SINTER_TAKING((x * y), std::move(x) * std::move(y)), 2},
    {SINTER_TAKING(x / y, std::move(x) / std::move(y)), 2},
};

int64_t size_of(Draft& d, const Operand& x, int64_t dim) {
  return d[x].dim() == 0 ? 1 : d[x].size(dim);
}

Operand add_narrow(Draft& d, Operand x, int64_t dim, int64_t start, int64_t length) {
  return d.add(SINTER_VALUE(Other, x->narrow(i, j, k)),
               {.x = x, .i = dim, .j = start, .k = length});
}

// The same elements, in dimensions that are split and merged anew.
Ints regrouped(Draft& d, const Ints& sizes) {
  Ints result;
  for (int64_t size : sizes) {
    if (!result.empty() && d.random.percent(40)) {
      size *= result.back();
      result.pop_back();
    }
    if (const int factor = d.random.between(1, 5); size % factor == 0 && d.random.percent(60)) {
      result.push_back(factor);
      size /= factor;
    }
    result.push_back(size);
  }
  return result;
}

// Strides that stay inside the tensor.
Operand add_as_strided(Draft& d, Operand x) {
  if (d[x].numel() == 0) return x;
  Statement s{.x = x, .p = d.shape()};
  int64_t room = d[x].numel() - 1;
  for (const int64_t size : s.p) {
    s.q.push_back(d.random.between(0, room / std::max<int64_t>(size - 1, 1)));
    room -= std::max<int64_t>(size - 1, 0) * s.q.back();
  }
  return d.add(SINTER_VALUE(Other, x->contiguous().as_strided(p, q)), s);
}

Operand add_expand(Draft& d, Operand x) {
  Ints sizes = d.sizes(x);
  if (d.random.percent(50)) sizes.insert(sizes.begin(), 1);
  for (int64_t& size : sizes) size = size == 1 ? d.length_of_dim() : size;
  return d.add(SINTER_VALUE(Other, x->expand(p)), {.x = x, .p = sizes});
}

Operand add_cat(Draft& d, Operand x) {
  const int64_t dim = d.dim_of(x);
  const bool stacks = d[x].dim() == 0 || d.random.percent(35);
  const auto part = [&] {
    Ints sizes = d.sizes(x);
    if (!stacks && d.random.percent(50)) sizes[dim] = d.random.below(4);
    return d.partner(sizes, true);
  };
  Statement s{.x = x, .y = part(), .i = d.random.percent(30) ? -1 : dim};
  if (d.random.percent(60))
    return d.add(
        stacks ? SINTER_VALUE(Fresh, stack({x, y}, i)) : SINTER_VALUE(Fresh, cat({y, x}, i)), s);
  s.z = part();
  if (d.random.percent(5))
    return d.add(SINTER_VALUE(Fresh, cat({x, y, z, x, y, z, x, y, z, x, y, z, x, y, z, x, y}, i)),
                 s);
  return d.add(
      stacks ? SINTER_VALUE(Fresh, stack({x, y, z}, i)) : SINTER_VALUE(Fresh, cat({x, y, z}, i)),
      s);
}

Operand add_pad(Draft& d, Operand x) {
  const int64_t count = 2 * std::min<int64_t>(d.random.between(1, 2), d[x].dim());
  const Statement s{.x = x, .y = d.number(), .p = d.small_numbers(count, -1, 2)};
  return d.add(
      d.random.one_of({SINTER_VALUE(Fresh, pad(x, p, y.number())), SINTER_VALUE(Fresh, pad(x, p)),
                       SINTER_VALUE(Fresh, pad(x, p, PadMode::Reflect)),
                       SINTER_VALUE(Fresh, pad(x, p, PadMode::Replicate)),
                       SINTER_VALUE(Fresh, pad(x, p, PadMode::Circular))}),
      s);
}

// Neighbouring elements of one tensor, as in a stencil.
Operand add_stencil(Draft& d, Operand x) {
  const int64_t dim = d.dim_of(x), length = std::max<int64_t>(size_of(d, x, dim) - 1, 0);
  const Statement s{.x = add_narrow(d, x, dim, 0, length), .y = add_narrow(d, x, dim, 1, length)};
  return d.add(d.random.one_of(kArithmetic).form, s);
}

// A source for a write, which often reads what is written.
Operand add_source(Draft& d, Operand out) {
  const int kind = d.random.below(10);
  if (kind < 4) return d.partner_or_number(d.sizes(out));
  const Ints sizes = d.sizes(out);
  const Operand first = kind < 7 ? out : d.partner(sizes);
  const Statement s{.x = first, .y = d.partner_or_number(sizes)};
  Operand source = d.add(d.random.one_of(kArithmetic).form, s);
  if (d.random.percent(15)) source = add_reduction(d, source);
  return d.random.percent(50) ? source
                              : d.add(SINTER_VALUE(Other, Tensor(x)), {.x = d.last_use(source)});
}

void add_assign(Draft& d, Operand out) {
  Operand out2 = d.random.percent(70) ? d.partner(d.sizes(out), true) : d.tensor();
  if (d.is_expression(out2)) out2 = d.tensor();
  const Statement s{.out = out, .out2 = out2, .x = add_source(d, out), .y = add_source(d, out2)};
  if (d.is_live(s.x) && d.is_live(s.y))
    d.add(SINTER_ACTION(Write, assign({{out, Tensor(x)}, {out2, Tensor(y)}})), s);
}

}  // namespace

Operand add_factory(Draft& d) {
  const Statement s{.y = d.number(),
                    .i = d.length_of_dim(),
                    .j = d.length_of_dim(),
                    .p = d.shape(),
                    .type = d.dtype()};
  if (d.random.percent(50)) return d.input(s.p, s.type);
  return d.add(
      d.random.one_of({SINTER_VALUE(Other, full(p, y.number(), type)),
                       SINTER_VALUE(Other, zeros(p, type)), SINTER_VALUE(Other, arange(i, type)),
                       SINTER_VALUE(Other, linspace(y.number(), j, i, type)),
                       SINTER_VALUE(Other, eye(i, j, type)),
                       SINTER_VALUE(Other, (manual_seed(i), rand(p, type))),
                       SINTER_VALUE(Other, (manual_seed(i), randn(p))),
                       SINTER_VALUE(Other, (manual_seed(i), randint(j + 1, p)))}),
      s);
}

Operand add_elementwise(Draft& d, Operand x) {
  if (d.is_expression(x) && d.random.percent(8))
    return d.add(SINTER_VALUE(Elementwise, (x * true).to(type)),
                 {.x = d.last_use(x), .type = d.dtype()});
  const auto [form, arity] =
      d.random.percent(50) ? d.random.one_of(kArithmetic) : d.random.one_of(kElementwise);
  Ints sizes = d.sizes(x);
  if (d.random.percent(12)) {
    for (int64_t& size : sizes) size = size == 1 ? d.length_of_dim() : size;
    sizes.insert(sizes.begin(), d.random.between(1, 3));
  }
  if (!d.fits(sizes)) sizes = d.sizes(x);
  Statement s{.x = x};
  for (int n = 1; n < arity; ++n) *s.operands()[2 + n] = d.partner_or_number(sizes);
  if (arity > 1 && d.random.percent(30)) std::swap(s.x, s.y);
  if (arity == 3 && d.random.percent(30)) s.x = d.mask(sizes);
  for (Operand* operand : s.operands())
    if (std::ranges::count(s.operands(), operand->variable, &Operand::variable) == 1)
      *operand = d.last_use(*operand);
  return d.add(form, s);
}

Operand add_view(Draft& d, Operand x) {
  const int64_t dim = d.dim_of(x), size = size_of(d, x, dim), start = d.random.below(size);
  const Statement s{.x = x, .i = dim, .j = d.dim_of(x), .k = d.random.between(-1, 1)};
  switch (d.random.below(16)) {
    case 0:
      return d.add(SINTER_VALUE(Other, x->permute(p)), {.x = x, .p = d.permutation(d[x].dim())});
    case 1: return d.add(SINTER_VALUE(Other, x->transpose(i, j)), s);
    case 2: return d.add(SINTER_VALUE(Other, x->transpose(0, -1)), s);
    case 3: return add_narrow(d, x, dim, start, d.random.between(size > 0, size - start));
    case 4:
      return d.add(SINTER_VALUE(Other, x->slice(i, j, None, k)),
                   {.x = x, .i = dim, .j = d.random.below(2), .k = d.random.between(1, 3)});
    case 5: return d.add(SINTER_VALUE(Other, x->select(i, j)), {.x = x, .i = dim, .j = start});
    case 6:
      return d.add(SINTER_VALUE(Other, x->unsqueeze(i)), {.x = x, .i = d.random.between(-1, dim)});
    case 7: return add_expand(d, x);
    case 8: return d.add(SINTER_VALUE(Other, x->flatten()), s);
    case 9:
    case 10:
      return d.add(SINTER_VALUE(Other, x->reshape(p)), {.x = x, .p = regrouped(d, d.sizes(x))});
    case 11: return d.add(SINTER_VALUE(Other, x->diagonal(k, i, j)), s);
    case 12:
      return d.add(SINTER_VALUE(Other, x->unfold(i, j, k)),
                   {.x = x, .i = dim, .j = d.random.between(1, 3), .k = d.random.between(1, 3)});
    case 13: return add_as_strided(d, x);
    case 14:
      return d.add(SINTER_VALUE(Other, make_view(x, {.dim_order = p})),
                   {.x = x, .p = d.permutation(d[x].dim())});
    default:
      if (!is_complex(d[x].dtype())) return d.add(SINTER_VALUE(Other, x->squeeze()), s);
      return d.add(d.random.one_of({SINTER_VALUE(Other, real(x)), SINTER_VALUE(Other, imag(x))}),
                   s);
  }
}

Operand add_copy(Draft& d, Operand x) {
  const Statement s{.x = x, .y = d.number(), .type = d.dtype()};
  if (d.random.percent(10))
    return d.add(d.random.one_of({SINTER_VALUE(Other, borrowed(x)),
                                  SINTER_VALUE(Other, tensor(x->to_vector<double>()))}),
                 s);
  if (d.is_expression(x) && d.random.percent(70))
    return d.add(SINTER_VALUE(Other, Tensor(x)), {.x = d.last_use(x)});
  return d.add(
      d.random.one_of({SINTER_VALUE(Other, x->contiguous()), SINTER_VALUE(Other, x->to(type)),
                       SINTER_VALUE(Other, x->to(type)), SINTER_VALUE(Fresh, x->clone()),
                       SINTER_VALUE(Fresh, x->clone(MemoryFormat::Contiguous)),
                       SINTER_VALUE(Fresh, x->clone(MemoryFormat::ChannelsLast)),
                       SINTER_VALUE(Fresh, full_like(x, y.number()))}),
      s);
}

Operand add_reduction(Draft& d, Operand x) {
  if (d.random.percent(6)) return add_matmul(d, x);
  const Statement s{.x = x,
                    .i = d.dim_of(x),
                    .p = d.random.percent(15) ? Ints{} : d.dims_of(x),
                    .flag = d.random.percent(60)};
  const Form* usual = d.random.one_of(
      {sum_form(), sum_form(), SINTER_VALUE(Summed, sum(x, -1, flag)),
       SINTER_VALUE(Summed, mean(x, p, flag)), SINTER_VALUE(Fresh, amax(x, p, flag)),
       SINTER_VALUE(Fresh, amin(x, i, flag))});
  const Form* other = d.random.one_of(
      {SINTER_VALUE(Summed, prod(x, i, flag)), SINTER_VALUE(Fresh, any(x, p, flag)),
       SINTER_VALUE(Fresh, all(x, p, flag)), SINTER_VALUE(Fresh, count_nonzero(x, p)),
       SINTER_VALUE(Fresh, argmax(x, i, flag)), SINTER_VALUE(Fresh, argmin(x)),
       SINTER_VALUE(Fresh, min(x, i, flag).values), SINTER_VALUE(Summed, var(x, p, 1, flag)),
       SINTER_VALUE(Summed, norm(x, 2, p, flag)), SINTER_VALUE(Summed, logsumexp(x, p, flag)),
       SINTER_VALUE(Summed, softmax(x, i)), SINTER_VALUE(Summed, log_softmax(x, i)),
       SINTER_VALUE(Fresh, cumsum(x, i)), SINTER_VALUE(Fresh, cumprod(x, i)),
       SINTER_VALUE(Fresh, cummax(x, i).values), SINTER_VALUE(Fresh, cummin(x, i).indices),
       SINTER_VALUE(Fresh, logcumsumexp(x, i))});
  const Operand reduced = d.add(d.random.percent(55) ? usual : other, s);
  if (!s.flag || d.random.percent(40)) return reduced;
  return d.add(d.random.one_of(kArithmetic).form, {.x = x, .y = reduced});
}

// Every element along one dimension of `x` against every one of another tensor, reduced.
Operand add_all_pairs(Draft& d, Operand x) {
  const int64_t dim = d.dim_of(x);
  Ints sizes = d.sizes(x), both = sizes;
  if (sizes.empty()) return x;
  both.push_back(sizes[dim] = d.length_of_dim());
  if (!d.fits(both)) return x;
  const Form* unsqueeze = SINTER_VALUE(Other, x->unsqueeze(i));
  const Statement s{.x = d.add(unsqueeze, {.x = x, .i = dim + 1}),
                    .y = d.add(unsqueeze, {.x = d.partner(sizes, true), .i = dim})};
  x = d.add(d.random.one_of(kArithmetic).form, s);
  for (int left = d.random.between(1, 2); left > 0; --left) x = add_reduction(d, x);
  return x;
}

Operand add_structure(Draft& d, Operand x) {
  const Statement s{.x = x,
                    .i = d.dim_of(x),
                    .j = d.random.between(-2, 3),
                    .p = d.dims_of(x),
                    .flag = d.random.percent(50)};
  switch (d.random.below(16)) {
    case 0:
    case 1:
    case 2: return add_cat(d, x);
    case 3:
    case 4: return add_pad(d, x);
    case 5:
    case 6: return add_stencil(d, x);
    case 7:
    case 8: return d.add(SINTER_VALUE(Fresh, flip(x, p)), s);
    case 9: return d.add(SINTER_VALUE(Fresh, roll(x, j, i)), s);
    case 10: return d.add(SINTER_VALUE(Fresh, roll(x, j)), s);
    case 11:
      return d.add(SINTER_VALUE(Fresh, repeat(x, p)),
                   {.x = x, .p = d.small_numbers(d[x].dim(), 1, 2)});
    case 12: return d.add(SINTER_VALUE(Fresh, diff(x, 1, i)), s);
    case 13:
      return d.add(s.flag ? SINTER_VALUE(Fresh, tril(x, j)) : SINTER_VALUE(Fresh, triu(x, j)), s);
    default:
      return d.add(d.random.one_of({SINTER_VALUE(Fresh, sort(x, i, flag).values),
                                    SINTER_VALUE(Fresh, topk(x, 1, i, flag).indices),
                                    SINTER_VALUE(Fresh, nonzero(x))}),
                   s);
  }
}

Operand add_lookup(Draft& d, Operand x) {
  if (d[x].dim() == 0) return x;
  const int64_t dim = d.dim_of(x);
  Ints sizes = d.sizes(x);
  const int64_t limit =
      std::exchange(sizes[dim], d.random.percent(50) ? sizes[dim] : d.random.between(1, 4));
  switch (d.random.below(6)) {
    case 0:
      return d.add(SINTER_VALUE(Fresh, index_select(x, i, y)),
                   {.x = x, .y = d.indices({sizes[dim]}, limit), .i = dim});
    case 1:
      return d.add(SINTER_VALUE(Fresh, gather(x, i, y)),
                   {.x = x, .y = d.indices(sizes, limit), .i = dim});
    case 2: return d.add(SINTER_VALUE(Fresh, gather(x, i, argmax(x, i, true))), {.x = x, .i = dim});
    case 3:
      return d.add(SINTER_VALUE(Fresh, take(x, y)),
                   {.x = x, .y = d.indices(d.shape(), d[x].numel())});
    case 4:
      return d.add(SINTER_VALUE(Fresh, masked_select(x, y)), {.x = x, .y = d.mask(d.sizes(x))});
    default: break;
  }
  Ints shape = d.shape();
  if (shape.empty()) shape = {1};  // or the index would count as an integer, and give a view
  const Statement s{
      .x = x, .y = d.indices(shape, d[x].size(0)), .z = d.indices(shape, d[x].size(-1))};
  return d.add(d[x].dim() == 1 ? SINTER_VALUE(Fresh, x->index({Tensor(y)}))
                               : SINTER_VALUE(Fresh, x->index({Tensor(y), Ellipsis, Tensor(z)})),
               s);
}

void add_write(Draft& d, Operand out) {
  const int kind = d.random.below(20);
  if (kind < 3) return add_assign(d, out);
  Statement s{.out = out};
  if (kind < 7) {
    const int64_t dim = d.dim_of(out), length = size_of(d, out, dim) * 2 / 3;
    const int64_t room = size_of(d, out, dim) - length;
    s.out = add_narrow(d, out, dim, d.random.between(0, room), length);
    s.x = add_narrow(d, out, dim, d.random.between(0, room), length);
    if (d.random.percent(50)) s.x = d.add(SINTER_VALUE(Elementwise, x + x), {.x = s.x});
  } else {
    s.x = add_source(d, out);
  }
  if (kind == 7) {
    s.y = d.mask(d.sizes(out));
    s.x = d.number();
    d.add(SINTER_ACTION(Write, out.masked_fill_(y, x)), s);
    return;
  }
  if (s.x.variable != s.out.variable) s.x = d.last_use(s.x);
  d.add(
      d.random.percent(55)
          ? SINTER_ACTION(Write, out.copy_(x))
          : d.random.one_of({SINTER_ACTION(Write, out += x), SINTER_ACTION(Write, out *= x),
                             SINTER_ACTION(Write, out.sub_(x, 2)), SINTER_ACTION(Write, out /= x),
                             SINTER_ACTION(Write, out %= x), SINTER_ACTION(Write, out.clamp_(x))}),
      s);
}

}  // namespace sinter::test
