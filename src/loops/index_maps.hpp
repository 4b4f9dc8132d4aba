// Views as index arithmetic.
#pragma once

#include <optional>

#include "loops/dataflow.hpp"

namespace sinter::loops {

/// Elements of a dense base. The offset and the strides count `parts` to an element of the base: 2
/// for the real or the imaginary part of a complex one.
struct View {
  const Shape* layout;
  Size offset = 0;
  int parts = 1;
};

/// Where `point` of a result is in an operand that broadcasts to it.
Point broadcast_point(const Point& point, const Shape& operand);

/// The offset of the element at `point`.
Linear offset_of(const Point& point, const Shape& layout, Size first = 0);

/// The view whose element at each index has `offset`, in which the axes stand for its dimensions.
Shape shape_of(const Linear& offset, const List<Size>& sizes);

/// Whether `point` lies within `layout` at every index of the axes.
bool is_always_inside(const Dataflow& flow, const Point& point, const Shape& layout);

/// Sets `dims` of `point` to each of their indices, the last the fastest, and calls `visit`.
template <class Visit>
void for_each_index(const List<Size>& sizes, const IntList& dims, Point& point, Visit visit) {
  int64_t count = 1;
  for (const int64_t d : dims) count *= sizes[d].exactly();
  for (int64_t index = 0; index < count; ++index) {
    int64_t rest = index;
    for (size_t i = dims.size(); i-- > 0; rest /= sizes[dims[i]].sample())
      point[dims[i]] = Linear::fixed(rest % sizes[dims[i]].sample());
    visit();
  }
}

struct AxisSplit {
  int axis;
  Size inner;
};

struct Location {
  std::optional<Point> point;  ///< none if it is not linear in the axes
  List<AxisSplit> remedies{};  ///< then: any of these would bring it nearer to that
};

/// Where `point` of `view` is in `base`.
Location locate(const Dataflow& flow, const Point& point, const View& view, const Shape& base);

/// The same for every element of the view, with an axis for each of its dimensions.
Location locate_dims(const View& view, const Shape& base);

}  // namespace sinter::loops
