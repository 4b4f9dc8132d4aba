// Sharing memory with Eigen's matrices and arrays, with no copy.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "detail/eigen_grid.hpp"
#include "sinter.hpp"

namespace sinter {
namespace detail {

template <class T, class Plain>
using ConstAs = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;

template <class T>
inline constexpr DType kEigenDType = dtype_of<T>;
template <>
inline constexpr DType kEigenDType<Eigen::half> = DType::Float16;
template <>
inline constexpr DType kEigenDType<Eigen::bfloat16> = DType::BFloat16;

// Some views have no valid PlainObject.
template <class Dense>
using EigenCopy =
    Eigen::Matrix<typename Dense::Scalar, Dense::RowsAtCompileTime == 1 ? 1 : Eigen::Dynamic,
                  Dense::ColsAtCompileTime == 1 ? 1 : Eigen::Dynamic>;

// A dimension of one element has no direction.
inline int64_t eigen_stride(Eigen::Index size, Eigen::Index stride) {
  if (stride >= 0 || size <= 1) return stride < 0 ? -stride : stride;
  throw ShapeError("from_eigen: the stride " + std::to_string(stride) +
                   " is negative; pass the expression's .eval(), or flip() the tensor");
}

template <class Dense>
View borrow_eigen(Dense& m, Deleter deleter = {}) {
  using Scalar = typename Dense::Scalar;
  constexpr bool kIsWritable = !std::is_const_v<Dense> && (Dense::Flags & Eigen::LvalueBit);
  constexpr DType kDType = kEigenDType<Scalar>;
  const EigenGrid<Scalar> grid = EigenGrids::of(m);
  auto* first = const_cast<std::conditional_t<kIsWritable, Scalar, const Scalar>*>(grid.first);
  const int64_t down = eigen_stride(m.rows(), grid.row_stride);
  const int64_t across = eigen_stride(m.cols(), grid.column_stride);
  if constexpr (Dense::IsVectorAtCompileTime)
    return from_blob(first, {m.size()}, {Dense::ColsAtCompileTime == 1 ? down : across}, kDType,
                     std::move(deleter));
  else
    return from_blob(first, {m.rows(), m.cols()}, {down, across}, kDType, std::move(deleter));
}

template <class Plain, class Dense>
View adopt_eigen(Dense&& m) {
  auto owner = std::make_shared<Plain>(std::forward<Dense>(m));
  return borrow_eigen(*owner, [owner](void*) {});
}

}  // namespace detail

template <class T>
using EigenMatrixMap = Eigen::Map<
    detail::ConstAs<T, Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic>>,
    Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

template <class T>
using EigenVectorMap =
    Eigen::Map<detail::ConstAs<T, Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, 1>>,
               Eigen::Unaligned, Eigen::InnerStride<>>;

/// A tensor over the memory of a matrix, array, map or ref, or of a view of one, as from
/// `from_blob`. A vector type gives one dimension and any other two. A temporary matrix is moved
/// into the tensor, and the values that a temporary `Ref` owns are copied. Any other memory must
/// outlive the tensor, and so must a temporary matrix that is passed through a view or a `Ref`.
template <class Dense>
View from_eigen(Dense&& m) {
  using Type = std::remove_cvref_t<Dense>;
  constexpr bool kHasMemory = (Type::Flags & Eigen::DirectAccessBit) != 0;
  static_assert(kHasMemory, "this Eigen expression has no memory to share: pass its .eval()");
  if constexpr (!kHasMemory) {
    return from_eigen(m.eval());  // so that the message above is the only one
  } else if constexpr (std::is_reference_v<Dense>) {
    return detail::borrow_eigen(m);
  } else if constexpr (detail::EigenPlain<Type>) {
    return detail::adopt_eigen<Type>(std::forward<Dense>(m));
  } else {
    if (!detail::EigenGrids::of(m).is_owned) return detail::borrow_eigen(m);
    return detail::adopt_eigen<const detail::EigenCopy<Type>>(m);
  }
}

/// A map over a tensor of two dimensions, which must outlive it. `T` is as for `Tensor::accessor`.
template <class T>
EigenMatrixMap<T> as_eigen_matrix(const Tensor& t) {
  detail::require_rank("as_eigen_matrix", t, 2);
  const auto a = t.accessor<T, 2>();
  return {a.data(), a.size(0), a.size(1), {a.stride(1), a.stride(0)}};
}

/// The same for one dimension.
template <class T>
EigenVectorMap<T> as_eigen_vector(const Tensor& t) {
  detail::require_rank("as_eigen_vector", t, 1);
  const auto a = t.accessor<T, 1>();
  return {a.data(), a.size(0), Eigen::InnerStride<>(a.stride(0))};
}

template <class T>
void as_eigen_matrix(const Tensor&&) = delete;  // Keep the Tensor in a variable.
template <class T>
void as_eigen_vector(const Tensor&&) = delete;  // Keep the Tensor in a variable.

}  // namespace sinter
