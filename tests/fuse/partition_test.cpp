// Which nodes share a kernel, and why the others are stored.
#include "support/backends.hpp"
#include "support/planned.hpp"

namespace sinter::test {
namespace {

using fuse::Reason;
using ::testing::ElementsAre;
using Groups = std::vector<std::vector<int>>;

Tensor input(const IntList& sizes, DType dtype = DType::Float32) { return empty(sizes, dtype); }

Groups groups_of(const Planned& planned) {
  Groups groups;
  for (const fuse::Group& group : planned.partition.groups) groups.push_back(group.nodes);
  return groups;
}

// Those of the nodes that the planner chose to store.
std::vector<Reason> reasons_for(const Tensor& result) {
  std::vector<Reason> reasons;
  for (const std::optional<Reason>& reason : Planned({result}).partition.reasons)
    if (reason && reason != Reason::Asked) reasons.push_back(*reason);
  return reasons;
}

TEST(Partition, PutsALayerNormAndItsStatisticsInOneKernel) {
  const Tensor x = input({64, 300}), m = mean(x, -1, true), d = x - m;
  const Tensor rstd = rsqrt(mean(d * d, -1, true) + 1e-5);
  const Planned planned({d * rstd, m, rstd});
  EXPECT_EQ(groups_of(planned), (Groups{{0, 1, 2, 3, 4, 5, 6, 7}})) << planned.problem;
  EXPECT_THAT(planned.partition.groups[0].stored, ElementsAre(1, 6, 7));
}

TEST(Partition, PutsALossAndItsGradientInOneKernel) {
  const Tensor d = input({64, 300}) - input({64, 300});
  for (const Tensor& gradient : {Tensor(d * 2), d}) {
    const Planned planned({mean(d * d), gradient});
    ASSERT_EQ(planned.partition.groups.size(), 1) << planned.problem;
    EXPECT_EQ(planned.partition.groups[0].stored.size(), 2);
  }
}

TEST(Partition, ComputesACheapNodeInEachKernelThatReadsIt) {
  const Tensor y = input({400, 500}) + 1;
  EXPECT_EQ(groups_of(Planned({sum(y, 0), sum(y, 1)})), (Groups{{0, 2}, {0, 1}}));
}

TEST(Partition, HasTheFirstReaderOfACostlyNodeStoreItForTheOthers) {
  const Tensor y = erf(exp(input({400, 500})));
  const Planned planned({sum(y, 0), sum(y, 1)});
  EXPECT_EQ(groups_of(planned), (Groups{{0, 2}, {1}}));
  EXPECT_EQ(planned.partition.reasons[0], Reason::SeveralKernels);
}

TEST(Partition, JoinsUnrelatedMapsOnlyIfTheyAreAlike) {
  EXPECT_EQ(groups_of(Planned({input({99}) + 1, input({99}) * 2})), (Groups{{0, 1}}));
  EXPECT_EQ(groups_of(Planned({input({99}) + 1, input({98}) * 2})), (Groups{{1}, {0}}));
}

TEST(Partition, NamesWhatSpeaksAgainstFusing) {
  const Tensor x = input({400, 500}), v = input({500}), n = input({500}, DType::Int64);
  const Tensor e = exp(x);
  EXPECT_THAT(reasons_for(x * Tensor(exp(v))), ElementsAre(Reason::Broadcast));
  EXPECT_THAT(reasons_for(diff(e)), ElementsAre(Reason::SeveralOffsets));
  EXPECT_THAT(reasons_for(e / sum(e, 0, true)), ElementsAre(Reason::SeveralLoops));
  EXPECT_THAT(reasons_for(x - sum(x, 0, true) - sum(x, 1, true)), ElementsAre(Reason::LoopOrder));
  EXPECT_THAT(reasons_for(diff(cumsum(x, 1))), ElementsAre(Reason::Scan));
  EXPECT_THAT(reasons_for(Tensor(x + v).view({-1}).slice(0, 3, 999) * 2),
              ElementsAre(Reason::NotAffine));
  EXPECT_THAT(reasons_for(Tensor(floor_divide(n, n)).slice(0, 1, 9) + 1),
              ElementsAre(Reason::PartlyRead));
}

TEST(Partition, StoresTheResultOfAWindowAndNotItsProducts) {
  const Tensor weights = input({9, 9});
  Tensor image = input({200, 200});
  for (int i = 0; i < 3; ++i) image = sum(image.unfold(0, 9, 1).unfold(1, 9, 1) * weights, {2, 3});
  const Planned planned({image});
  EXPECT_EQ(groups_of(planned), (Groups{{0, 1}, {2, 3}, {4, 5}}));
  for (const fuse::Group& group : planned.partition.groups)
    EXPECT_THAT(group.stored, ElementsAre(group.nodes[1]));
}

TEST(Partition, FusesMoreWhereStoringWouldLeaveTheCache) {
  const auto kernels_for_two_steps = [](int64_t side) {
    Tensor u = Tensor(exp(input({side, side})));
    for (int step = 0; step < 2; ++step) {
      const int64_t n = u.size(0) - 2;
      const auto at = [&](int i, int j) { return u.narrow(0, i, n).narrow(1, j, n); };
      u = 0.25 * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2));
    }
    return Planned({u}).partition.groups.size();
  };
  EXPECT_LT(kernels_for_two_steps(4000), kernels_for_two_steps(400));
}

TEST(Partition, UnrollsAShortAxisOnlyToSpareAKernel) {
  const Tensor planes = input({3, 5000}), v = input({5000});
  EXPECT_EQ(Planned({planes * Tensor(v + 1)}).partition.groups[0].to_unroll, 0);
  const Planned planned({planes * Tensor(exp(v))});
  ASSERT_EQ(planned.partition.groups.size(), 1);
  EXPECT_NE(planned.partition.groups[0].to_unroll, 0);
}

TEST(Partition, DoesNotGrowWithTheNumberOfPathsThroughAGraph) {
  Tensor x = input({5000});
  for (int step = 0; step < 30; ++step) x = x.slice(0, 1, x.size(0)) + x.slice(0, 0, -1);
  int terms = 0;
  for (const fuse::Group& group : Planned({x}).partition.groups) terms += group.nest.flow.size();
  EXPECT_LT(terms, 30 * 20);
}

}  // namespace
}  // namespace sinter::test
