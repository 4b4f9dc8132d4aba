// What a scan refuses, and how it says so.
#include "scan/plain.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(ScanErrors);

// Runs `use` on the state, in the body of a scan.
template <class Use>
void in_a_body(Use use) {
  scan({zeros({3})}, {ones({4, 3})}, [&](const auto& state, const auto&) -> Scanned {
    use(state[0]);
    return {state, {}};
  });
}

TEST_P(ScanErrors, ABodyCannotReadWriteOrDraw) {
  const Tensor outside = zeros({3}).eval();
  outside += 1;
  EXPECT_ERROR(in_a_body([](const Tensor& s) { sum(s).item<float>(); }), ValueError, "where()");
  EXPECT_ERROR(in_a_body([](const Tensor& s) { (s + 1).data<float>(); }), ValueError, "an output");
  EXPECT_ERROR(in_a_body([](const Tensor& s) { explain(s); }), ValueError, "no value to read");
  EXPECT_ERROR(in_a_body([](const Tensor& s) { s += 1; }), ValueError, "cannot write");
  EXPECT_ERROR(in_a_body([&](const Tensor&) { outside += 1; }), ValueError, "cannot write");
  EXPECT_ERROR(in_a_body([&](const Tensor&) { outside.mutable_data<float>(); }), ValueError,
               "y = y");
  EXPECT_ERROR(in_a_body([](const Tensor& s) { empty({3}).copy_(s); }), ValueError, "to write out");
  EXPECT_ERROR(in_a_body([](const Tensor&) { randn({3}); }), ValueError, "lazy randn()");
  EXPECT_EQ(sum(outside + rand({3}) * 0).item<float>(), 3);
}

TEST_P(ScanErrors, ABodyMayEvaluateAndUseConstants) {
  const Tensor half = tensor(1.0) / 2;
  const Body body = [&](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor next = (s[0] * half.item<float>() + x[0] * tensor({1.0F, 2.0F})).eval();
    eval(next, s[0]);
    return {{next}, {}};
  };
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({2})}, {noise({5, 2})}, body));
}

TEST_P(ScanErrors, ATensorOfTheBodyHasNoValueAfterIt) {
  Tensor escaped;
  in_a_body([&](const Tensor& s) { escaped = s * 2; });
  EXPECT_ERROR(escaped.eval(), ValueError, "return it as an output");
  EXPECT_ERROR(sum(escaped), ValueError, "no value outside");
  EXPECT_ERROR(in_a_body([&](const Tensor& s) { sum(s + escaped); }), ValueError,
               "no value outside");
}

TEST_P(ScanErrors, AStateKeepsItsForm) {
  const auto returning = [](const Tensors& next) {
    scan({zeros({3})}, {}, [&](const auto&, const auto&) { return Scanned{next, {}}; },
         {.steps = 2});
  };
  EXPECT_ERROR(returning({}), ValueError, "has 1 tensors, but the body returns 0");
  EXPECT_ERROR(returning({zeros({2, 3})}), ShapeError,
               "state 0 has sizes [3], but the body returns [2, 3]");
  EXPECT_ERROR(returning({zeros({3}, DType::Float64)}), TypeError,
               "Float32, but the body returns Float64");
  EXPECT_ERROR(returning({Tensor()}), ValueError, "undefined");
}

TEST_P(ScanErrors, TheStepsMustBeKnown) {
  const Tensors state = {zeros({3})};
  EXPECT_ERROR(scan(state, {}, leaky_sum), ValueError, "give `steps`");
  EXPECT_ERROR(scan(state, {}, leaky_sum, {.steps = -1}), ValueError, "is -1");
  EXPECT_ERROR(scan(state, {ones({4, 3}), ones({5, 3})}, leaky_sum), ShapeError, "input 1 has 5");
  EXPECT_ERROR(scan(state, {ones({4, 3})}, leaky_sum, {.dim = 2}), IndexError, "scan");
  EXPECT_ERROR(scan(state, {ones({})}, leaky_sum), ShapeError, "no dimensions");
}

TEST_P(ScanErrors, AFaultInAStepIsKeptWithTheResults) {
  const Tensor table = noise({10, 2});
  for (const bool is_replayed : {false, true}) {
    const Body body = [&](const Tensors& s, const Tensors&) -> Scanned {
      const Tensor found = index_select(table, 0, s[0]).select(1, 0);
      return {{(is_replayed ? roll(s[0], 1) : s[0]) + 3}, {found}};
    };
    const Tensor y = scan({zeros({4000}, DType::Int64)}, {}, body, {.steps = 5}).outputs[0];
    const Tensor out = ones({5, 4000}).eval();
    EXPECT_ERROR(out.copy_(y), IndexError, "index_select: index 12 is out of range");
    EXPECT_EQ(sum(out).item<float>(), 20000);
    EXPECT_ERROR(y.eval(), IndexError, "index 12");
  }
}

TEST_P(ScanErrors, AFaultGoesWithEveryResultWhicheverIsAskedFor) {
  for (const bool is_replayed : {false, true}) {
    const Body body = [&](const Tensors& s, const Tensors&) -> Scanned {
      const Tensor share = floor_divide(6, s[0]);
      return {{s[0] - 1}, {is_replayed ? cumsum(share, 0) : share}};
    };
    const Tensor last = scan({full({9}, 2, DType::Int64)}, {}, body, {.steps = 3}).state[0];
    EXPECT_ERROR(last.eval(), ValueError, "division by zero");
  }
}

}  // namespace
}  // namespace sinter::test
