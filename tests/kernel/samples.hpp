// Programs of the kinds that the analyses and the passes are for.
#pragma once

#include <optional>
#include <vector>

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

/// A biquad filter down the rows, with coefficients for each column. With no `few_lanes` at all
/// there is one column, and no VectorLoop.
inline kernel::Program biquads(std::optional<int> few_lanes,
                               kernel::Type type = kernel::Type::F32) {
  using kernel::Value;
  Sketch s;
  kernel::Builder& b = s.builder;
  if (few_lanes)
    b.begin_vector_loop(Sketch::kColumns, s.zero, b.extent(Sketch::kColumns), *few_lanes);
  const Value first = b.variable(s.input(type)), second = b.variable(b.constant(type, 0));
  Value k[5];
  for (Value& coefficient : k) coefficient = s.input(type) / 16;
  s.down_rows([&] {
    const Value s1 = b.read(first), s2 = b.read(second), x = s.input(type, true), y = k[0] * x + s1;
    s.output(y, true);
    b.assign(first, k[1] * x - k[3] * y + s2);
    b.assign(second, k[2] * x - k[4] * y);
  });
  s.output(b.read(first));
  s.output(b.read(second));
  if (few_lanes) b.end_loop();
  return s.finish();
}

/// Each row goes through three Variables, which are assigned to in the order that copies most.
inline kernel::Program delay_line(kernel::Type type) {
  return elementwise([&](Sketch& s) {
    kernel::Builder& b = s.builder;
    std::vector<kernel::Value> line(3);
    for (kernel::Value& variable : line) variable = b.variable(b.constant(type, 1));
    s.down_rows([&] {
      std::vector<kernel::Value> held = {s.input(type, true)};
      for (const kernel::Value variable : line) held.push_back(b.read(variable));
      for (size_t k = 0; k < line.size(); ++k) b.assign(line[k], held[k]);
      s.output(held.back(), true);
    });
  });
}

/// Combines each column's value into one of 8 bins, and then raises a Fault for some columns.
inline kernel::Program histogram(kernel::Combine how, kernel::Type type) {
  using kernel::Type;
  return elementwise([&](Sketch& s) {
    const kernel::Value bin = s.input(Type::I64), value = s.input(type);
    s.builder.scatter(s.operand(Sketch::Role::Output, type, 0), how, value, bin & 7);
    s.builder.fault(bin == 8, bin, 0);
  });
}

/// Combines each row of a matrix into one of four rows, whose elements are `stride` apart.
inline kernel::Program row_scatter(kernel::Combine how, kernel::Type type, kernel::Stride stride) {
  Sketch s;
  s.down_rows([&] {
    const kernel::Value index =
        s.builder.load(s.operand(Sketch::Role::Input, kernel::Type::I64, 0, true));
    s.across_columns([&] {
      s.builder.scatter(s.operand(Sketch::Role::Output, type, stride), how, s.input(type, true),
                        (index & 3) * 5);
    });
  });
  return s.finish();
}

/// Calls `check` with each Combine and some of the types that it takes.
inline void for_each_scatter(const std::function<void(kernel::Combine, kernel::Type)>& check) {
  using enum kernel::Combine;
  using kernel::Type;
  for (const kernel::Combine how : {Sum, Product, Min, Max, Replace})
    for (const Type type : {Type::Bool, Type::I16, Type::F32})
      if (type != Type::Bool || how >= Min) check(how, type);
}

}  // namespace sinter::test
