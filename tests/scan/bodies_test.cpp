// Any body gives the bits of the plain loop, as one kernel or replayed.
#include "scan/plain.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(ScanBodies);

TEST_P(ScanBodies, AFilterBankIsOneKernelAtAnyWidth) {
  for (const int64_t channels : {1, 2, 5, 8, 24, 64, 300, 1100}) {
    const Body body = biquad(noise({5, channels}));
    const Tensors state = {noise({channels}), zeros({channels})};
    EXPECT_TRUE(agrees(Runs::InOneKernel, state, {noise({37, channels})}, body)) << channels;
  }
}

TEST_P(ScanBodies, StepsGoAlongAnyDimensionInEitherDirection) {
  const Tensor x = noise({6, 40, 9});
  for (const int64_t dim : {0, 1, -1})
    for (const bool reverse : {false, true})
      EXPECT_TRUE(agrees(Runs::InOneKernel, {zeros_like(x.select(dim, 0)).contiguous()}, {x},
                         leaky_sum, {.dim = dim, .reverse = reverse}))
          << dim << reverse;
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({33}), noise({33})}, {noise({33, 2100})},
                     biquad(noise({5})), {.dim = 1}));
}

TEST_P(ScanBodies, StatesMayDifferInRankAndDtype) {
  const Body body = [](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor above = s[0] > x[0];
    return {{where(above, s[0] * 0.5, x[0] + s[2]), s[1] + above, s[2] + 0.125, s[3] ^ above,
             s[4] * 0.9 + x[0].to(DType::BFloat16), s[5] * complex(x[0], s[0]) + 1},
            {s[1], s[2]}};
  };
  const Tensors state = {noise({20}),
                         zeros({20}, DType::Int16),
                         zeros({}),
                         zeros({20}, DType::Bool),
                         zeros({20}, DType::BFloat16),
                         ones({20}, DType::Complex64)};
  EXPECT_TRUE(agrees(Runs::InOneKernel, state, {noise({30, 20})}, body));
}

TEST_P(ScanBodies, StatesChangeAllAtOnce) {
  const Body fibonacci = [](const Tensors& s, const Tensors&) -> Scanned {
    return {{s[1], s[0] + s[1]}, {s[0]}};
  };
  const auto [last, outputs] = scan({tensor(0), tensor(1)}, {}, fibonacci, {.steps = 8});
  EXPECT_THAT(outputs[0].to_vector<int>(), ::testing::ElementsAre(0, 1, 1, 2, 3, 5, 8, 13));
  EXPECT_EQ(last[0].item<int>(), 21);
}

TEST_P(ScanBodies, ADelayLineIsUnrolled) {
  const Tensor taps = noise({6});
  const Body fir = [&](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor line = cat({x[0].unsqueeze(-1), s[0].slice(-1, 0, 5)}, -1);
    return {{line}, {sum(line * taps, -1)}};
  };
  EXPECT_TRUE(agrees(Runs::InOneKernel, {zeros({6})}, {noise({50})}, fir));
  EXPECT_TRUE(agrees(Runs::InOneKernel, {zeros({40, 6})}, {noise({50, 40})}, fir));
}

TEST_P(ScanBodies, ARolloutMayLookUpAndSelectCoordinates) {
  const Tensor map = noise({16, 16});
  const Body rollout = [&](const Tensors& s, const Tensors& u) -> Scanned {
    const Tensor heading = s[0].select(1, 2) + u[0].select(1, 1);
    const Tensor x = s[0].select(1, 0) + u[0].select(1, 0) * cos(heading),
                 y = s[0].select(1, 1) + u[0].select(1, 0) * sin(heading);
    const auto cell = [](const Tensor& at) { return clamp(at * 4 + 8, 0, 15).to(DType::Int64); };
    return {{stack({x, y, heading}, 1)}, {map(cell(x), cell(y)) + norm(u[0], 2, 1)}};
  };
  EXPECT_TRUE(
      agrees(Runs::InOneKernel, {noise({3}).expand({100, 3})}, {noise({12, 100, 2})}, rollout));
}

TEST_P(ScanBodies, SmallProductsAndReductionsAreUnrolled) {
  const Tensor a = noise({2, 2}), w = noise({7, 7});
  const Body kalman = [&](const Tensors& s, const Tensors& z) -> Scanned {
    const Tensor p = matmul(matmul(a, s[1]), a.t()) + eye(2);
    const Tensor gain = p.select(2, 0) / (p(All, 0, Slice(0, 1)) + 1);
    const Tensor x = matmul(s[0], a.t()) + gain * z[0].unsqueeze(1);
    return {{x, p - gain.unsqueeze(2) * p.slice(1, 0, 1)}, {x, amax(p, {1, 2})}};
  };
  EXPECT_TRUE(
      agrees(Runs::InOneKernel, {noise({50, 2}), ones({50, 2, 2})}, {noise({9, 50})}, kalman));

  const Body cell = [&](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor h = softmax(matmul(s[0], w) + x[0], -1);
    return {{h}, {argmax(h, -1)}};
  };
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({20, 7})}, {noise({9, 20, 7})}, cell));
}

TEST_P(ScanBodies, UnrolledSumsKeepTheirOrder) {
  const Body along_rows = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{s[0] + sum(x[0] * s[0].unsqueeze(-1), -1)}, {}};
  };
  const Body down_columns = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{s[0] + sum(x[0] * s[0], 0)}, {}};
  };
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({9})}, {noise({4, 9, 45})}, along_rows));
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({9})}, {noise({4, 45, 9})}, down_columns));
}

TEST_P(ScanBodies, UnrelatedStatesShareTheirLoops) {
  const Body body = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{s[0] + x[0], s[1] * 0.5}, {x[1], ones({3})}};
  };
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({500}), noise({500})},
                     {noise({7, 500}), noise({7, 500})}, body));
}

TEST_P(ScanBodies, WhatMixesManyElementsIsReplayed) {
  const Tensor w = noise({64, 64}), order = tensor({4, 0, 3, 3, 1});
  const Body heat = [](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor next = s[0] + 0.25 * (roll(s[0], 1) + roll(s[0], -1) - 2 * s[0]) + x[0];
    return {{next}, {mean(next), next}};
  };
  const Body rnn = [&](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor h = tanh(matmul(s[0], w) + matmul(x[0], w.t()));
    return {{h, s[0]}, {h + s[1]}};
  };
  const Body shuffle = [&](const Tensors& s, const Tensors& x) -> Scanned {
    return {{index_select(s[0], 1, order) + cumsum(x[0], 1)}, {s[0]}};
  };
  for (const bool reverse : {false, true}) {
    const ScanOptions options{.dim = reverse, .reverse = reverse};
    EXPECT_TRUE(agrees(Runs::Replayed, {noise({2000})}, {noise({5, 5}).select(0, 1)}, heat,
                       {.reverse = reverse}));
    EXPECT_TRUE(agrees(Runs::Replayed, {noise({8, 64}), zeros({8, 64})}, {noise({8, 8, 64})}, rnn,
                       options));
    EXPECT_TRUE(agrees(Runs::Replayed, {noise({7, 5})}, {noise({7, 7, 5})}, shuffle, options));
  }
}

TEST_P(ScanBodies, AReplayedStateMayStartInAnyLayout) {
  const Tensor rows = tensor({1, 1, 0});
  const Body body = [&](const Tensors& s, const Tensors& x) -> Scanned {
    return {{index_add(s[0], 0, rows, x[0])}, {}};
  };
  EXPECT_TRUE(agrees(Runs::Replayed, {noise({4, 2}).t()}, {noise({5, 3, 4})}, body));
}

TEST_P(ScanBodies, AComplexProductReadsBothParts) {
  const Body body = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{matmul(s[0], x[0])}, {}};
  };
  EXPECT_TRUE(agrees(Runs::AnyWay, {noise({2, 2}, DType::Complex64)},
                     {noise({3, 2, 2}, DType::Complex64)}, body));
}

TEST_P(ScanBodies, AScanMayHoldAnother) {
  const Body outer = [](const Tensors& s, const Tensors& x) -> Scanned {
    const Body inner = [&](const Tensors& t, const Tensors& y) -> Scanned {
      return {{t[0] * s[0] + y[0]}, {t[0]}};
    };
    const auto [last, all] = scan({zeros({20})}, {x[0]}, inner);
    return {{last[0]}, {all[0]}};
  };
  EXPECT_TRUE(agrees(Runs::Replayed, {noise({20})}, {noise({4, 6, 20})}, outer));
}

TEST_P(ScanBodies, OpsThatNeedValuesWorkToo) {
  const Body sorts = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{sort(s[0] + x[0]).values}, {s[0]}};
  };
  const Body joins = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{s[0] + x[0]}, {cat(Tensors(20, s[0]))}};
  };
  EXPECT_TRUE(agrees(Runs::AnyWay, {noise({6})}, {noise({5, 6})}, sorts));
  EXPECT_TRUE(agrees(Runs::Replayed, {noise({6})}, {noise({5, 6})}, joins));
}

TEST_P(ScanBodies, OneElementMayBeAnIndex) {
  const Tensor table = arange(21).view({7, 3}) * 5 % 7, weights = noise({4, 7});
  const Body automaton = [&](const Tensors& s, const Tensors& x) -> Scanned {
    return {{table[s[0]][x[0]]}, {weights.index({Slice(), s[0].to(DType::Int16) - 7})}};
  };
  const Body beside_others = [&](const Tensors& s, const Tensors& x) -> Scanned {
    return {{table.index({s[0], x[0]})}, {table.index({s[0], tensor({2, 0})})}};
  };
  const Tensor first = zeros({}, DType::Int64), symbols = arange(40) * 11 % 3;
  EXPECT_TRUE(
      agrees(Runs::InOneKernel, {first}, {symbols}, [&](const Tensors& s, const Tensors& x) {
        return Scanned{{table.index({s[0], x[0]})}, {s[0]}};
      }));
  EXPECT_TRUE(agrees(Runs::AnyWay, {first}, {symbols}, automaton));
  EXPECT_TRUE(agrees(Runs::AnyWay, {first}, {symbols}, beside_others));
}

TEST_P(ScanBodies, EveryOpThatReadsAnOperandWorks) {
  const Tensor table = noise({6}), sorted = arange(6.0);
  const std::function<Tensor(const Tensor&)> ops[] = {
      [&](const Tensor& i) { return table.masked_fill(table > 0, i[0].to(DType::Float64)); },
      [&](const Tensor& i) { return searchsorted(sorted, i[1]); },
      [&](const Tensor& i) { return bincount(i, {}, 6); },
      [&](const Tensor& i) { return histc(i * 0.5, 4); },
      [&](const Tensor& i) { return Tensor(table[i < 6]); },
      [&](const Tensor& i) { return nonzero(i + 1); },
      [&](const Tensor& i) { return isin(sorted, i); },
      [&](const Tensor& i) { return unique_consecutive(i + arange(6) * 6); },
      [&](const Tensor& i) { return median(i); },
      [&](const Tensor& i) { return quantile(table, i[2] * 0.125); },
      [&](const Tensor& i) { return topk(table * i, 2).indices; },
      [&](const Tensor& i) { return prod(complex(table, table * i)); },
      [&](const Tensor& i) { return table.scatter_reduce(0, i, table, Reduction::Mean); },
      [&](const Tensor& i) { return table.index_fill(0, i[0], i[1]); },
  };
  const Tensor indices = arange(24).view({4, 6}) * 7 % 5;
  for (const auto& op : ops) {
    const Body body = [&](const Tensors& s, const Tensors& x) -> Scanned {
      return {s, {op(x[0])}};
    };
    EXPECT_TRUE(agrees(Runs::AnyWay, {table}, {indices}, body)) << &op - ops;
  }
}

TEST_P(ScanBodies, AStateThatChangesItsStridesKeepsTheLoopsSums) {
  const Body body = [](const Tensors& s, const Tensors&) -> Scanned {
    return {{s[0].t() * 1.5}, {sum(s[0], 0)}};
  };
  EXPECT_TRUE(agrees(Runs::AnyWay, {noise({40, 40})}, {}, body, {.steps = 3}));
}

TEST_P(ScanBodies, ViewsOfMemoryShowEachStepsOwn) {
  const Body relaid = [](const Tensors& s, const Tensors& x) -> Scanned {
    return {{(x[0] + s[0]).contiguous()}, {make_view(s[0], {.dim_order = {1, 0}})}};
  };
  EXPECT_TRUE(agrees(Runs::AnyWay, {noise({3, 3}).t()}, {noise({4, 3, 3})}, relaid));
  const Body first_two = [](const Tensors&, const Tensors& x) -> Scanned {
    return {{}, {x[0].as_strided({2}, {1})}};
  };
  EXPECT_TRUE(agrees(Runs::AnyWay, {}, {noise({5, 4}).t()}, first_two));
}

TEST_P(ScanBodies, ABodyMayBeLargerThanAGraph) {
  const Tensor x = noise({3, 20});
  for (const int ops : {150, 1100}) {
    const Body body = [&](const Tensors& s, const Tensors& items) -> Scanned {
      Tensor y = s[0];
      for (int i = 0; i < ops; ++i) y = y * 0.5 + Tensor(x[i % 3] + i) * items[0];
      return {{y}, {}};
    };
    set_backend(Backend::Interpreter);
    EXPECT_TRUE(agrees(Runs::AnyWay, {x[0] * 2}, {x + 1}, body)) << ops;
  }
}

TEST_P(ScanBodies, ThereMayBeNoStepsOrNoElements) {
  const Tensor first = noise({4});
  EXPECT_TRUE(agrees(Runs::AnyWay, {first}, {noise({1, 4})}, leaky_sum));
  EXPECT_TRUE(agrees(Runs::AnyWay, {noise({0})}, {noise({3, 0})}, leaky_sum));
  const auto [last, outputs] = scan({first}, {noise({0, 4})}, leaky_sum);
  EXPECT_TRUE(has_bits_of(last[0], first));
  EXPECT_FALSE(last[0].is_alias_of(first));
  EXPECT_EQ(outputs[0].sizes(), IntList({0, 4}));
}

TEST_P(ScanBodies, ThreadsChangeNoBit) {
  const ThreadLimit limit(3);
  EXPECT_TRUE(agrees(Runs::InOneKernel, {noise({3000}), noise({3000})}, {noise({100, 3000})},
                     biquad(noise({5, 3000}))));
}

TEST_P(ScanBodies, RunningExtremesTakeTheLastOfEqualsAndKeepANaN) {
  using ::testing::ElementsAre;
  const Tensor x = tensor({1.0, 3.0, 3.0, 0.0, double{NAN}, 5.0});
  EXPECT_THAT(cummax(x, 0).indices.to_vector<int>(), ElementsAre(0, 1, 2, 2, 4, 4));
  EXPECT_THAT(cummin(x, 0).indices.to_vector<int>(), ElementsAre(0, 0, 0, 3, 4, 4));
  EXPECT_THAT(cummax(x, 0).values.slice(0, 0, 4).to_vector<int>(), ElementsAre(1, 3, 3, 3));
  EXPECT_TRUE(allclose(logcumsumexp(x.slice(0, 0, 4), 0), log(cumsum(exp(x.slice(0, 0, 4)), 0))));
}

}  // namespace
}  // namespace sinter::test
