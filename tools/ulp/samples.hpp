// Arguments to measure errors at.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "ulp/evaluate.hpp"
#include "ulp/subjects.hpp"

namespace sinter::ulp {

/// Zeros, infinities, NaN, the ends of T's ranges, small integers and halves, with both signs.
template <class T>
std::vector<T> special_values();

/// Each of those, or each pair of them.
template <class T>
Arguments<T> special_arguments(const Subject& subject);

/// A mix of all bit patterns, of everyday sizes, and of the places where algorithms are weak. One
/// seed gives the same arguments on every machine.
template <class T>
Arguments<T> random_arguments(const Subject& subject, int64_t count, uint64_t seed);

/// Every value whose two parts are `special_values`.
template <class T>
std::vector<std::complex<T>> special_complex_values();

/// Parts from the same mix as `random_arguments`, and values near the axes and the unit circle.
template <class T>
std::vector<std::complex<T>> random_complex_values(int64_t count, uint64_t seed);

/// `count` floats whose bits go up from `first` in steps of `step`, and wrap around.
Arguments<float> floats_from(uint32_t first, uint32_t step, int64_t count);

}  // namespace sinter::ulp
