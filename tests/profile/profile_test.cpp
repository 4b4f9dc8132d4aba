#include <memory>
#include <thread>

#include "profile/rows.hpp"
#include "support/backends.hpp"

namespace sinter::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

SINTER_BACKEND_SUITE(Profiles);

Tensor filled(const IntList& sizes) { return rand(sizes).eval(); }

TEST_P(Profiles, ARowNamesTheOpsTheSizesAndTheKernel) {
  const Tensor x = filled({2, 5});
  const Profile profile;
  for (int i = 0; i < 3; ++i) sum(exp(x), 1).eval();
  const std::vector<Row> rows = rows_of(profile);
  ASSERT_THAT(rows, ElementsAre(Ran(3, "exp")));
  EXPECT_EQ(rows[0].what, "exp, sum on Float32 [2, 5], giving Float32 [2, 1]");
  EXPECT_EQ(rows[0].kind, GetParam() == Backend::Jit ? "native" : "interpreted");
  EXPECT_EQ(rows[0].kernel.size(), 12);
}

TEST_P(Profiles, EachKernelOfAPlanNamesOnlyItsOwnOps) {
  const Tensor x = filled({64});
  reset_stats();
  const Profile profile;
  sqrt(cumsum(x, 0).flip(0)).eval();
  const std::vector<Row> rows = rows_of(profile);
  EXPECT_EQ(rows.size(), launches());
  const auto names = [](const char* op) { return Field(&Row::what, HasSubstr(op)); };
  EXPECT_THAT(rows, Contains(names("sqrt")).Times(1));
  EXPECT_THAT(rows, Contains(AllOf(names("scan"), Not(names("sqrt")))).Times(1));
}

TEST_P(Profiles, WritesThatAlreadyHaveAShortcutAreSeen) {
  const Tensor x = filled({16}), out = filled({16});
  const auto write = [&] {
    for (int i = 0; i < 5; ++i) out.copy_(x * x + 1);
  };
  write();
  const Profile profile;
  write();
  EXPECT_THAT(rows_of(profile), ElementsAre(Ran(5, "mul, add on Float32 [16]")));
}

TEST_P(Profiles, PlanningAndSnapshotsAreOverhead) {
  const Tensor x = filled({3, 11}), reader = x + 1;
  const Profile profile;
  x.copy_(erfc(x) * (GetParam() == Backend::Jit ? x[0] : x[0][0]));
  EXPECT_THAT(all_rows(text_of(profile)),
              AllOf(Contains(Field(&Row::what, "planning")),
                    Contains(Ran(1, "copying old values before a write"))));
}

TEST_P(Profiles, ChangingSizesShareARowThatShowsTheLargest) {
  const Tensor x = filled({400});
  const Profile profile;
  for (int i = 0; i < 100; ++i) exp(x.slice(0, 0, 100 + (i + 50) % 100)).eval();
  EXPECT_THAT(rows_of(profile),
              ElementsAre(Ran(100,
                              "exp on Float32 [199], giving Float32 [199] (the largest of several "
                              "sizes)")));
}

TEST_P(Profiles, NestAndMayEndInAnyOrder) {
  const Tensor x = filled({8});
  auto outer = std::make_unique<Profile>();
  exp(x).eval();
  auto middle = std::make_unique<Profile>();
  const Profile inner;
  exp(x).eval();
  EXPECT_THAT(rows_of(*middle), ElementsAre(Ran(1, "exp")));
  middle.reset();
  exp(x).eval();
  EXPECT_THAT(rows_of(*outer), ElementsAre(Ran(3, "exp")));
  outer.reset();
  exp(x).eval();
  EXPECT_THAT(rows_of(inner), ElementsAre(Ran(3, "exp")));
}

TEST_P(Profiles, SeeOnlyTheirOwnThread) {
  const Tensor x = filled({8});
  const Profile profile;
  std::jthread other([&] {
    const Profile own;
    for (int i = 0; i < 100; ++i) sqrt(x).eval();
    EXPECT_THAT(rows_of(own), ElementsAre(Ran(100, "sqrt")));
  });
  for (int i = 0; i < 100; ++i) exp(x).eval();
  other.join();
  EXPECT_THAT(rows_of(profile), ElementsAre(Ran(100, "exp")));
}

TEST_P(Profiles, OneThatOutlivesItsThreadDoesNotSeeTheNextThread) {
  const Tensor x = filled({8});
  std::unique_ptr<Profile> profile;
  std::jthread([&] { profile = std::make_unique<Profile>(); }).join();
  std::jthread([&] { exp(x).eval(); }).join();
  EXPECT_THAT(all_rows(text_of(*profile)), IsEmpty());
}

TEST_P(Profiles, GoOnAfterAnError) {
  const Tensor x = filled({8}), index = tensor({9}), one = filled({1});
  const Profile profile;
  EXPECT_THROW(x.index_add_(0, index, one), IndexError);
  exp(x).eval();
  EXPECT_THAT(rows_of(profile), Contains(Ran(1, "exp")));
}

TEST_P(Profiles, WaitingForTheCompilerHasARowOfItsOwn) {
  const Tensor x = filled({8});
  const Profile profile;
  for (int i = 0; i < 2; ++i) atan(x * x - x).eval();
  EXPECT_THAT(all_rows(text_of(profile)),
              Contains(Ran(1, "waiting for the compiler")).Times(GetParam() == Backend::Jit));
}

}  // namespace
}  // namespace sinter::test
