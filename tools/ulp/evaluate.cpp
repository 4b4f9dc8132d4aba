#include "ulp/evaluate.hpp"

#include <type_traits>

#include "interpreter/interpreter.hpp"
#include "kernel/builder.hpp"
#include "math/helpers.hpp"

namespace sinter::ulp {
namespace {

using kernel::Operand, kernel::Type;

constexpr int kArities[] = {
#define SINTER_FUNCTION(name, arity, ...) arity,
#include "kernel/functions.def"
};

template <class T>
constexpr Type kType = std::is_same_v<T, float>    ? Type::F32
                       : std::is_same_v<T, double> ? Type::F64
                       : std::is_signed_v<T>       ? Type::I64
                                                   : Type::U64;

// out = function(a, b) on rows of dense arrays.
kernel::Program program_for(kernel::Function function, Type type) {
  kernel::Builder builder(2);
  const int out = builder.add_operand({Operand::Role::Output, type, {0, 1}});
  const int a = builder.add_operand({Operand::Role::Input, type, {0, 1}});
  const int b = builder.add_operand({Operand::Role::Input, type, {0, 1}});
  const kernel::Value zero = builder.constant(Type::I64, 0);
  builder.begin_loop(0, zero, builder.extent(0));
  builder.begin_vector_loop(1, zero, builder.extent(1));
  const kernel::Value first = builder.load(a);
  const bool binary = kArities[static_cast<int>(function)] == 2;
  builder.store(out, builder.call(function, first, binary ? builder.load(b) : kernel::Value{}));
  builder.end_loop();
  builder.end_loop();
  return builder.finish();
}

}  // namespace

template <class T>
std::vector<T> evaluate(kernel::Function function, const Arguments<T>& arguments, Isa isa) {
  std::vector<T> results(arguments.a.size());
  if (results.empty()) return results;
  const uint64_t bases[] = {reinterpret_cast<uint64_t>(results.data()),
                            reinterpret_cast<uint64_t>(arguments.a.data()),
                            reinterpret_cast<uint64_t>(arguments.b.data())};
  const int64_t extents[] = {1, std::ssize(results)};
  const int64_t strides[] = {0, 1, 0, 1, 0, 1};
  interpreter::Routine(program_for(function, kType<T>), isa)
      .run({.bases = bases,
            .scalars = nullptr,
            .extents = extents,
            .strides = strides,
            .helpers = math::helper_table(),
            .fault_values = nullptr,
            .hints = 0});
  return results;
}

template std::vector<float> evaluate(kernel::Function, const Arguments<float>&, Isa);
template std::vector<double> evaluate(kernel::Function, const Arguments<double>&, Isa);
template std::vector<int64_t> evaluate(kernel::Function, const Arguments<int64_t>&, Isa);
template std::vector<uint64_t> evaluate(kernel::Function, const Arguments<uint64_t>&, Isa);

}  // namespace sinter::ulp
