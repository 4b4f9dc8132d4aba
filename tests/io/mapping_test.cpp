// A mapped file may change once no tensor shows it, and no result notices.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/cost.hpp"

namespace sinter::test {
namespace {

constexpr int64_t kRows = 1000, kColumns = 100;

class Mapping : public ::testing::Test {
 protected:
  void SetUp() override { save_npy(path_, ones({kRows, kColumns}, DType::BFloat16)); }
  void TearDown() override { std::filesystem::remove(path_); }

  Tensor mapped() const { return load_npy(path_, Loading::Map); }

  void overwrite_the_last_row() const {
    const std::string zeros(2 * kColumns, '\0');
    std::fstream(path_, std::ios::in | std::ios::out | std::ios::binary)
        .seekp(-std::ssize(zeros), std::ios::end)
        .write(zeros.data(), std::ssize(zeros));
  }
  void truncate() const { std::filesystem::resize_file(path_, 0); }

 private:
  std::filesystem::path path_ =
      ::testing::TempDir() + "sinter-mapping-" + std::to_string(getpid()) + ".npy";
};

int total(const TensorLike& t) { return t.to(DType::Float32).sum().item<int>(); }

TEST_F(Mapping, ACloneIsACopyAtOnce) {
  const Tensor weights = mapped(), copy = weights.clone(), of_a_temporary = mapped().clone();
  overwrite_the_last_row();
  EXPECT_EQ(total(copy), kRows * kColumns);
  EXPECT_EQ(total(of_a_temporary), kRows * kColumns);
}

TEST_F(Mapping, EveryKindOfPendingResultOutlivesTheFile) {
  const Tensor results[] = {mapped().clone(),
                            mapped() * 1,
                            mapped().to(DType::Float32),
                            mapped().t().contiguous(),
                            mapped().t().flatten(),
                            mapped().to(DType::Float32).sum(0),
                            flip(mapped(), {0}),
                            mapped()[arange(kRows)],
                            cat(mapped().chunk(2))};
  const auto live = mapped() + 0;
  truncate();
  for (const Tensor& result : results) EXPECT_EQ(total(result), kRows * kColumns);
  EXPECT_EQ(total(live), kRows * kColumns);
}

TEST_F(Mapping, ReadersStayOnTheFileForAsLongAsAViewOfItLives) {
  Tensor weights = mapped(), row = weights[0];
  const Tensor doubled = weights * 2;
  EXPECT_EQ(cost_of([&] { weights = {}; }), (Cost{0, 0}));
  EXPECT_EQ(cost_of([&] { row = {}; }), (Cost{0, 1}));
  truncate();
  EXPECT_EQ(total(doubled), 2 * kRows * kColumns);
}

TEST_F(Mapping, ASmallResultOfATemporaryIsComputedWithoutCopyingTheFile) {
  const Tensor rows = tensor({int64_t{3}, int64_t{999}});
  Tensor largest, picked;
  EXPECT_EQ(cost_of([&] { largest = amax(mapped().to(DType::Float32) * 2); }), (Cost{1, 1}));
  EXPECT_EQ(cost_of([&] { picked = index_select(mapped(), 0, rows); }), (Cost{1, 1}));
  truncate();
  EXPECT_EQ(largest.item<int>(), 2);
  EXPECT_EQ(total(picked), 2 * kColumns);
}

}  // namespace
}  // namespace sinter::test
