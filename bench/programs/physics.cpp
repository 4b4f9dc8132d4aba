// Geometry, detectors, fractals, particles, spectra and transport.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "programs.hpp"

namespace programs {
namespace {

using namespace std::complex_literals;

Tensors arc_distance(Tensor lat_from, Tensor lon_from, Tensor lat_to, Tensor lon_to) {
  const Tensor north = sin((lat_to - lat_from) / 2), east = sin((lon_to - lon_from) / 2);
  const Tensor haversine = square(north) + square(east) * cos(lat_from) * cos(lat_to);
  return {atan2(sqrt(haversine), sqrt(1 - haversine)) * 2};
}

/// There is no `histogram`, and `histc` takes no weights.
Tensor histogram(const Tensor& values, int64_t bins, const Tensor& weights) {
  const Tensor low = amin(values), high = amax(values);
  const Tensor bin = clamp_max(((values - low) / (high - low) * bins).to(DType::Int64), bins - 1);
  return zeros({bins}, weights.dtype()).index_add_(0, bin, weights);
}

/// The mean of `light` in rings of equal width, by two histograms.
Tensors azimint_hist(Tensor light, Tensor reach, int64_t rings) {
  return {histogram(reach, rings, light) / histogram(reach, rings, ones_like(light))};
}

Tensors compute(Tensor bounded, Tensor free, int64_t gain, int64_t weight, int64_t offset) {
  return {gain * clamp(bounded, 2, 10) + weight * free + offset};
}

Tensors go_fast(Tensor matrix) {
  const auto cell = matrix.accessor<const double, 2>();
  double shift = 0;
  for (int64_t k = 0; k < matrix.size(0); ++k) shift += std::tanh(cell(k, k));
  return {matrix + shift};
}

Tensor plane(int64_t side) {
  return linspace(-2, 0.5, side, DType::Float64) +
         linspace(-1.25, 1.25, side, DType::Float64).unsqueeze(1) * 1i;
}

/// Updates the points that have not escaped, through a mask.
Tensors mandelbrot1(int64_t side, int64_t rounds) {
  const Tensor seeds = plane(side);
  const Tensor orbit = zeros_like(seeds), age = zeros_like(seeds, DType::Int64);
  for (int64_t k = 0; k < rounds; ++k) {
    const Tensor alive = abs(orbit) < 2;
    age.index_put_({alive}, k);
    orbit.index_put_({alive}, square(orbit.index({alive})) + seeds.index({alive}));
  }
  age.index_put_({age == rounds - 1}, 0);
  return {orbit, age};
}

Tensor gaps(const Tensor& places, int64_t axis) {
  const Tensor column = places.slice(1, axis, axis + 1);
  return column.t() - column;
}

Tensor pull(const Tensor& places, const Tensor& weights) {
  const Tensor gx = gaps(places, 0), gy = gaps(places, 1), gz = gaps(places, 2);
  const Tensor falloff = square(gx) + square(gy) + square(gz) + 0.01;
  const Tensor apart = falloff > 0;
  falloff.index_put_({apart}, pow(falloff.index({apart}), -1.5));
  return cat(
      {matmul(gx * falloff, weights), matmul(gy * falloff, weights), matmul(gz * falloff, weights)},
      1);
}

std::pair<Tensor, Tensor> energies(const Tensor& places, const Tensor& speeds,
                                   const Tensor& weights) {
  const Tensor nearness =
      sqrt(square(gaps(places, 0)) + square(gaps(places, 1)) + square(gaps(places, 2)));
  const Tensor apart = nearness > 0;
  nearness.index_put_({apart}, 1 / nearness.index({apart}));
  return {sum(weights * square(speeds)) / 2, -sum(triu(weights * weights.t() * nearness, 1))};
}

/// Leapfrog steps under softened gravity, with the energies after each.
Tensors nbody(Tensor places, Tensor speeds, Tensor weights, int64_t steps, double tick) {
  speeds -= mean(weights * speeds, 0) / mean(weights);
  const Tensor kinetic = empty({steps + 1}, DType::Float64), potential = empty_like(kinetic);
  const auto record = [&](int64_t step) {
    const auto [moving, bound] = energies(places, speeds, weights);
    kinetic[step] = moving;
    potential[step] = bound;
  };
  record(0);
  Tensor force = pull(places, weights);
  for (int64_t step = 1; step <= steps; ++step) {
    speeds += force * (tick / 2);
    places += speeds * tick;
    force = pull(places, weights);
    speeds += force * (tick / 2);
    record(step);
  }
  return {kinetic, potential};
}

Tensor phases(int64_t rows, int64_t columns, int64_t period) {
  const Tensor turns = outer(arange(rows, DType::Float64), arange(columns, DType::Float64));
  return exp(turns * (-2i * std::numbers::pi / static_cast<double>(period)));
}

Tensors stockham_fft(Tensor signal, int64_t radix) {
  const Tensor butterfly = phases(radix, radix, radix);
  for (int64_t done = 1; done < signal.size(0); done *= radix) {
    const Tensor shuffled = signal.reshape({done, radix, -1}).permute({1, 0, 2});
    const Tensor turned = shuffled * phases(radix, done, radix * done).unsqueeze(2);
    signal.copy_(matmul(butterfly, turned.reshape({radix, -1})).flatten());
  }
  return {signal};
}

/// The self-energy of electrons that scatter off phonons, from many tiny products.
Tensors scattering(Tensor partners, Tensor coupling, Tensor electrons, Tensor phonons) {
  const Tensor total = zeros_like(electrons);
  const auto partner = partners.accessor<const int64_t, 2>();
  const auto add_terms = [&](int64_t momentum, int64_t level, int64_t wave, int64_t mode) {
    for (int64_t first = 0; first < phonons.size(4); ++first)
      for (int64_t second = 0; second < phonons.size(5); ++second)
        for (int64_t atom = 0; atom < partners.size(0); ++atom)
          for (int64_t bond = 0; bond < partners.size(1); ++bond) {
            const Tensor link = coupling.index({atom, bond});
            const Tensor left =
                matmul(electrons.index({momentum, level - mode, partner(atom, bond)}), link[first]);
            const Tensor right =
                link[second] * phonons.index({wave, mode, atom, bond, first, second});
            total.index({momentum, level, atom}) += matmul(left, right);
          }
  };
  for (int64_t momentum = 0; momentum < electrons.size(0); ++momentum)
    for (int64_t level = 0; level < electrons.size(1); ++level)
      for (int64_t wave = 0; wave < phonons.size(0); ++wave)
        for (int64_t mode = 0; mode < std::min(phonons.size(1), level + 1); ++mode)
          add_terms(momentum, level, wave, mode);
  return {total};
}

}  // namespace

Table physics() {
  return {PROGRAM(arc_distance), PROGRAM(azimint_hist), PROGRAM(compute),      PROGRAM(go_fast),
          PROGRAM(mandelbrot1),  PROGRAM(nbody),        PROGRAM(stockham_fft), PROGRAM(scattering)};
}

}  // namespace programs
