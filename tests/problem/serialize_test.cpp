#include "problem/serialize.hpp"

#include "fuse/plan_kernels.hpp"
#include "problem/posed.hpp"
#include "problem/text.hpp"
#include "support/spelling.hpp"

namespace sinter::test {
namespace {

using namespace problem;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::Not;

Bytes bytes_of(const Tensor& t) { return serialize(posed(t).problem); }

TEST(SerializedProblems, ComeBackWithTheSameTextAndKernels) {
  const Owned original = posed(of_every_kind());
  const Owned copy = deserialize(serialize(original.problem));
  EXPECT_EQ(to_text(copy.problem), to_text(original.problem));
  const auto kernels_of = [](const Problem& problem) {
    std::vector<std::string> names;
    for (const auto& kernel : fuse::kernels_of(fuse::make_plan(problem)))
      names.push_back(kernel->name());
    return names;
  };
  EXPECT_EQ(kernels_of(copy.problem), kernels_of(original.problem));
}

TEST(SerializedProblems, HoldOpsAndDTypesByName) {
  for (int i = 0; i <= static_cast<int>(DType::UInt64); ++i) {
    const auto dtype = static_cast<DType>(i);
    const Bytes bytes = bytes_of(logical_not(empty({5}, dtype)));
    EXPECT_THAT(std::string(as_text(bytes)), HasSubstr(dtype_name(dtype)));
  }
  Bytes bytes = bytes_of(tanh(empty({5})));
  bytes.at(as_text(bytes).find("tanh")) = 'p';
  EXPECT_ERROR(deserialize(bytes), ValueError,
               "the op 'panh', which this release of sinter does not know; record the program");
}

TEST(SerializedProblems, FromALaterReleaseSaySo) {
  Bytes bytes = bytes_of(tanh(empty({5})));
  bytes[0] = 99;
  EXPECT_ERROR(deserialize(bytes), ValueError, "a problem has format 99, and the latest");
}

TEST(SerializedProblems, HaveOneStructureAtAllSizesAndNumbers) {
  const Bytes small = bytes_of(sum(empty({2, 3}) * 2, 1)),
              large = bytes_of(sum(empty({500, 70}) * 9, 1)),
              other = bytes_of(sum(empty({2, 3}) * 2, 0));
  EXPECT_NE(small, large);
  EXPECT_THAT(structure_of(large), ElementsAreArray(structure_of(small)));
  EXPECT_THAT(structure_of(other), Not(ElementsAreArray(structure_of(small))));
}

TEST(SerializedProblems, AreRefusedIfCutAndRefusedOrPlannedIfChanged) {
  const auto plan_and_write = [](const Owned& owned) {
    EXPECT_FALSE(fuse::make_plan(owned.problem).tasks.empty());
    return serialize(owned.problem);
  };
  expect_one_spelling(bytes_of(of_every_kind()), problem::deserialize, plan_and_write,
                      HasSubstr("a problem"));
}

}  // namespace
}  // namespace sinter::test
