#include <sinter/nn.hpp>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(Embedding);

TEST_P(Embedding, GivesARowForEachIndex) {
  const Tensor table = arange(15).view({3, 5}).t();
  EXPECT_MATCH(nn::embedding(tensor({{4, 0}}), table), stack({table[4], table[0]}).unsqueeze(0));
  EXPECT_EQ(nn::embedding(arange(0), table).sizes(), IntList(0, 3));
}

TEST_P(Embedding, AnIndexOutOfRangeThrowsWhenItIsRead) {
  for (const int index : {-1, 5}) {
    const Tensor rows = nn::embedding(tensor({index}), ones({5, 3}));
    EXPECT_ERROR(rows.eval(), IndexError, "embedding");
  }
}

TEST(EmbeddingErrors, NameTheOpAndTheValues) {
  EXPECT_ERROR(nn::embedding(ones(2), ones({5, 3})), TypeError, "indices must be Int64 or Int32");
  EXPECT_ERROR(nn::embedding(arange(2), ones(5)), ShapeError, "the weight has sizes [5]");
  EXPECT_ERROR(nn::embedding(arange(2), ones({0, 3})), IndexError, "has no rows");
}

}  // namespace
}  // namespace sinter::test
