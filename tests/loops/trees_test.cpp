// The loops that nests are given.
#include "support/backends.hpp"
#include "support/planned.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Tensor input(const IntList& sizes) { return empty(sizes); }

std::vector<std::string> outlines(const std::vector<Tensor>& results) {
  return Planned(results).outlines;
}

// docs/architecture.md follows this one.
TEST(Trees, KeepTheCostlyTermsOfARowForItsLaterLoops) {
  EXPECT_THAT(Planned({softmax(input({64, 100}), 1)}).texts, ElementsAre(R"(for i < 64
  for j < 100, in vectors
    v0 = in1[100 i + j]
    v1 max= v0
  for j < 100, in vectors
    v0 = in1[100 i + j]
    v2 = sub(v0, v1)
    v3 = exp(v2)
    buffer0[j] = v3
    v4 sum= v3
  v5 = Float32(v4)
  v6 = reciprocal(v5)
  for j < 100, in vectors
    v3 = buffer0[j]
    v7 = mul(v3, v6)
    t4[100 i + j] = v7
)"));
}

TEST(Trees, StoreEachOutputAtItsOwnLevel) {
  const Tensor x = input({64, 100}), m = sum(x, 1, true);
  EXPECT_THAT(Planned({x - m, m}).texts, ElementsAre(R"(for i < 64
  for j < 100, in vectors
    v0 = in1[100 i + j]
    v1 sum= v0
  v2 = Float32(v1)
  t0[i] = v2
  for j < 100, in vectors
    v0 = in1[100 i + j]
    v3 = sub(v0, v2)
    t1[100 i + j] = v3
)"));
}

TEST(Trees, StoreAGradientInTheLoopsOfItsLoss) {
  const Tensor d = input({4096, 1000}) - input({4096, 1000});
  const Planned planned({mean(d * d), d * 2});
  EXPECT_THAT(planned.outlines,
              ElementsAre("256 { 4096, reducing { 1000 in vectors, reducing } }", "256, reducing"));
  EXPECT_THAT(planned.texts[0], HasSubstr("t4[1000 j + k] = "));
}

TEST(Trees, GoOverEachRowOnceForACrossEntropyAndItsGradient) {
  const Tensor logs = log_softmax(input({512, 1000}), 1), labels = empty({512, 1}, DType::Int64);
  EXPECT_THAT(
      outlines({mean(gather(logs, 1, labels)), exp(logs)}),
      ElementsAre("512 { 1000 in vectors, reducing; 1000 in vectors, reducing; 1000 in vectors }",
                  "512 in vectors, reducing"));
}

TEST(Trees, MergeContiguousDimensions) {
  const Tensor x = input({4096, 3, 10});
  EXPECT_THAT(outlines({x + 1}), ElementsAre("122880 in vectors"));
  EXPECT_THAT(outlines({sum(x)}), ElementsAre("122880 in vectors, reducing"));
  EXPECT_THAT(outlines({sum(input({50, 30, 10}), {1, 2})}),
              ElementsAre("50 { 300 in vectors, reducing }"));
}

TEST(Trees, BringRowsWithGapsToOneVectorLoop) {
  EXPECT_THAT(outlines({sum(input({50, 24}).narrow(1, 0, 20))}),
              ElementsAre("50 { 20 in vectors }; 1000 in vectors, reducing"));
}

TEST(Trees, UnrollInterleavedChannels) {
  const Tensor pixels = input({1000, 3});
  const Planned planned({pixels / sum(pixels, 1, true)});
  EXPECT_THAT(planned.outlines, ElementsAre("1000 in vectors"));
  EXPECT_EQ(planned.trees[0].nest.outputs.size(), 3);
}

TEST(Trees, TurnShortRowsAcrossTheLanes) {
  EXPECT_THAT(outlines({sum(input({500, 12}), 1)}),
              ElementsAre("500 in vectors { 12, reducing }, in transposed tiles"));
}

TEST(Trees, CutALongReductionIntoChunksForThreads) {
  EXPECT_THAT(outlines({sum(input({1 << 20}))}),
              ElementsAre("64 { 1048576 in vectors, reducing }", "64, reducing"));
}

TEST(Trees, LeaveThreadsTheRowsOfANormOverInterleavedChannels) {
  const Tensor x = input({40, 56, 56, 16}), d = x - mean(x, {0, 1, 2}, true);
  const std::vector<std::string> all = outlines({d * rsqrt(mean(d * d, {0, 1, 2}, true))});
  EXPECT_EQ(all.back(), "125440 { 16 in vectors }");
  for (const std::string& outline : all) EXPECT_THAT(outline, Not(HasSubstr("56 in vectors")));
}

TEST(Trees, GiveEachPartOfAConcatenationALoopWithoutGuards) {
  const Planned planned({cat({input({10, 50}), input({10, 70})}, 1)});
  EXPECT_THAT(planned.outlines, ElementsAre("10 { 50 in vectors }", "10 { 70 in vectors }"));
  for (const std::string& text : planned.texts) EXPECT_THAT(text, Not(HasSubstr(" if ")));
}

TEST(Trees, CutOffAPartOfOneElementButGuardPadding) {
  EXPECT_EQ(outlines({roll(input({5000}), {1}, {0})}).back(), "4999 in vectors");
  EXPECT_THAT(outlines({pad(input({5000}), {1, 1})}), ElementsAre("5002 in vectors"));
}

TEST(Trees, CutAConcatenationOfPixelsBeforeUnrollingTheirChannels) {
  EXPECT_THAT(outlines({roll(input({5000, 4}), {1}, {0})}),
              ElementsAre("4 in vectors", "19996 in vectors"));
}

TEST(Trees, SplitAnAxisToFollowAReshape) {
  const Tensor biased = input({6, 40}) + input({40});
  EXPECT_THAT(outlines({biased.view({-1}) * input({240})}), ElementsAre("6 { 40 in vectors }"));
}

}  // namespace
}  // namespace sinter::test
