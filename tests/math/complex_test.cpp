// The complex functions against the C library's in long double, which also knows Annex G.
#include "math/same_bits.hpp"
#include "support/backends.hpp"
#include "ulp/complex_measure.hpp"
#include "ulp/samples.hpp"

namespace sinter::ulp {
namespace {

template <class T>
void expect_bounds_on(const std::vector<std::complex<T>>& values) {
  for (const ComplexSubject& subject : complex_subjects()) {
    const ComplexWorst worst = measure(subject, values);
    EXPECT_LE(worst.error, subject.bound) << to_text(subject, worst);
    // No function is better than rounding, so a smaller figure means that nothing was measured.
    EXPECT_GE(worst.error, 0.45) << subject.name;
  }
}

SINTER_BACKEND_SUITE(ComplexFunctions);

TEST_P(ComplexFunctions, KeepTheirBoundsAtSpecialValues) {
  expect_bounds_on(special_complex_values<float>());
  expect_bounds_on(special_complex_values<double>());
}

TEST_P(ComplexFunctions, KeepTheirBoundsOnASample) {
  expect_bounds_on(random_complex_values<float>(10'000, 1));
  expect_bounds_on(random_complex_values<double>(10'000, 1));
}

template <class T>
void expect_one_answer(const ComplexSubject& subject) {
  using Complex = std::complex<T>;
  std::vector<Complex> values = random_complex_values<T>(5'000, 2);
  for (const Complex z : special_complex_values<T>()) values.push_back(z);
  const Tensor z = tensor(values), w = tensor(std::vector(values.rbegin(), values.rend()));
  const auto on = [&](Backend backend) {
    set_backend(backend);
    return subject.compute(z, w).template to_vector<Complex>();
  };
  const std::vector<Complex> native = on(Backend::Jit), interpreted = on(Backend::Interpreter);
  set_backend(Backend::Auto);
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_TRUE(same_bits(native[i].real(), interpreted[i].real()) &&
                same_bits(native[i].imag(), interpreted[i].imag()))
        << subject.name << " of " << values[i] << " is " << native[i] << " or " << interpreted[i];
  }
}

TEST(BothBackends, GiveTheSameComplexBits) {
  if (!jit_available()) GTEST_SKIP() << "needs the JIT";
  for (const ComplexSubject& subject : complex_subjects()) {
    expect_one_answer<float>(subject);
    expect_one_answer<double>(subject);
  }
}

}  // namespace
}  // namespace sinter::ulp
