// Runs one of the library's math functions over arrays.
#pragma once

#include <vector>

#include "kernel/program.hpp"
#include "support/isa.hpp"

namespace sinter::ulp {

/// Two arrays of one length. A function of one argument ignores `b`.
template <class T>
struct Arguments {
  std::vector<T> a, b;

  void add(T first, T second = 0) {
    a.push_back(first);
    b.push_back(second);
  }
};

/// With the interpreter's loops for `isa`. T is float, double, int64_t or uint64_t.
template <class T>
std::vector<T> evaluate(kernel::Function function, const Arguments<T>& arguments,
                        Isa isa = active_isa());

}  // namespace sinter::ulp
