// Where the elements of an Eigen expression lie.
//
// Only matrices, maps and refs can be taken at their word. A diagonal assumes an inner stride of 1,
// an indexed view can take the stride of the wrong dimension, and other views pass such answers on.
// So the place of a view is worked out from that of what it views.
#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <utility>

#include "../error.hpp"

namespace Eigen {
template <class>
class RealView;  // since Eigen 5
}

namespace sinter::detail {

template <class Scalar>
struct EigenGrid {
  const Scalar* first;
  Eigen::Index row_stride, column_stride;
  bool is_owned = false;  ///< the memory belongs to a part of the expression

  /// Empty matrices have no memory to point into.
  const Scalar* at(Eigen::Index row, Eigen::Index column) const {
    return first ? first + row * row_stride + column * column_stride : nullptr;
  }
};

template <class Dense>
concept EigenPlain =
    requires(const Dense& m) { []<class D>(const Eigen::PlainObjectBase<D>&) {}(m); };

template <class Dense>
concept EigenRef = requires(const Dense& m) { []<class D>(const Eigen::RefBase<D>&) {}(m); };

/// `of` has an overload for each kind of expression.
class EigenGrids {
 public:
  template <class D>
  static auto of(const Eigen::PlainObjectBase<D>& m) {
    return reported(m.derived());
  }

  /// A `Map`, or a map of the user's own.
  template <class D>
  static auto of(const Eigen::MapBase<D, Eigen::ReadOnlyAccessors>& m) {
    return reported(m.derived());
  }

  template <class Plain, int kOptions, class Stride>
  static auto of(const Eigen::Ref<Plain, kOptions, Stride>& m) {
    return reported(m, owns(m));
  }

  template <class X>
  static auto of(const Eigen::ArrayWrapper<X>& m) {
    return of(m.nestedExpression());
  }

  template <class X>
  static auto of(const Eigen::MatrixWrapper<X>& m) {
    return of(m.nestedExpression());
  }

  template <class X>
  static auto of(const Eigen::NestByValue<X>& m) {
    auto grid = of(m.nestedExpression());
    grid.is_owned |= EigenPlain<X>;
    return grid;
  }

  template <class X>
  static auto of(const Eigen::Transpose<X>& m) {
    auto grid = of(m.nestedExpression());
    std::swap(grid.row_stride, grid.column_stride);
    return grid;
  }

  template <class X, int kIndex>
  static auto of(const Eigen::Diagonal<X, kIndex>& m) {
    auto grid = of(m.nestedExpression());
    if (m.size() > 0) grid.first = m.index() < 0 ? grid.at(-m.index(), 0) : grid.at(0, m.index());
    grid.row_stride += grid.column_stride;
    return grid;
  }

  template <class X, class Rows, class Columns>
  static auto of(const Eigen::IndexedView<X, Rows, Columns>& m) {
    auto grid = of(m.nestedExpression());
    const Rows& rows = m.rowIndices();
    const Columns& columns = m.colIndices();
    if (m.size() > 0) grid.first = grid.at(rows[0], columns[0]);
    if (m.rows() > 1) grid.row_stride *= rows[1] - rows[0];
    if (m.cols() > 1) grid.column_stride *= columns[1] - columns[0];
    return grid;
  }

  /// A member of each element, as from `real()` and `imag()`.
  template <class... Parameters>
  static auto of(const Eigen::CwiseUnaryView<Parameters...>& m) {
    using Whole = typename std::remove_cvref_t<decltype(m.nestedExpression())>::Scalar;
    using Part = typename std::remove_cvref_t<decltype(m)>::Scalar;
    constexpr Eigen::Index kParts = sizeof(Whole) / sizeof(Part);
    const auto grid = of(m.nestedExpression());
    const Part* first = m.size() > 0 ? &m.functor()(*const_cast<Whole*>(grid.first)) : nullptr;
    return EigenGrid<Part>{first, grid.row_stride * kParts, grid.column_stride * kParts,
                           grid.is_owned};
  }

  /// It hides what it views, so that has to be something that reports its own place truly.
  template <class X>
  static auto of(const Eigen::RealView<X>& m) {
    static_assert(
        std::is_base_of_v<Eigen::MapBase<std::remove_const_t<X>, Eigen::ReadOnlyAccessors>, X> ||
            EigenPlain<X>,
        "the place of this realView() cannot be known: pass its .eval()");
    if (m.innerStride() != 1)
      throw ShapeError("from_eigen: this realView() has no even strides; pass its .eval()");
    return reported(m);
  }

  template <class X, int kRows, int kColumns, bool kIsPanel>
  static auto of(const Eigen::Block<X, kRows, kColumns, kIsPanel>& m) {
    // These two are held by reference, and a block is usable after they are gone.
    if constexpr (EigenPlain<X> || EigenRef<X>) {
      return reported(m, owns(m.nestedExpression()));
    } else {
      auto grid = of(m.nestedExpression());
      if (m.size() > 0) grid.first = grid.at(m.startRow(), m.startCol());
      return agreed(m, grid);
    }
  }

  template <class X, int kRows, int kColumns, int kOrder>
  static auto of(const Eigen::Reshaped<X, kRows, kColumns, kOrder>& m) {
    const auto& source = m.nestedExpression();
    auto grid = of(source);
    const bool along_row = source.rows() == 1 || (X::IsRowMajor && source.cols() != 1);
    const Eigen::Index step = along_row ? grid.column_stride : grid.row_stride;
    grid.row_stride = kOrder == Eigen::RowMajor ? m.cols() * step : step;
    grid.column_stride = kOrder == Eigen::RowMajor ? step : m.rows() * step;
    return agreed(m, grid);
  }

 private:
  template <class Dense>
  static EigenGrid<typename Dense::Scalar> reported(const Dense& m, bool is_owned = false) {
    return {m.data(), m.rowStride(), m.colStride(), is_owned};
  }

  // Eigen reads a block or a reshape through the strides that it reports. Where those are wrong,
  // sharing either Eigen's elements or the right ones would surprise.
  template <class Dense, class Scalar>
  static EigenGrid<Scalar> agreed(const Dense& m, const EigenGrid<Scalar>& grid) {
    if (m.size() > 0 &&
        (m.data() != grid.first || (m.rows() > 1 && m.rowStride() != grid.row_stride) ||
         (m.cols() > 1 && m.colStride() != grid.column_stride)))
      throw ShapeError(
          "from_eigen: Eigen misplaces the elements of this block or reshape of a strided view; "
          "pass the view itself, and slice or reshape the tensor");
    return reported(m, grid.is_owned);
  }

  template <class Dense>
  static bool owns(const Dense& m) {
    if constexpr (EigenRef<Dense> && !(Dense::Flags & Eigen::LvalueBit)) {
      // A Ref to const evaluates what it cannot point at into a protected member.
      struct Opened : Dense {
        using Dense::m_object;
      };
      return m.data() == (m.*&Opened::m_object).data();
    }
    return false;
  }
};

}  // namespace sinter::detail
