// Sharing memory with Eigen's matrices and arrays, with no copy.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <type_traits>
#include <utility>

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

template <class Dense, class... Deleter>
View borrow_eigen(Dense& m, Deleter... deleter) {
  using Plain = std::remove_const_t<Dense>;
  constexpr DType kDType = kEigenDType<typename Plain::Scalar>;
  if constexpr (Plain::IsVectorAtCompileTime)
    return from_blob(m.data(), {m.size()}, {m.innerStride()}, kDType, std::move(deleter)...);
  else
    return from_blob(m.data(), {m.rows(), m.cols()}, {m.rowStride(), m.colStride()}, kDType,
                     std::move(deleter)...);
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

/// A tensor over the memory of a matrix, array, block, map or ref, as from `from_blob`. A vector
/// type gives one dimension and any other two. A temporary that owns its memory is moved into the
/// tensor; anything else must outlive it.
template <class Dense>
View from_eigen(Dense&& m) {
  using Plain = std::remove_cvref_t<Dense>;
  static_assert((Plain::Flags & Eigen::DirectAccessBit) != 0,
                "this Eigen expression has no memory to share: pass its .eval()");
  if constexpr (!std::is_reference_v<Dense> &&
                std::is_base_of_v<Eigen::PlainObjectBase<Plain>, Plain>) {
    auto owner = std::make_shared<Plain>(std::forward<Dense>(m));
    return detail::borrow_eigen(*owner, [owner](void*) {});
  } else {
    return detail::borrow_eigen(m);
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
