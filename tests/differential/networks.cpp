// The statements that sum products or slide windows: matrix products, attention, convolutions and
// pooling. Each takes what the script has made so far, so that its operands are often pending.
#include <algorithm>
#include <sinter/nn.hpp>

#include "differential/draft.hpp"

namespace sinter::test {
namespace {

// The reference takes one term at a time. So a result may have only a few times as many terms in
// all as a tensor may have elements.
bool affords(Draft& d, const Operand& x, int64_t terms_for_each_element) {
  return d.fits({d[x].numel() / 16 + 1, terms_for_each_element});
}

int64_t affordable_length(Draft& d, const Operand& x) {
  const int64_t length = d.length_of_dim();
  return affords(d, x, length) ? length : d.random.between(1, 4);
}

Operand factor(Draft& d, const Operand& x, const Ints& sizes) {
  return d.partner(sizes, d[x].dtype());
}

// `x` with `rank` dimensions, of which the first ones are merged or new.
Operand with_rank(Draft& d, Operand x, int64_t rank) {
  if (d[x].dim() > rank)
    return d.add(SINTER_VALUE(Other, x->flatten(0, i)), {.x = x, .i = d[x].dim() - rank});
  for (int64_t missing = rank - d[x].dim(); missing > 0; --missing)
    x = d.add(SINTER_VALUE(Other, x->unsqueeze(i)), {.x = x, .i = d[x].dim() > 2});
  return x;
}

Operand add_linear(Draft& d, Operand x) {
  const int64_t outputs = affordable_length(d, x);
  const Statement s{
      .x = x, .y = factor(d, x, {outputs, d[x].size(-1)}), .z = factor(d, x, {outputs})};
  return d.add(d.random.one_of({SINTER_VALUE(Summed, nn::linear(x, y, Tensor(z))),
                                SINTER_VALUE(Summed, nn::linear(x, y)),
                                SINTER_VALUE(Summed, addmm(z, x, y->t(), 2, 3)),
                                SINTER_VALUE(Summed, cdist(x, y))}),
               s);
}

Operand add_einsum(Draft& d, Operand x) {
  x = with_rank(d, x, 3);
  const Ints sizes = d.sizes(x);
  const int64_t length = affordable_length(d, x);
  const Statement s{.x = x,
                    .y = factor(d, x, {sizes[1], sizes[2], length}),
                    .z = factor(d, x, {length, sizes[0]})};
  return d.add(d.random.one_of({SINTER_VALUE(Summed, einsum("abc,bcd->ad", {x, y})),
                                SINTER_VALUE(Summed, einsum("abc,bcd->dba", {x, y})),
                                SINTER_VALUE(Summed, einsum("abc,bcd->cad", {x, y})),
                                SINTER_VALUE(Summed, einsum("abc,da->bd", {x, z})),
                                SINTER_VALUE(Summed, einsum("abc,abc->b", {x, x})),
                                SINTER_VALUE(Summed, einsum("abc,bcd,da->c", {x, y, z})),
                                SINTER_VALUE(Summed, tensordot(x, y))}),
               s);
}

Operand add_attention(Draft& d, Operand x) {
  x = with_rank(d, x, 3);
  Ints sizes = d.sizes(x);
  const int64_t queries = std::exchange(sizes[1], affordable_length(d, x));
  if (sizes[0] % 2 == 0 && d.random.percent(50)) sizes[0] /= 2;
  const Statement s{.x = x,
                    .y = factor(d, x, sizes),
                    .z = factor(d, x, sizes),
                    .w = d.mask({queries, sizes[1]}),
                    .flag = d.random.percent(50)};
  return d.add(
      d.random.one_of(
          {SINTER_VALUE(Summed, nn::scaled_dot_product_attention(x, y, z, {}, 0, flag, {}, true)),
           SINTER_VALUE(Summed,
                        nn::scaled_dot_product_attention(x, y, z, Tensor(w), 0, false, {}, true))}),
      s);
}

// The strides are `q`, the padding `i`, the dilation `j` and the groups `k`.
Operand add_convolution(Draft& d, Operand x) {
  const size_t space = d.random.one_of({1, 2, 2});
  x = with_rank(d, x, static_cast<int64_t>(space) + 2);
  const int64_t channels = d[x].size(1);
  const int64_t groups = d.random.one_of<int64_t>({1, 1, channels, 2 - channels % 2});
  const bool transposed = d.random.percent(30);
  Ints sizes = d.small_numbers(space, 1, 3);
  const int64_t each = groups > 2 || !affords(d, x, 9 * d.length_of_dim())
                           ? d.random.between(1, 2)
                           : affordable_length(d, x);
  if (groups == 0) return x;
  sizes.insert(sizes.begin(),
               {transposed ? channels : groups * each, transposed ? each : channels / groups});
  const Statement s{.x = x,
                    .y = factor(d, x, sizes),
                    .z = factor(d, x, {groups * each}),
                    .i = d.random.between(0, 2 - transposed),
                    .j = d.random.one_of({1, 1, 1, 2}),
                    .k = groups,
                    .q = d.small_numbers(space, 1, d.random.between(1, 3))};
  const Form* forms[2][2] = {
      {SINTER_VALUE(Summed, nn::conv1d(x, y, Tensor(z), q, i, j, k)),
       SINTER_VALUE(Summed, nn::conv2d(x, y, Tensor(z), q, i, j, k))},
      {SINTER_VALUE(Summed, nn::conv_transpose1d(x, y, Tensor(z), q, i, 0, k, j)),
       SINTER_VALUE(Summed, nn::conv_transpose2d(x, y, Tensor(z), q, i, 0, k, j))}};
  return d.add(forms[transposed][space - 1], s);
}

Operand add_pooling(Draft& d, Operand x) {
  x = with_rank(d, x, d.random.between(3, 4));
  const Statement s{.x = x,
                    .i = d.random.between(1, 3),
                    .j = d.random.between(0, 1),
                    .k = d.random.between(1, 2),
                    .p = {d.length_of_dim(), d.random.between(1, 7)},
                    .q = d.small_numbers(2, 2, 3),
                    .flag = d.random.percent(40)};
  return d.add(
      d.random.one_of(
          {SINTER_VALUE(Fresh, nn::max_pool2d(x, q, i, j, k, flag)),
           SINTER_VALUE(Fresh, nn::max_pool2d(x, q)),
           SINTER_VALUE(Summed, nn::avg_pool2d(x, q, i, j, flag, k == 1)),
           SINTER_VALUE(Summed, nn::avg_pool2d(x, q)),
           SINTER_VALUE(Summed, nn::adaptive_avg_pool2d(x, p)),
           SINTER_VALUE(Summed, nn::interpolate(x, p)),
           SINTER_VALUE(Summed, nn::interpolate(x, p, nn::Interpolation::Bilinear, flag, k == 1))}),
      s);
}

// What follows a sum of products may run in its tiles.
Operand with_epilogue(Draft& d, Operand x) {
  return d.random.percent(50) ? add_elementwise(d, x) : x;
}

}  // namespace

Operand add_matmul(Draft& d, Operand x) {
  if (d[x].dim() == 0) return x;
  Ints sizes = {d[x].size(-1)};
  if (d.random.percent(80)) sizes.push_back(affordable_length(d, x));
  if (sizes.size() == 2 && d[x].dim() > 2 && d.random.percent(40))
    sizes.insert(sizes.begin(), d[x].size(-3));
  return d.add(SINTER_VALUE(Summed, matmul(x, y, MatmulMode::Reproducible)),
               {.x = x, .y = factor(d, x, sizes)});
}

Operand add_product(Draft& d, Operand x) {
  if (d[x].dim() == 0) return x;
  const auto add = d.random.one_of({add_matmul, add_matmul, add_linear, add_einsum, add_attention});
  return with_epilogue(d, add(d, x));
}

Operand add_window(Draft& d, Operand x) {
  return with_epilogue(d, d.random.percent(60) ? add_convolution(d, x) : add_pooling(d, x));
}

}  // namespace sinter::test
