// Programs of the kinds that the analyses and the passes are for.
#pragma once

#include "kernel/sketch.hpp"

namespace sinter::test {

/// Three long functions in a row, and an input that is needed again at the end.
inline kernel::Program function_chain() {
  return elementwise([](Sketch& s) {
    const kernel::Value x = s.input(kernel::Type::F32);
    s.output(erf(tanh(sin(x))) + x);
  });
}

/// Combines each column of a matrix, and also stores the running results.
inline kernel::Program column_scan(kernel::Combine combine, kernel::Type type) {
  return elementwise([&](Sketch& s) {
    s.builder.begin_loop(Sketch::kRows, s.zero, s.builder.extent(Sketch::kRows));
    const kernel::Value running = s.builder.accumulate(combine, s.input(type, true));
    s.output(running, true);
    s.builder.end_loop();
    s.output(s.builder.total(running));
  });
}

}  // namespace sinter::test
