// Prices two options by Monte Carlo, and compares the estimates with their closed forms.
//
// Random numbers are lazy, so the European option's four million draws are made inside the kernel
// that sums the payoffs, and are never stored.
#include <cmath>
#include <cstdio>
#include <sinter/sinter.hpp>

#include "check.hpp"

using namespace sinter;

namespace {

constexpr double kSpot = 100, kStrike = 105, kRate = 0.03, kVolatility = 0.25, kYears = 1;
constexpr double kDrift = kRate - kVolatility * kVolatility / 2;  // of the price's logarithm

struct Estimate {
  double price, standard_error;
};

Estimate price_call(const Tensor& final_prices) {
  const Tensor payoffs = std::exp(-kRate * kYears) * relu(final_prices - kStrike);
  const Tensor first = mean(payoffs), second = mean(square(payoffs));
  eval(first, second);  // together, so that they share a pass

  const double price = first.item<double>();
  const double variance = second.item<double>() - price * price;
  return {price, std::sqrt(variance / static_cast<double>(payoffs.numel()))};
}

// Pays on the price at expiry.
Estimate european_call(int64_t paths, Generator& random) {
  const Tensor shocks = kVolatility * std::sqrt(kYears) * randn({paths}, random);
  return price_call(kSpot * exp(kDrift * kYears + shocks));
}

// Pays on the geometric mean of the price at evenly spaced dates.
Estimate asian_call(int64_t paths, int64_t dates, Generator& random) {
  const double step = kYears / static_cast<double>(dates);
  const Tensor moves =
      kDrift * step + kVolatility * std::sqrt(step) * randn({paths, dates}, random);
  return price_call(kSpot * exp(mean(cumsum(moves, 1), 1)));
}

// Black's formula for a call on kSpot * exp(x), where x is normal.
double exact_call(double mean, double variance) {
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  const double spread = std::sqrt(variance);
  const double d = (std::log(kSpot / kStrike) + mean) / spread;
  const double forward = kSpot * std::exp(mean + variance / 2);
  return std::exp(-kRate * kYears) * (forward * normal_cdf(d + spread) - kStrike * normal_cdf(d));
}

void report(const char* name, Estimate estimate, double exact) {
  std::printf("%-14s %.4f +- %.4f, exact %.4f\n", name, estimate.price, estimate.standard_error,
              exact);
  example::check(std::abs(estimate.price - exact) < 4 * estimate.standard_error,
                 "the estimate is within four standard errors of the closed form");
}

}  // namespace

int main() {
  return example::run([] {
    Generator random(2024);
    const double drift = kDrift * kYears, variance = kVolatility * kVolatility * kYears;

    report("European call", european_call(4'000'000, random), exact_call(drift, variance));
    example::check(example::launches() == 1, "one kernel drew, priced and summed the paths");

    constexpr int kDates = 52;
    constexpr double n = kDates;
    report("Asian call", asian_call(50'000, kDates, random),
           exact_call(drift * (n + 1) / (2 * n), variance * (n + 1) * (2 * n + 1) / (6 * n * n)));
  });
}
