// Joining and rearranging: all are copies of views, or concatenations of them.
#include <algorithm>
#include <sinter/factories.hpp>
#include <sinter/structure.hpp>

#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "runtime/allocator.hpp"
#include "tensor/compose.hpp"
#include "tensor/lists.hpp"

namespace sinter {
namespace {

using detail::compose;
using detail::movable;
using detail::Tensors;
using detail::tensors_of;

int64_t checked_sum(const char* op, int64_t a, int64_t b) {
  int64_t sum = 0;
  SINTER_CHECK(!__builtin_add_overflow(a, b, &sum), LimitError,
               "{}: sizes of {} and {} are too large to join", op, a, b);
  return sum;
}

Tensor join_full(const char* op, std::span<Tensor> parts, size_t dim, LayoutRef layout,
                 DType dtype) {
  if (parts.empty()) return graph::allocate(op, layout, dtype);
  if (parts.size() == 1) return graph::copy(std::move(parts[0]), layout, dtype);
  for (Tensor& part : parts) part = part.to(dtype);
  return graph::concatenate(parts, dim, layout);
}

// As graph::concatenate, for parts that may be empty or of another dtype.
Tensor join(const char* op, Tensors parts, size_t dim, LayoutRef layout, DType dtype) {
  Tensors empties;
  std::erase_if(parts, [&](const Tensor& part) {
    if (part.numel() == 0) empties.push_back(part);
    return part.numel() == 0;
  });
  Tensor result = join_full(op, parts, dim, std::move(layout), dtype);
  for (const Tensor& part : empties) result = graph::with_fault_of(std::move(result), {part});
  return result;
}

// What the tensors given to `cat` or `stack` decide together.
struct Agreement {
  DType dtype;
  MemoryFormat format;
};

Agreement agree(const char* op, const Tensors& tensors) {
  SINTER_CHECK(!tensors.empty(), ValueError, "{}: needs at least one tensor", op);
  const auto format_of = [&](const Tensor& t) {
    return rules::suggest_memory_format(graph::layout_of(op, t));
  };
  const MemoryFormat format = format_of(tensors[0]);
  Agreement agreed{tensors[0].dtype(), format};
  for (const Tensor& t : tensors) {
    if (format_of(t) != format) agreed.format = MemoryFormat::Contiguous;
    agreed.dtype = rules::promote(op, agreed.dtype, t.dtype());
  }
  return agreed;
}

// PyTorch lets a tensor of sizes {0} stand for nothing, whatever the others' sizes are.
bool is_placeholder(const Tensor& t) { return t.dim() == 1 && t.numel() == 0; }

Tensor concatenate(const char* op, Tensors tensors, int64_t dim) {
  const auto [dtype, format] = agree(op, tensors);
  const auto model = std::ranges::find_if_not(tensors, is_placeholder);
  if (model == tensors.end()) return join(op, std::move(tensors), 0, make_layout(op, 0), dtype);

  IntList sizes = model->sizes();
  SINTER_CHECK(!sizes.empty(), ShapeError, "{}: cannot join tensors of zero dimensions; use stack",
               op);
  const size_t along = rules::wrap_dim(op, dim, sizes.size());
  int64_t total = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (is_placeholder(tensors[i])) continue;
    const IntList& own = graph::layout_of(op, tensors[i]).sizes;
    if (own.size() == sizes.size()) sizes[along] = own[along];
    SINTER_CHECK(own == sizes, ShapeError,
                 "{}: tensor {} has sizes {} and tensor {} has {}; they may differ only along "
                 "dimension {}",
                 op, model - tensors.begin(), model->sizes(), i, own, along);
    total = checked_sum(op, total, own[along]);
  }
  sizes[along] = total;
  return join(op, std::move(tensors), along, rules::format_layout(op, sizes, format), dtype);
}

// PyTorch stacks by joining along the dimension that follows the new one, and splitting that in
// two. It shows in the strides when the tensors are channels-last.
LayoutRef split_join_layout(const IntList& stacked, size_t dim, MemoryFormat format) {
  const LayoutRef row_major = make_layout("stack", stacked);
  if (format == MemoryFormat::Contiguous) return row_major;
  IntList joined = stacked;
  joined.erase(dim);
  joined[dim] *= stacked[dim];
  const Tensor model = graph::positions(rules::format_layout("stack", joined, format));
  return detail::keep_layout("stack", model.view(stacked));
}

Tensor stack_up(Tensors tensors, int64_t dim) {
  const auto [dtype, format] = agree("stack", tensors);
  IntList sizes = tensors[0].sizes();
  const size_t along = rules::wrap_dim("stack", dim, sizes.size() + 1);
  for (size_t i = 0; i < tensors.size(); ++i) {
    SINTER_CHECK(tensors[i].sizes() == sizes, ShapeError,
                 "stack: tensor 0 has sizes {} and tensor {} has {}; they must be equal", sizes, i,
                 tensors[i].sizes());
    tensors[i] = tensors[i].unsqueeze(static_cast<int64_t>(along));
  }
  if (along == sizes.size()) return concatenate("stack", std::move(tensors), -1);
  sizes.insert(along, std::ssize(tensors));
  return join("stack", std::move(tensors), along, split_join_layout(sizes, along, format), dtype);
}

Tensor rotate(const Tensor& x, int64_t shift, int64_t dim) {
  if (x.numel() == 0) return x.clone();
  SINTER_CHECK(x.dim() > 0, IndexError, "roll: the tensor has no dimension {}, nor any other", dim);
  rules::wrap_dim("roll", dim, x.dim());
  const int64_t size = x.size(dim), start = (size - shift % size) % size;
  return concatenate("roll", {x.slice(dim, start), x.slice(dim, 0, start)}, dim);
}

// What `pad` puts at one end of a dimension.
struct Border {
  PadMode mode;
  Tensor constant;  // one node for all borders, so that the planner sees that they are equal

  Tensor beside(const Tensor& x, int64_t dim, int64_t width, bool at_start) const {
    IntList sizes = x.sizes();
    const int64_t size = std::exchange(sizes[dim], std::max<int64_t>(width, 0));
    if (mode == PadMode::Constant || width <= 0) {
      const LayoutRef repeated = make_layout("pad", sizes, IntList::filled(sizes.size(), 0));
      return graph::alias(constant, repeated, 0, constant.dtype());
    }
    if (mode == PadMode::Replicate) {
      SINTER_CHECK(size > 0, ShapeError, "pad: dimension {} of {} has no element to replicate", dim,
                   x.sizes());
      return x.narrow(dim, at_start ? 0 : size - 1, 1).expand(sizes);
    }
    const bool reflects = mode == PadMode::Reflect;
    SINTER_CHECK(width <= size - reflects, ShapeError,
                 "pad: cannot {} {} elements of dimension {}, whose size is {}; the most is {}",
                 reflects ? "reflect" : "wrap", width, dim, size,
                 std::max<int64_t>(size - reflects, 0));
    if (reflects) return flip(x.narrow(dim, at_start ? 1 : size - 1 - width, width), dim);
    return x.narrow(dim, at_start ? size - width : 0, width);
  }
};

Tensor crop(const Tensor& x, int64_t dim, int64_t before, int64_t after) {
  const int64_t size = x.size(dim), front = std::min<int64_t>(before, 0);
  const int64_t back = std::min<int64_t>(after, 0);
  SINTER_CHECK(front >= -size && back >= -size - front, ShapeError,
               "pad: amounts of {} and {} crop more than the {} elements of dimension {}", before,
               after, size, dim);
  return x.narrow(dim, -front, size + front + back);
}

Tensor pad_one(const Tensor& x, int64_t dim, int64_t before, int64_t after, const Border& border,
               MemoryFormat format) {
  const Tensor middle = crop(x, dim, before, after);
  const Tensor& source = border.mode == PadMode::Circular ? middle : x;
  Tensors parts = {border.beside(source, dim, before, true), middle,
                   border.beside(source, dim, after, false)};
  IntList sizes = middle.sizes();
  sizes[dim] += parts[0].size(dim) + parts[2].size(dim);
  return join("pad", std::move(parts), dim, rules::format_layout("pad", sizes, format), x.dtype());
}

Tensor pad_with(TensorArg x, const IntList& pads, PadMode mode, Scalar value) {
  const LayoutRef layout = detail::keep_layout("pad", *x);
  SINTER_CHECK(pads.size() % 2 == 0 && pads.size() <= 2 * layout->rank(), ValueError,
               "pad: amounts {} must be pairs, and at most one for each dimension of {}", pads,
               layout->sizes);
  const bool only_crops = mode == PadMode::Constant &&
                          std::ranges::none_of(pads, [](int64_t width) { return width > 0; });
  if (!only_crops) rules::check_fits("pad", value, x->dtype());
  const MemoryFormat format =
      mode == PadMode::Circular ? MemoryFormat::Contiguous : rules::suggest_memory_format(*layout);
  return compose([&] {
    Tensor padded(std::move(x));
    const Border border{mode, graph::copy(value, make_layout("pad", {}), padded.dtype())};
    bool joined = false;
    for (size_t i = 0; i < pads.size(); i += 2) {
      const auto dim = static_cast<int64_t>(layout->rank() - 1 - i / 2);
      if (pads[i] == 0 && pads[i + 1] == 0) continue;
      joined = pads[i] > 0 || pads[i + 1] > 0;
      padded = joined ? pad_one(padded, dim, pads[i], pads[i + 1], border, format)
                      : crop(padded, dim, pads[i], pads[i + 1]);
    }
    return joined ? padded : padded.clone(only_crops ? MemoryFormat::Preserve : format);
  });
}

Tensor triangle(const char* op, TensorArg x, int64_t diagonal, bool lower) {
  const IntList sizes = graph::layout_of(op, *x).sizes;
  SINTER_CHECK(sizes.size() >= 2, ShapeError, "{}: needs at least 2 dimensions, but got sizes {}",
               op, sizes);
  const DType dtype = x->dtype();
  const int64_t rows = sizes[sizes.size() - 2], columns = sizes.back();
  return compose([&] {
    const Tensor column = graph::positions(make_layout(op, columns));
    const Tensor edge =
        graph::positions(make_layout(op, {rows, 1})) + std::clamp(diagonal, -rows, columns);
    const Tensor kept = lower ? column <= edge : column >= edge;
    return detail::reshape_result(op, where(kept, Tensor(std::move(x)), false), sizes, dtype);
  });
}

}  // namespace

LayoutRef detail::stacked_layout(const Tensor& part, int64_t count, size_t dim) {
  IntList sizes = part.sizes();
  const bool is_last = dim == sizes.size();
  const Tensor joined = is_last ? Tensor(part.unsqueeze(-1)) : part;
  const MemoryFormat format = rules::suggest_memory_format(graph::layout_of("stack", joined));
  sizes.insert(dim, count);
  return is_last ? rules::format_layout("stack", sizes, format)
                 : split_join_layout(sizes, dim, format);
}

Tensor cat(std::initializer_list<TensorArg>&& tensors, int64_t dim) {
  return compose([&] { return concatenate("cat", tensors_of("cat", movable(tensors)), dim); });
}

Tensor cat(std::span<const TensorArg> tensors, int64_t dim) {
  return compose([&] { return concatenate("cat", tensors_of("cat", tensors), dim); });
}

Tensor cat(const std::vector<Tensor>& tensors, int64_t dim) {
  return compose([&] { return concatenate("cat", {tensors.begin(), tensors.end()}, dim); });
}

Tensor stack(std::initializer_list<TensorArg>&& tensors, int64_t dim) {
  return compose([&] { return stack_up(tensors_of("stack", movable(tensors)), dim); });
}

Tensor stack(std::span<const TensorArg> tensors, int64_t dim) {
  return compose([&] { return stack_up(tensors_of("stack", tensors), dim); });
}

Tensor stack(const std::vector<Tensor>& tensors, int64_t dim) {
  return compose([&] { return stack_up({tensors.begin(), tensors.end()}, dim); });
}

Tensor flip(TensorArg x, const IntList& dims) {
  const LayoutRef layout = detail::keep_layout("flip", *x);
  const uint64_t flipped = detail::mask_of("flip", dims, layout->rank());
  const DType dtype = x->dtype();
  IntList strides = layout->strides;
  int64_t offset = x->storage_offset();
  for (size_t dim = 0; layout->numel > 0 && dim < layout->rank(); ++dim) {
    if (!(flipped >> dim & 1)) continue;
    offset += (layout->sizes[dim] - 1) * strides[dim];
    strides[dim] = -strides[dim];
  }
  return compose([&] {
    Tensor backwards = graph::alias(Tensor(std::move(x)),
                                    make_layout("flip", layout->sizes, strides), offset, dtype);
    return graph::copy(std::move(backwards), rules::layout_like("flip", *layout), dtype);
  });
}

Tensor roll(TensorArg x, const IntList& shifts, const IntList& dims) {
  const LayoutRef layout = detail::keep_layout("roll", *x);
  SINTER_CHECK(shifts.size() == std::max<size_t>(dims.size(), 1), ValueError,
               "roll: shifts {} do not match dimensions {}; give one shift for each", shifts, dims);
  return compose([&]() -> Tensor {
    Tensor rolled(std::move(x));
    if (dims.empty()) return rotate(rolled.reshape(-1), shifts[0], 0).view(layout->sizes);
    for (size_t i = 0; i < dims.size(); ++i) rolled = rotate(rolled, shifts[i], dims[i]);
    return rolled;
  });
}

Tensor pad(TensorArg x, const IntList& pads, Scalar value) {
  return pad_with(std::move(x), pads, PadMode::Constant, value);
}

Tensor pad(TensorArg x, const IntList& pads, PadMode mode) {
  return pad_with(std::move(x), pads, mode, 0);
}

Tensor repeat(TensorArg x, const IntList& counts) {
  const LayoutRef layout = detail::keep_layout("repeat", *x);
  SINTER_CHECK(counts.size() >= layout->rank(), ShapeError,
               "repeat: counts {} are fewer than the dimensions of {}", counts, layout->sizes);
  // Each dimension of the result is two of a view: the copies, which do not move, and the original.
  IntList sizes, view_sizes, view_strides;
  const auto add_to_view = [&](int64_t size, int64_t stride) {
    if (size == 1) return;
    view_sizes.push_back(size);
    view_strides.push_back(stride);
  };
  const size_t added = counts.size() - layout->rank();
  for (size_t dim = 0; dim < counts.size(); ++dim) {
    SINTER_CHECK(counts[dim] >= 0, ValueError, "repeat: counts {} hold a negative one", counts);
    const int64_t size = dim < added ? 1 : layout->sizes[dim - added];
    sizes.push_back(0);
    SINTER_CHECK(!__builtin_mul_overflow(size, counts[dim], &sizes.back()), LimitError,
                 "repeat: {} copies of sizes {} are too many", counts, layout->sizes);
    add_to_view(counts[dim], 0);
    add_to_view(size, dim < added ? 0 : layout->strides[dim - added]);
  }
  const DType dtype = x->dtype();
  const int64_t offset = x->storage_offset();
  return compose([&] {
    const LayoutRef view = make_layout("repeat", view_sizes, view_strides);
    Tensor tiles = graph::copy(graph::alias(Tensor(std::move(x)), view, offset, dtype),
                               make_layout("repeat", view_sizes), dtype);
    return detail::reshape_result("repeat", std::move(tiles), sizes, dtype);
  });
}

Tensor diff(TensorArg x, int64_t n, int64_t dim) {
  const size_t rank = graph::layout_of("diff", *x).rank();
  SINTER_CHECK(rank > 0, ShapeError, "diff: needs a tensor with at least one dimension");
  SINTER_CHECK(n >= 0, ValueError, "diff: the order is {}; it cannot be negative", n);
  if (n == 0) return x->clone();
  rules::wrap_dim("diff", dim, rank);
  const int64_t rounds = std::min(n, x->size(dim));
  return compose([&] {
    Tensor result(std::move(x));
    for (int64_t round = 0; round < rounds; ++round) {
      const Tensor later = result.slice(dim, 1), earlier = result.slice(dim, 0, -1);
      result = result.dtype() == DType::Bool ? logical_xor(later, earlier) : later - earlier;
    }
    return result;
  });
}

Tensor diff(TensorArg x, int64_t n, int64_t dim, std::optional<TensorArg> prepend,
            std::optional<TensorArg> append) {
  const IntList& sizes = graph::layout_of("diff", *x).sizes;
  if ((!prepend && !append) || n == 0 || sizes.empty()) return diff(std::move(x), n, dim);
  const size_t along = rules::wrap_dim("diff", dim, sizes.size());
  std::vector<Tensor> parts;
  for (const std::optional<TensorArg>& part : {prepend, std::optional(x), append}) {
    if (!part) continue;
    IntList own = graph::layout_of("diff", **part).sizes;
    if (own.size() == sizes.size()) own[along] = sizes[along];
    SINTER_CHECK(own == sizes, ShapeError,
                 "diff: sizes {} cannot be joined to {}; they may differ only in dimension {}",
                 (*part)->sizes(), sizes, along);
    parts.emplace_back(*part);
  }
  return compose([&] { return diff(cat(std::exchange(parts, {}), dim), n, dim); });
}

Tensor tril(TensorArg x, int64_t diagonal) {
  return triangle("tril", std::move(x), diagonal, true);
}
Tensor triu(TensorArg x, int64_t diagonal) {
  return triangle("triu", std::move(x), diagonal, false);
}

}  // namespace sinter
