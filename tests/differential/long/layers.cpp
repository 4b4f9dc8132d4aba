// The steps that pipelines and loops are made of. Each takes a matrix and gives one.
#include <algorithm>

#include "differential/long/writer.hpp"

namespace sinter::test::writing {
namespace {

// Of a product with windows or with all pairs, which a run op by op must store.
constexpr int64_t kMostProductElements = 1'500'000;

// One of `wanted`, or the first of them if a product that many times the size of `x` is too large.
int64_t width_for(Writer& w, const Var& x, std::initializer_list<int64_t> wanted, int dims = 1) {
  const int64_t width = w.random().one_of(wanted);
  const int64_t elements = x.numel() * width * (dims == 2 ? width : 1);
  return elements <= kMostProductElements ? width : *wanted.begin();
}

Formula padded(In x, int64_t dim, int64_t amount, bool replicate) {
  return pad(x, dim == 1 ? Ints{amount, amount} : Ints{0, 0, amount, amount}, replicate);
}

// Elementwise.

Var activate(Writer& w, const Var& x) {
  const double gain = w.random().one_of({0.9, 1.1, -1.0});
  return activation(w, x * gain + 0.1);
}

Var mix(Writer& w, const Var& x) {
  const Var y = w.earlier(x.sizes());
  switch (w.random().below(5)) {
    case 0: return (x + y) * 0.5;
    case 1: return x * sigmoid(y) + 0.2;
    case 2: return where(x > y, x * 0.5, y);
    case 3: return atan2(x, abs(y) + 1);
    default: return maximum(x - 0.1, y * 0.9);
  }
}

Var gate(Writer& w, const Var& x) {
  const Var shared = Var::as_auto(activation(w, x));
  return shared * sigmoid(shared) + 0.3 * shared + 0.1;
}

Var change_precision(Writer& w, const Var& x) {
  const DType dtype = w.random().one_of({DType::Float64, DType::Float64, DType::BFloat16});
  return to(activation(w, to(x, dtype)), DType::Float32);
}

// Broadcasts and factories.

Var scale_and_shift(Writer& w, const Var& x) {
  const Var p = w.parameter(w.random().percent(50) ? Ints{x.size(1)} : Ints{x.size(0), 1});
  return x * sigmoid(p) + activation(w, p);
}

Var add_positions(Writer& w, const Var& x) {
  const Var rows = unsqueeze(linspace(w, x.size(0)), 1), columns = linspace(w, x.size(1));
  if (w.random().percent(50)) return x * 0.7 + sin(rows * exp(columns) * 5);
  return x * exp(0 - square(rows) - square(columns)) + 0.5;
}

Var add_noise(Writer& w, const Var& x) {
  if (w.random().percent(50)) return x * 0.95 + randn(w, x.sizes()) * 0.1;
  return where(rand(w, x.sizes()) > 0.1, x, 0);
}

Var mask_triangle(Writer& w, const Var& x) { return where(tril(full(w, x.sizes(), 1)) > 0, x, -1); }

// Overlapping windows.

Var filter_along(Writer& w, const Var& x, int64_t dim, int64_t width) {
  const bool replicate = w.random().percent(50);
  const bool crops = w.random().percent(40) && x.size(dim) > 8 * width;
  const Var taps = w.taps({width});
  return sum(unfold(crops ? Formula(x) : padded(x, dim, width / 2, replicate), dim, width) * taps,
             {-1});
}

Var filter(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2);
  return filter_along(w, x, dim, width_for(w, x, {3, 5, 7, 15, 31}));
}

Var separable_blur(Writer& w, const Var& x) {
  const int64_t width = width_for(w, x, {3, 5, 7});
  return filter_along(w, filter_along(w, x, 1, width), 0, width);
}

Var filter_2d(Writer& w, const Var& x) {
  const int64_t width = width_for(w, x, {3, 3, 5, 9}, 2), half = width / 2;
  const bool crops = w.random().percent(50) && std::ranges::min(x.sizes()) > 4 * width;
  const Formula source = crops ? Formula(x) : pad(x, {half, half, half, half}, false);
  const Formula windows = unfold(unfold(source, 0, width), 1, width);
  if (w.random().percent(25)) return amax(windows, {2, 3});
  const Var taps = w.taps({width, width});
  return relu(sum(windows * taps, {2, 3}) + 0.1);
}

Var moving_mean(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2), width = width_for(w, x, {3, 9, 21});
  return x * 0.5 + mean(unfold(padded(x, dim, width / 2, true), dim, width), {-1}) * 0.5;
}

Var five_point_stencil(Writer& w, const Var& x) {
  const Var grid = pad(x, {1, 1, 1, 1}, w.random().percent(50));
  const auto at = [&](int row, int column) {
    return narrow(narrow(grid, 0, row, x.size(0)), 1, column, x.size(1));
  };
  return (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2)) * 0.25;
}

Var periodic_stencil(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2);
  return x + (roll(x, 1, dim) + roll(x, -1, dim) - x * 2) * 0.2;
}

Var pool_and_upsample(Writer& w, const Var& x) {
  const int64_t rows = x.size(0), half = x.size(1) / 2;
  const Var pooled = activation(w, amax(unfold(x, 1, 2, 2), {-1}, true));
  if (half < 2) return x * 0.5 + select(pooled, 2, 0);
  return reshape(expand(pooled, {rows, half, 2}), {rows, 2 * half});
}

// Rearranging.

Var transpose(Writer& w, const Var& x) {
  if (w.random().percent(40)) return permute(x, {1, 0});
  return contiguous(permute(x, {1, 0}));
}

Var perfect_shuffle(Writer& w, const Var& x) {
  const int64_t piles = w.random().percent(50) && x.numel() % 2 == 0 ? 2 : x.size(0);
  return reshape(permute(reshape(x, {piles, -1}), {1, 0}), x.sizes());
}

Var split_heads(Writer& w, const Var& x) {
  const int64_t heads = x.size(1) % 4 == 0 ? 4 : x.size(1) % 2 == 0 ? 2 : 1;
  const Var apart = contiguous(permute(reshape(x, {x.size(0), heads, -1}), {1, 0, 2}));
  return reshape(permute(activation(w, apart), {1, 0, 2}), x.sizes());
}

Var butterfly(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2), half = x.size(dim) / 2;
  const Var a = narrow(x, dim, 0, half), b = narrow(x, dim, half, half);
  if (w.random().percent(50)) return cat((a + b) * 0.7, (a - b) * 0.7, dim);
  Ints sizes = x.sizes();
  sizes[dim] = 2 * half;
  return reshape(stack((a + b) * 0.7, (a - b) * 0.7, dim + 1), sizes);
}

Var couple_halves(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2), half = x.size(dim) / 2;
  const Var a = narrow(x, dim, 0, half), b = narrow(x, dim, half, x.size(dim) - half);
  return cat(b, activation(w, a), dim);
}

Var mirror(Writer& w, const Var& x) { return x * 0.6 + flip(x, w.random().below(2)) * 0.4; }

// Lookups.

Var resample(Writer& w, const Var& x) {
  const int64_t dim = w.random().percent(75) ? 0 : 1;
  return index_select(x, dim, w.labels(x.size(dim), x.size(dim)));
}

Var tone_curve(Writer& w, const Var& x) {
  const Var curve = activation(w, linspace(w, 256) * 3);
  return take(curve, to(clamp(x * 60 + 128, 0, 255), DType::Int64));
}

Var subtract_class_means(Writer& w, const Var& x) {
  const int64_t classes = std::min<int64_t>(x.size(0), w.random().one_of({4, 10, 100}));
  const Var labels = w.labels(x.size(0), classes);
  const Formula means = mean(narrow(x, 0, 0, classes), {1}, true);
  return x - index_select(means, 0, labels) * 0.5;
}

Var pick_best(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2);
  const Var values = w.earlier(x.sizes());
  return (x + gather(values, dim, argmax(x, dim, true))) * 0.5;
}

// Reductions and scans.

Var normalize(Writer& w, const Var& x) {
  const Ints dims = w.random().one_of({Ints{1}, Ints{1}, Ints{0}, Ints{}});
  const int kind = w.random().below(4);
  if (kind == 0) return x * rsqrt(mean(square(x), dims, true) + 0.01);
  if (kind == 1) return x / (amax(abs(x), dims, true) + 0.01);
  if (kind == 2) return (x - mean(x, dims, true)) / sqrt(var(x, dims, true) + 0.01);
  const Var centred = x - mean(x, dims, true);
  return centred * rsqrt(mean(centred * centred, dims, true) + 0.01);
}

Var compete(Writer& w, const Var& x) {
  const int64_t dim = w.random().percent(70) ? 1 : 0;
  if (w.random().percent(40)) return x - logsumexp(x, {dim}, true);
  return softmax(x, dim) * 4 + x * 0.5;
}

Var running_mean(Writer& w, const Var& x) {
  const int64_t dim = w.random().below(2);
  return x * 0.5 + cumsum(x, dim) * (0.5 / static_cast<double>(x.size(dim)));
}

// All pairs.

Var move_to_centres(Writer& w, const Var& x) {
  const Var centres = narrow(x, 0, 0, std::min(x.size(0), width_for(w, x, {2, 8, 32, 200})));
  const Var distances = mean(square(unsqueeze(x, 1) - centres), {2});
  if (w.random().percent(40)) return (x + index_select(centres, 0, argmax(0 - distances, 1))) * 0.5;
  return (x + sum(unsqueeze(softmax(distances * -0.1, 1), 2) * centres, {1})) * 0.5;
}

Var bottleneck(Writer& w, const Var& x) {
  const Var weights = w.parameter({width_for(w, x, {2, 4, 16}), x.size(1)});
  const Var hidden = activation(w, mean(unsqueeze(x, 1) * weights, {2}, true));
  return x * 0.5 + mean(hidden * weights, {1});
}

Var outer_product(Writer& w, const Var& x) {
  return x * 0.5 + activation(w, mean(x, {1}, true)) * cos(mean(x, {0}));
}

struct Layer {
  int weight;
  Var (*apply)(Writer&, const Var&);
};

constexpr Layer kLayers[] = {
    {12, activate},
    {8, mix},
    {2, gate},
    {1, change_precision},
    {4, scale_and_shift},
    {2, add_positions},
    {3, add_noise},
    {1, mask_triangle},
    {4, filter},
    {2, separable_blur},
    {4, filter_2d},
    {2, moving_mean},
    {3, five_point_stencil},
    {3, periodic_stencil},
    {2, pool_and_upsample},
    {3, transpose},
    {3, perfect_shuffle},
    {2, split_heads},
    {3, butterfly},
    {2, couple_halves},
    {1, mirror},
    {3, resample},
    {2, tone_curve},
    {2, subtract_class_means},
    {2, pick_best},
    {7, normalize},
    {3, compete},
    {3, running_mean},
    {3, move_to_centres},
    {2, bottleneck},
    {2, outer_product},
};

}  // namespace

Formula activation(Writer& w, In x) {
  switch (w.random().below(12)) {
    case 0: return sin(x);
    case 1: return erf(x);
    case 2: return sigmoid(x);
    case 3: return gelu(clamp(x, -3, 3));
    case 4: return exp(0 - minimum(abs(x), 8));
    case 5: return log1p(abs(x));
    case 6: return pow(abs(x) + 0.5, 0.4);
    case 7: return sqrt(abs(x) + 0.1);
    case 8:
    case 9: return clamp(x, -2, 2);
    default: return tanh(x);
  }
}

Var any_layer(Writer& w, const Var& x) { return weighted_choice(w.random(), kLayers).apply(w, x); }

}  // namespace sinter::test::writing
