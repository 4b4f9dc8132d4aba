#include "tensor/masked_view.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "graph/graph.hpp"
#include "rules/overlap.hpp"
#include "support/tuning.hpp"
#include "tensor/elements.hpp"
#include "tensor/updates.hpp"

namespace sinter::detail {
namespace {

// A dimension, with its strides in the view and in the selection.
struct Axis {
  int64_t size = 1, spread = 0, packed = 0;
};
using Axes = runtime::PooledVector<Axis>;

// Adds an axis inside the others, and merges it with the last if both sides allow that.
void append(Axes& axes, const Axis& axis) {
  if (axis.size == 1) return;
  if (!axes.empty() && axes.back().spread == axis.size * axis.spread &&
      axes.back().packed == axis.size * axis.packed)
    axes.back() = {axes.back().size * axis.size, axis.spread, axis.packed};
  else
    axes.push_back(axis);
}

Axis take_last(Axes& axes) {
  if (axes.empty()) return {};
  const Axis last = axes.back();
  axes.pop_back();
  return last;
}

// The loops over a selection, from the outermost in.
struct Loops {
  Loops(const Layout& view, size_t first, size_t end, const Layout& selection)
      : step(selection.strides[first]) {
    for (size_t dim = first; dim < end; ++dim) append(rows, {view.sizes[dim], view.strides[dim]});
    row = take_last(rows);
    Axes others;
    for (size_t dim = 0; dim < selection.rank(); ++dim)
      if (dim != first)
        others.push_back({selection.sizes[dim],
                          view.strides[dim < first ? dim : dim + end - first - 1],
                          selection.strides[dim]});
    while (!others.empty()) {
      const auto outermost = std::ranges::max_element(others, {}, &Axis::spread);
      append(outer, *outermost);
      others.erase(outermost);
    }
    if (!outer.empty() && (row.size == 1 || outer.back().spread < row.spread))
      run = take_last(outer);
  }

  Axes outer;    // not masked: the mask is read again for each of their elements
  Axes rows;     // masked
  Axis row;      // the last masked one
  Axis run;      // not masked, and finer than those: what one true element moves
  int64_t step;  // in the selection, from one true element to the next
};

template <class Element>
[[gnu::noinline]] void copy_run(int64_t size, Element* to, int64_t to_stride, const Element* from,
                                int64_t from_stride) {
  constexpr int64_t kBlock = 64 / sizeof(Element);
  int64_t i = 0;
  if (to_stride == 1 && from_stride == 1) {
    std::memcpy(to, from, size * sizeof(Element));
    return;
  }
  if (to_stride == 1 && from_stride == 0 && size >= kBlock) {
    Element block[kBlock];
    std::fill_n(block, kBlock, *from);
    for (; i + kBlock <= size; i += kBlock) std::memcpy(to + i, block, sizeof block);
  }
  for (; i < size; ++i) to[i * to_stride] = from[i * from_stride];
}

enum class Way { Read, Write };

template <class Element, Way way>
void move_run(const Axis& run, Element* spread, Element* packed) {
  if (way == Way::Read)
    copy_run(run.size, packed, run.packed, spread, run.spread);
  else
    copy_run(run.size, spread, run.spread, packed, run.packed);
}

// Where the loops stand, in elements.
struct Position {
  int64_t spread = 0, packed = 0, flag = 0;
};

// Moves what one row of the mask selects, and returns where it ends in the selection.
template <class Element, Way way>
int64_t move_row(const Loops& loops, const Mask& mask, void* view, void* selection, Position at) {
  Element* const spread = static_cast<Element*>(view) + at.spread;
  Element* const packed = static_cast<Element*>(selection);
  const int64_t stride = loops.row.spread, step = loops.step;
  int64_t next = at.packed;
  mask.for_each_word(at.flag, loops.row.size, [&](int64_t first, uint64_t bits) {
    Element* const word = spread + first * stride;
    if (loops.run.size > 1) {
      for_each_bit(bits, [&](int64_t i) {
        move_run<Element, way>(loops.run, word + i * stride, packed + next);
        next += step;
      });
    } else if (const int size = std::countr_one(bits);
               size >= tuning::kShortestMaskedRun && (bits & (bits + 1)) == 0) {
      move_run<Element, way>({size, stride, step}, word, packed + next);
      next += size * step;
    } else {
      for_each_bit(bits, [&](int64_t i) {
        if (way == Way::Read)
          packed[next] = word[i * stride];
        else
          word[i * stride] = packed[next];
        next += step;
      });
    }
  });
  return next;
}

struct Transfer {
  const Loops& loops;
  const Mask& mask;
  void *view, *selection;
  int64_t (*row_mover)(const Loops&, const Mask&, void*, void*, Position);

  void move(std::span<const Axis> outer, Position at) const {
    if (outer.empty()) return move_rows(loops.rows, at.spread, at);
    for (int64_t i = 0; i < outer[0].size; ++i)
      move(outer.subspan(1), {at.spread + i * outer[0].spread, at.packed + i * outer[0].packed});
  }

  void move_rows(std::span<const Axis> rows, int64_t spread, Position& at) const {
    if (rows.empty()) {
      at.packed = row_mover(loops, mask, view, selection, {spread, at.packed, at.flag});
      at.flag += loops.row.size;
      return;
    }
    for (int64_t i = 0; i < rows[0].size; ++i)
      move_rows(rows.subspan(1), spread + i * rows[0].spread, at);
  }
};

template <Way way>
void transfer(const Loops& loops, const Mask& mask, DType dtype, const void* view,
              const void* selection) {
  const auto row_mover = with_bytes(dtype, []<class T>(T) { return &move_row<T, way>; });
  Transfer{loops, mask, const_cast<void*>(view), const_cast<void*>(selection), row_mover}.move(
      loops.outer, {});
}

// Evaluates `t`.
rules::Region region_of(const char* op, const Tensor& t) {
  return {reinterpret_cast<intptr_t>(t.data<void>()), t.element_size(), &graph::layout_of(op, t)};
}

// A list for the view's dimensions, with `one` for those from `first` to `end`.
IntList merged(IntList list, size_t first, size_t end, int64_t one) {
  while (--end > first) list.erase(end);
  list[first] = one;
  return list;
}

// The two may share a kernel.
const Tensor& evaluated_with(const Tensor& view, const Tensor& mask) {
  eval(view, mask);
  return mask;
}

}  // namespace

MaskedView::MaskedView(const char* op, Tensor view, const PlacedIndex& mask)
    : op_(op),
      view_(std::move(view)),
      first_(mask.dim),
      end_(first_ + mask.index.dim()),
      mask_(op, evaluated_with(view_, mask.index)),
      sizes_(merged(graph::layout_of(op, view_).sizes, first_, end_, mask_.count())) {}

IntList MaskedView::other_strides() const {
  return merged(graph::layout_of(op_, view_).strides, first_, end_, 0);
}

Tensor MaskedView::read(LayoutRef layout) const {
  const DType dtype = view_.dtype();
  Tensor selection = graph::allocate(op_, layout, dtype);
  if (layout->numel == 0) return selection;
  const Loops loops(graph::layout_of(op_, view_), first_, end_, *layout);
  const void* from = view_.data<void>();
  selection.write<void>([&](void* to) { transfer<Way::Read>(loops, mask_, dtype, from, to); });
  return selection;
}

void MaskedView::write(const Tensor& values) const {
  graph::check_destination(op_, view_);
  if (std::ranges::count(sizes_, 0) > 0) return graph::throw_fault_of(values);
  const bool overlaps = rules::may_overlap(region_of(op_, values), region_of(op_, view_));
  const Tensor selection = (overlaps ? values.clone() : values).expand(sizes_);
  const Loops loops(graph::layout_of(op_, view_), first_, end_, graph::layout_of(op_, selection));
  const void* from = selection.data<void>();
  view_.write<void>([&](void* to) { transfer<Way::Write>(loops, mask_, view_.dtype(), to, from); });
}

}  // namespace sinter::detail
