// The generator's choices, each at the sizes and values that random programs seldom reach.
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "jit/native.hpp"
#include "kernel/first_release.hpp"
#include "kernel/sketch.hpp"
#include "math/helpers.hpp"

namespace sinter::test {
namespace {

using namespace kernel;

// Runs `a / divisor` on chosen numbers.
template <class T>
class Division {
 public:
  Division(Type type, Isa isa)
      : native_(
            elementwise([&](Sketch& s) { s.output(s.input(type) / s.builder.scalar(type, 0)); }),
            isa) {}

  bool runs() const { return native_.runs(); }

  std::vector<T> operator()(const std::vector<T>& dividends, T divisor) const {
    std::vector<T> quotients(dividends.size());
    uint64_t scalar = 0;
    std::memcpy(&scalar, &divisor, sizeof(T));
    const uint64_t bases[] = {reinterpret_cast<uint64_t>(dividends.data()),
                              reinterpret_cast<uint64_t>(quotients.data())};
    const int64_t extents[] = {1, std::ssize(dividends), 1}, strides[] = {0, 1, 0, 0, 1, 0};
    native_({bases, &scalar, extents, strides, math::helper_table(), nullptr, 0});
    return quotients;
  }

 private:
  Native native_;
};

// Dividends whose quotient by an odd `divisor` of full precision is all but halfway between two
// floats: a * 2^k = divisor * m + s, for a small s.
template <class T>
std::vector<T> nearly_halfway(uint64_t divisor) {
  constexpr int kDigits = std::numeric_limits<T>::digits;
  uint64_t inverse = divisor;
  for (int round = 0; round < 5; ++round) inverse *= 2 - divisor * inverse;
  std::vector<T> dividends;
  for (const int k : {kDigits, kDigits + 1})
    for (int64_t s = -63; s < 64; s += 2) {
      const uint64_t m = (-s * inverse & ((uint64_t{1} << k) - 1)) | uint64_t{1} << kDigits;
      dividends.push_back(static_cast<T>((static_cast<__int128_t>(divisor) * m + s) >> k));
    }
  return dividends;
}

template <class T>
void check_float_division(Type type, Isa isa) {
  using Limits = std::numeric_limits<T>;
  const Division<T> divide(type, isa);
  if (!divide.runs()) return;
  const auto check = [&](const std::vector<T>& dividends, T divisor) {
    const std::vector<T> quotients = divide(dividends, divisor);
    for (size_t i = 0; i < dividends.size(); ++i) {
      const T got = quotients[i], wanted = dividends[i] / divisor;
      if (std::isnan(wanted) ? !std::isnan(got) : std::memcmp(&got, &wanted, sizeof(T)) != 0)
        FAIL() << std::hexfloat << dividends[i] << " / " << divisor << " gives " << got;
    }
  };
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const uint64_t divisor = (random.bits() | uint64_t{1} << 63) >> (64 - Limits::digits) | 1;
    check(nearly_halfway<T>(divisor), std::ldexp(static_cast<T>(divisor), -Limits::digits));
  }
  const T divisors[] = {3, -3, 0, 1e-9, 1e9, Limits::min(), Limits::max(), Limits::infinity()};
  const int gap = Limits::max_exponent / 32;
  for (const T divisor : divisors) {
    for (const T edge : {T{0}, -T{0}, Limits::max(), -Limits::infinity(), Limits::quiet_NaN()})
      check(std::vector<T>(256, edge), divisor);
    for (int power = Limits::min_exponent - 20; power < Limits::max_exponent; power += gap) {
      std::vector<T> dividends(256);
      for (T& dividend : dividends) dividend = std::ldexp(static_cast<T>(random.real()), power);
      check(dividends, divisor);
    }
  }
}

template <class T>
void check_integer_division(Type type, Isa isa) {
  const Division<T> divide(type, isa);
  Random random(2);
  for (int round = 0; divide.runs() && round < 300; ++round) {
    const int shift = random.below(8 * sizeof(T));
    const T divisor = std::max<T>(static_cast<T>(random.bits()) >> random.below(8 * sizeof(T)), 1);
    std::vector<T> dividends(200);
    for (T& dividend : dividends) {
      const T multiple = (static_cast<T>(random.bits()) >> shift) / divisor * divisor;
      dividend = static_cast<T>(static_cast<uint64_t>(multiple) - random.below(2));
    }
    const std::vector<T> quotients = divide(dividends, divisor);
    for (T& dividend : dividends) dividend /= divisor;
    ASSERT_EQ(quotients, dividends) << "divided by " << +divisor;
  }
}

TEST_P(EveryIsa, FloatDivisionByAScalarRoundsCorrectly) {
  check_float_division<float>(Type::F32, GetParam());
  check_float_division<double>(Type::F64, GetParam());
}

TEST_P(EveryIsa, IntegerDivisionByAScalarIsExactAroundMultiples) {
  check_integer_division<uint16_t>(Type::U16, GetParam());
  check_integer_division<int32_t>(Type::I32, GetParam());
  check_integer_division<uint32_t>(Type::U32, GetParam());
  check_integer_division<int64_t>(Type::I64, GetParam());
}

// A Trial's memory ends at a page, so each length starts at another alignment.
TEST_P(EveryIsa, StreamingChangesNoResultAtAnyAlignment) {
  const Program program = elementwise([](Sketch& s) {
    const Value x = s.input(Type::F32);
    s.output(x + 1);
    s.output(convert(x, Type::I16));
    const int pixels = s.operand(Sketch::Role::Output, Type::F32, 3);
    for (int channel = 0; channel < 3; ++channel) s.builder.store(pixels, x * channel, channel);
  });
  const Native native(program, GetParam());
  for (int columns = 1024; columns < 1058; columns += 3) {
    Launch launch = launch_of(program, columns);
    launch.hints = kBypassCache | kPrefetch | kSeveralPages;
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

TEST_P(EveryIsa, ColumnsAccumulateInOrderOverManyBlocks) {
  Sketch s;
  Builder& b = s.builder;
  s.across_columns([&] {
    const Value weight = s.input(Type::F32), rows = b.extent(Sketch::kRows);
    const Value first = b.begin_loop(kNoAxis, s.zero, rows, s.zero + 4);
    b.begin_loop(Sketch::kRows, first, min(first + 4, rows));
    const Value x = s.input(Type::F32, true);
    const Value sum = b.accumulate(Combine::Sum, x * weight), top = b.accumulate(Combine::Max, x);
    s.output(sum, true);
    b.end_loop();
    const Value whole_sum = b.accumulate(Combine::Sum, convert(b.total(sum), Type::F64));
    const Value whole_top = b.accumulate(Combine::Max, b.total(top));
    b.end_loop();
    s.output(b.total(whole_sum));
    s.output(b.total(whole_top) - weight);
  });
  const Program program = s.finish();
  const Native native(program, GetParam());
  for (const int columns : {3, 1024, 2100}) {
    Launch launch = launch_of(program, columns, 9);
    launch.tame = columns == 1024;
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

// Narrow inputs keep whole chunks of I32 on the short way.
TEST_P(EveryIsa, FlooredDivisionAgreesForEverySign) {
  for (const Type type : {Type::I8, Type::I16, Type::I32, Type::I64}) {
    const Program program = elementwise([&](Sketch& s) {
      const Value scalar = s.builder.scalar(type, 0), x = s.input(type);
      for (const Type narrow : {Type::U16, Type::I16})
        s.output(floor_div(convert(s.input(narrow), type), scalar));
      for (const Value quotient : {floor_div(x, scalar), floor_div(scalar, x),
                                   floor_div(x, s.input(type)), floor_div(scalar - 1, scalar)})
        s.output(quotient);
    });
    const Native native(program, GetParam());
    const int64_t least = INT64_MIN >> (64 - 8 * size_of(type));
    for (const int64_t scalar : std::initializer_list<int64_t>{100, 1, 0, -1, -7, least, ~least}) {
      Launch launch = launch_of(program, 500);
      launch.scalars = {static_cast<uint64_t>(scalar)};
      ASSERT_TRUE(native.agrees(Trial(launch))) << scalar;
    }
  }
}

TEST_P(EveryIsa, AProgramOfTheFirstReleaseCompilesAndAgrees) {
  const Program program = deserialize(bytes_of_first_release());
  EXPECT_TRUE(Native(program, GetParam()).agrees(Trial(launch_of(program, 3001))));
}

TEST_P(EveryIsa, ExpAgreesFromUnderflowToOverflow) {
  for (const Type type : {Type::F32, Type::F64}) {
    const Program program = elementwise([&](Sketch& s) {
      s.output(exp(convert(s.input(Type::I16), type) * (type == Type::F32 ? 0x1p-8 : 0x1p-5)));
      s.output(exp(s.input(type)));
    });
    ASSERT_TRUE(Native(program, GetParam()).agrees(Trial(launch_of(program, 20'003))));
  }
}

// Narrow inputs keep whole chunks on the short way, which random numbers would leave at once.
TEST_P(EveryIsa, SmallLongsConvertLikeLargeOnes) {
  const Program program = elementwise([](Sketch& s) {
    for (const Type narrow : {Type::I32, Type::U32, Type::U16}) {
      const Value x = s.input(narrow);
      s.output(convert(convert(x, Type::I64), Type::F32));
      s.output(convert(convert(x, Type::U64), Type::F64));
      s.output(convert(convert(x, Type::F64) * 0.75, Type::I64));
      s.output(convert(convert(x, Type::F32), Type::U64));
    }
  });
  EXPECT_TRUE(Native(program, GetParam()).agrees(Trial(launch_of(program, 300))));
}

// Tame numbers stay in the main loop, and the others are retried in the narrow one.
TEST_P(EveryIsa, FunctionsWithTablesAndHelpersAgreeInBothLoops) {
  for (const Type type : {Type::F32, Type::F64}) {
    const Program program = elementwise([&](Sketch& s) {
      const Value x = s.input(type);
      s.output(type == Type::F32 ? erf(x) : fmod(x, s.input(type)));
      s.output(sin(x));
    });
    const Native native(program, GetParam());
    for (const bool tame : {true, false}) {
      Launch launch = launch_of(program, 333);
      launch.tame = tame;
      ASSERT_TRUE(native.agrees(Trial(launch)));
    }
  }
}

// Softmax, whose stages run on different rows at once unless the rows are long.
TEST_P(EveryIsa, RowsKeepTheirOwnTotalsAndScratch) {
  Sketch s;
  Builder& b = s.builder;
  const int x = b.add_operand({Sketch::Role::Input, Type::F32, {kAnyStride, 1, 0}});
  const int y = b.add_operand({Sketch::Role::Output, Type::F32, {kAnyStride, 1, 0}});
  const int kept = s.operand(Sketch::Role::Scratch, Type::F32);
  Value top, sum;
  s.across_columns([&] { top = b.accumulate(Combine::Max, b.load(x)); });
  s.across_columns([&] {
    const Value power = exp(b.load(x) - b.total(top));
    sum = b.accumulate(Combine::Sum, power);
    b.store(kept, power);
  });
  s.across_columns([&] { b.store(y, b.load(kept) / b.total(sum) + b.total(top)); });
  const Program program = s.finish();
  const Native native(program, GetParam());
  for (const auto& [rows, columns] : {std::pair{1, 10}, {2, 100}, {7, 300}, {3, 2100}}) {
    const Launch launch{.program = program,
                        .extents = {rows, columns, 1},
                        .strides = {columns, 1, 0, columns, 1, 0, 0, 1, 0},
                        .aliases = {{y, x}},
                        .tame = true};
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

TEST_P(EveryIsa, ALongChainGivesTheSameBitsInPlace) {
  const Program program = elementwise([](Sketch& s) {
    const Value x = s.input(Type::U64), first = philox(x, x);
    const Value second = philox(first, x) ^ first;
    s.output(second);
    s.output(philox(second, first) + x);
  });
  const Native native(program, GetParam());
  for (const int columns : {5, 256, 777}) {
    Launch launch = launch_of(program, columns);
    launch.aliases = {{1, 0}};
    ASSERT_TRUE(native.agrees(Trial(launch)));
  }
}

}  // namespace
}  // namespace sinter::test
