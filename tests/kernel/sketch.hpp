// Small programs over a matrix, written by hand.
#pragma once

#include <algorithm>
#include <functional>

#include "kernel/arithmetic.hpp"
#include "support/trial.hpp"

namespace sinter::test {

/// Axis 0 has one trip, axis 1 the columns, and axis 2 the rows that a Loop may go down.
class Sketch {
 public:
  using Value = kernel::Value;
  using Role = kernel::Operand::Role;
  static constexpr int kColumns = 1, kRows = 2;

  Sketch() { builder.begin_loop(0, zero, builder.extent(0)); }

  int operand(Role role, kernel::Type type, kernel::Stride stride = 1, bool has_rows = false) {
    const kernel::Stride row_stride = has_rows ? kernel::kAnyStride : 0;
    return builder.add_operand({role, type, {0, stride, row_stride}});
  }
  Value input(kernel::Type type, bool has_rows = false) {
    return builder.load(operand(Role::Input, type, 1, has_rows));
  }
  void output(Value value, bool has_rows = false) {
    builder.store(operand(Role::Output, value.type(), 1, has_rows), value);
  }

  void across_columns(const std::function<void()>& body) {
    builder.begin_vector_loop(kColumns, zero, builder.extent(kColumns));
    body();
    builder.end_loop();
  }

  void down_rows(const std::function<void()>& body) {
    builder.begin_loop(kRows, zero, builder.extent(kRows));
    body();
    builder.end_loop();
  }

  kernel::Program finish() {
    builder.end_loop();
    return builder.finish();
  }

  kernel::Builder builder{3};
  const Value zero = builder.bits(kernel::Type::I64, 0);
};

inline kernel::Program elementwise(const std::function<void(Sketch&)>& body) {
  Sketch sketch;
  sketch.across_columns([&] { body(sketch); });
  return sketch.finish();
}

/// A call of a Sketch's program, with dense rows.
inline Launch launch_of(const kernel::Program& program, int64_t columns, int64_t rows = 1) {
  Launch launch{program, {1, columns, rows}, {}};
  for (const kernel::Operand& operand : program.operands) {
    const int64_t stride = operand.strides[Sketch::kColumns];
    const int64_t row_stride =
        operand.strides[Sketch::kRows] ? std::max<int64_t>(columns * stride, 1) : 0;
    launch.strides.insert(launch.strides.end(), {0, stride, row_stride});
  }
  launch.seed = static_cast<uint64_t>(columns * rows);
  return launch;
}

/// The same without infinities and NaNs, which a recurrence would never forget.
inline Launch tame_launch_of(const kernel::Program& program, int64_t columns, int64_t rows = 1) {
  Launch launch = launch_of(program, columns, rows);
  launch.tame = true;
  return launch;
}

}  // namespace sinter::test
