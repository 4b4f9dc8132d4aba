#include <sinter/dlpack.hpp>
#include <sinter/eigen.hpp>
#include <sinter/fmt.hpp>

#include "support/backends.hpp"

// Ours must not clash with a dlpack.h of any age.
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
static_assert(sizeof(DLManagedTensor) == sizeof(sinter::dlpack::Legacy));
static_assert(offsetof(DLTensor, dtype) == offsetof(sinter::dlpack::Description, dtype));
static_assert(offsetof(DLTensor, strides) == offsetof(sinter::dlpack::Description, strides));
#endif

namespace sinter {
namespace {

using testing::ElementsAre;

// Another library's tensor, which counts the calls of its deleter.
struct Foreign {
  float elements[7] = {-1, 0, 1, 2, 3, 4, 5};
  int64_t shape[2] = {2, 3};
  int64_t strides[2] = {1, 2};
  int deletions = 0;
  dlpack::Versioned fields = {
      .version = {1, 1},
      .manager_ctx = &deletions,
      .deleter = [](auto* self) { ++*static_cast<int*>(dlpack::fields(self).manager_ctx); },
      .flags = 0,
      .dl_tensor = {elements, {dlpack::kCpu, 0}, 2, {dlpack::kFloat, 32, 1}, shape, strides, 4}};

  Tensor hand_over() { return from_dlpack(dlpack::pointer_to(fields)); }
};

SINTER_BACKEND_SUITE(Neighbours);

TEST_P(Neighbours, AnImportSharesMemoryUntilItsLastViewDies) {
  Foreign foreign;
  Tensor row = foreign.hand_over()[1];
  EXPECT_THAT(row.to_vector<float>(), ElementsAre(1, 3, 5));
  const Tensor doubled = row * 2;
  foreign.elements[2] = 100;
  row += 1;
  EXPECT_THAT(foreign.elements, ElementsAre(-1, 0, 101, 2, 4, 4, 6));
  EXPECT_EQ(foreign.deletions, 0);
  row = Tensor();
  EXPECT_EQ(foreign.deletions, 1);
  EXPECT_THAT(doubled.to_vector<float>(), ElementsAre(2, 6, 10));
}

TEST(DLPack, NullStridesMeanRowMajor) {
  Foreign foreign;
  foreign.fields.dl_tensor.strides = nullptr;
  EXPECT_THAT(foreign.hand_over().strides(), ElementsAre(3, 1));
}

TEST(DLPack, ARefusedImportIsDeletedOnce) {
  const auto refused = [](const char* cause, auto spoil) {
    Foreign foreign;
    spoil(foreign, foreign.fields.dl_tensor);
    EXPECT_ERROR(foreign.hand_over(), Error, cause);
    EXPECT_EQ(foreign.deletions, 1) << cause;
  };
  refused("version 2.1", [](Foreign& f, auto&) { f.fields.version.major = 2; });
  refused("negative", [](Foreign& f, auto&) { f.strides[0] = -1; });
  refused("negative", [](Foreign& f, auto&) { f.shape[0] = -1; });
  refused("device type 2", [](Foreign&, auto& t) { t.device.device_type = 2; });
  refused("4 lanes", [](Foreign&, auto& t) { t.dtype.lanes = 4; });
  refused("8 bits", [](Foreign&, auto& t) { t.dtype.bits = 8; });
  refused("65 dimensions", [](Foreign&, auto& t) { t.ndim = 65; });
  refused("not aligned", [](Foreign&, auto& t) { t.byte_offset = 1; });
  refused("pointer is null", [](Foreign&, auto& t) { t.data = nullptr; });
  EXPECT_ERROR(from_dlpack(static_cast<DLManagedTensor*>(nullptr)), ValueError, "null");
}

TEST_P(Neighbours, AnExportOutlivesItsTensorAndLeavesEarlierResultsAlone) {
  Tensor x = tensor({{1, 2, 3}, {4, 5, 6}}) * 10;
  const Tensor earlier = x + 1;
  DLManagedTensorVersioned* managed = to_dlpack(x.t()[1]);
  x = Tensor();
  const dlpack::Versioned& fields = dlpack::fields(managed);
  EXPECT_EQ(fields.version.major, 1);
  EXPECT_EQ(fields.flags, 0);
  const dlpack::Description& t = fields.dl_tensor;
  EXPECT_EQ(std::tuple(t.ndim, t.shape[0], t.strides[0]), std::tuple(1, 2, 3));
  EXPECT_EQ(std::tuple(t.dtype.code, t.dtype.bits), std::tuple(dlpack::kInt, 32));
  EXPECT_EQ(std::exchange(static_cast<int*>(t.data)[3], 0), 50);
  fields.deleter(managed);
  EXPECT_THAT(earlier.to_vector<int>(), ElementsAre(11, 21, 31, 41, 51, 61));
}

TEST(DLPack, EveryDtypeComesBackInBothForms) {
  for (int code = 0; code <= static_cast<int>(DType::UInt64); ++code) {
    const Tensor x = empty({3, 2}, static_cast<DType>(code)).t();
    for (const Tensor& back : {from_dlpack(to_dlpack(x)), from_dlpack(to_dlpack_legacy(x))}) {
      EXPECT_EQ(back.dtype(), x.dtype());
      EXPECT_EQ(back.strides(), x.strides());
      EXPECT_EQ(back.data<void>(), x.data<void>());
    }
  }
  EXPECT_THAT(from_dlpack(to_dlpack(empty({0, 2}))).to_vector<float>(), ElementsAre());
  EXPECT_EQ(from_dlpack(to_dlpack(scalar_tensor(3))).item<int>(), 3);
}

TEST(DLPack, ReadOnlyMemoryStaysReadOnly) {
  const float constants[] = {1, 2};
  const Tensor fixed = from_blob(constants, {2});
  EXPECT_ERROR(from_dlpack(to_dlpack(fixed)).zero_(), Error, "read-only");
  EXPECT_ERROR(to_dlpack_legacy(fixed), ValueError, "use to_dlpack");

  const Tensor own = tensor({1.0f});
  EXPECT_ERROR(from_dlpack(to_dlpack_read_only(own)).zero_(), Error, "read-only");
  EXPECT_FALSE(Tensor(own * 2).is_evaluated());
}

TEST_P(Neighbours, EigensMatricesAndBlocksAreSharedWithTheirStrides) {
  Eigen::MatrixXf m{{1, 2, 3}, {4, 5, 6}};
  EXPECT_THAT(from_eigen(m).strides(), ElementsAre(1, 2));
  EXPECT_THAT(from_eigen(m.transpose()).to_vector<float>(), ElementsAre(1, 4, 2, 5, 3, 6));
  from_eigen(m.rightCols(2)) *= 10;
  from_eigen(m.row(1)) = from_eigen(m.row(0)) + 1;
  EXPECT_EQ(m, (Eigen::MatrixXf{{1, 20, 30}, {2, 21, 31}}));
  EXPECT_ERROR(from_eigen(std::as_const(m)).zero_(), Error, "read-only");
}

TEST_P(Neighbours, EigenMapsATensorOfAnyStrides) {
  const Tensor t = arange(6.0).view({2, 3}) + 1, column = t.select(1, 2);
  EXPECT_EQ(as_eigen_matrix<const float>(t), (Eigen::MatrixXf{{1, 2, 3}, {4, 5, 6}}));
  as_eigen_vector<float>(column).setZero();
  EXPECT_THAT(t.to_vector<float>(), ElementsAre(1, 2, 0, 4, 5, 0));
  const Tensor repeated = t[0].expand({2, 3});
  EXPECT_EQ(as_eigen_matrix<const float>(repeated).sum(), 6);
  EXPECT_ERROR(as_eigen_matrix<float>(column), ShapeError, "as_eigen_matrix: 2 dimensions");
}

TEST_P(Neighbours, AnAccessorFollowsTheStrides) {
  const Tensor t = (arange(24).view({2, 3, 4}) * 2).permute({2, 0, 1});
  const auto read = t.accessor<const int64_t, 3>();
  EXPECT_EQ(read(3, 1, 2), 46);
  EXPECT_EQ(read[1][1][0], 26);
  EXPECT_EQ(read[1].size(1), 3);
  const Tensor earlier = t + 1;
  EXPECT_FALSE(earlier.is_evaluated());

  t.accessor<int64_t, 3>()[3][1][2] = -1;
  EXPECT_EQ(t[3][1][2].item<int>(), -1);
  EXPECT_EQ(earlier[3][1][2].item<int>(), 47);
  EXPECT_ERROR((t.accessor<int64_t, 2>()), ShapeError, "has sizes [4, 2, 3]");
  EXPECT_ERROR((t.accessor<float, 3>()), TypeError, "Int64");
}

TEST_P(Neighbours, ASpanCoversAContiguousTensor) {
  const Tensor t = tensor({{3, 1}, {4, 2}}) * 2, transposed = t.t();
  std::ranges::sort(t.span<int>());
  const std::span<const int> sorted = t.span<const int>();
  EXPECT_THAT(std::vector(sorted.begin(), sorted.end()), ElementsAre(2, 4, 6, 8));
  EXPECT_ERROR(transposed.span<int>(), ShapeError, "use contiguous()");
}

TEST(Fmt, FormatsTensorsExpressionsAndMetadata) {
  const Tensor x = tensor({0.5f, 1.25f});
  EXPECT_EQ(fmt::format("{} {:>8} {}", x, x.dtype(), x.view({1, 2}).sizes()),
            "tensor([0.5000, 1.2500])  Float32 [1, 2]");
  EXPECT_EQ(fmt::format("{:.1} {:.2e}", x * 2, x[0]), "tensor([1.0, 2.5]) tensor(5.00e-01)");
  EXPECT_ERROR(std::ignore = fmt::format(fmt::runtime("{:x}"), x), fmt::format_error, "precision");
}

TEST_P(Neighbours, ASummaryComputesOnlyWhatItShows) {
  const Tensor steps = arange(1'000'000).eval();
  const Tensor terabytes = steps.unsqueeze(1) * 2 + steps;
  EXPECT_EQ(to_string(terabytes, {.edge_items = 1}),
            "tensor([[      0,  ...,  999999],\n"
            "        ...,\n"
            "        [1999998,  ..., 2999997]])");
  EXPECT_FALSE(terabytes.is_evaluated());
}

TEST(Printing, ChecksItsOptionsAndTakesAnUndefinedTensor) {
  EXPECT_EQ(to_string(Tensor()), "tensor(undefined)");
  EXPECT_EQ(to_string(tensor({1, 2, 3}), {.line_width = 0}),
            to_string(tensor({1, 2, 3}), {.line_width = 10}));
  EXPECT_ERROR(to_string(ones({1}), {.precision = -1}), ValueError, "precision of -1");
  EXPECT_ERROR(to_string(ones({1}), {.edge_items = 0}), ValueError, "0 edge items");
}

}  // namespace
}  // namespace sinter
