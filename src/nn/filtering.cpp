#include "nn/filtering.hpp"

#include <algorithm>
#include <sinter/structure.hpp>

#include "nn/parameters.hpp"
#include "rules/formats.hpp"
#include "tensor/compose.hpp"
#include "tensor/contraction.hpp"
#include "tensor/geometry.hpp"
#include "tensor/inner_products.hpp"

namespace sinter::nn {
namespace {

// The views of the two factors, which gain a dimension at a time.
class Factors {
 public:
  /// So many elements, `step` apart along a dimension of the factor. One element broadcasts.
  struct Run {
    int64_t count = 1;
    size_t dim = 0;
    int64_t step = 1;
  };

  Factors(const char* op, const Tensor& x, const Tensor& weight) : x_(op, x), weight_(op, weight) {}

  void start_at(size_t dim, int64_t in_x, int64_t in_weight) {
    x_.view.offset += in_x * x_.strides[dim];
    weight_.view.offset += in_weight * weight_.strides[dim];
  }

  /// Adds a dimension, unless its size is 1, and gives its size.
  int64_t add(Run in_x, Run in_weight) {
    const int64_t size = in_x.count == 1 ? in_weight.count : in_x.count;
    if (size == 1) return 1;
    x_.add(in_x);
    weight_.add(in_weight);
    return size;
  }

  size_t rank() const { return x_.view.rank(); }
  /// Sums over the dimensions from `first` on.
  Tensor contract(size_t first) const {
    return detail::inner_products(x_.view.op, x_.view.view(), weight_.view.view(), rank() - first);
  }

 private:
  struct Factor {
    Factor(const char* op, const Tensor& base) : view(op, base), strides(view.strides) {
      view.sizes = view.strides = {};
    }
    void add(Run run) {
      view.sizes.push_back(run.count);
      view.strides.push_back(run.count > 1 ? run.step * strides[run.dim] : 0);
    }

    detail::Geometry view;
    IntList strides;
  };

  Factor x_, weight_;
};

// A signal counts as an image of one row.
bool resembles_channels_last(const char* op, const Tensor& t) {
  const Tensor image = t.dim() == 3 ? t.unsqueeze(2) : t;
  return rules::suggest_memory_format(graph::layout_of(op, image)) != MemoryFormat::Contiguous;
}

}  // namespace

Filtering::Filtering(const char* op, Kind kind, size_t space, TensorArg x, TensorArg weight,
                     const Tensor& bias, int64_t groups)
    : op_(op), kind_(kind), space_(space), groups_(groups), bias_(bias) {
  const Layout &input = graph::layout_of(op, *x), &kernel = graph::layout_of(op, *weight);
  batched_ = input.rank() == space + 2;
  SINTER_CHECK((batched_ || input.rank() == space + 1) && kernel.rank() == space + 2, ShapeError,
               "{}: the input has sizes {} and the weight {}; each needs {} dimensions, or the "
               "input one less if it is no batch",
               op, input.sizes, kernel.sizes, space + 2);
  detail::dtype_of_factors(op, *x, *weight);
  x_ = batched_ ? Tensor(std::move(x)) : Tensor(std::move(x)).unsqueeze(0);
  weight_ = Tensor(std::move(weight));
  check_sizes();
  check_bias();
  // In one dimension, PyTorch first makes the input contiguous.
  channels_last_ = resembles_channels_last(op, weight_) ||
                   ((space > 1 || x_.is_contiguous()) && resembles_channels_last(op, x_));
}

void Filtering::check_sizes() const {
  SINTER_CHECK(groups_ > 0, ValueError, "{}: {} groups; ask for 1 or more", op_, groups_);
  const bool needs_no_channels = kind_ == Kind::Direct && weight_.size(1) == 0;
  for (int64_t dim = 0; dim < weight_.dim(); ++dim)
    SINTER_CHECK(weight_.size(dim) > 0 || (dim == 1 && needs_no_channels), ShapeError,
                 "{}: the weight of sizes {} is empty in dimension {}", op_, weight_.sizes(), dim);
  SINTER_CHECK(weight_.size(0) % groups_ == 0, ShapeError,
               "{}: {} groups cannot share dimension 0 of the weight, whose sizes are {}", op_,
               groups_, weight_.sizes());
  SINTER_CHECK(
      x_.size(1) == channels(in_dim()), ShapeError,
      "{}: a weight of sizes {} with groups = {} takes {} channels, but the input of sizes "
      "{} has {}",
      op_, weight_.sizes(), groups_, channels(in_dim()), as_given(x_).sizes(), x_.size(1));
  SINTER_CHECK(x_.numel() > 0 || x_.size(0) == 0 || x_.size(1) == 0, ShapeError,
               "{}: the input has sizes {}, but only its batch or its channels may be empty", op_,
               as_given(x_).sizes());
}

void Filtering::check_bias() const {
  check_bias_dtype(op_, bias_, x_.dtype());
  SINTER_CHECK(!bias_.defined() || bias_.sizes() == IntList(channels(out_dim())), ShapeError,
               "{}: the bias has sizes {}; it must be a vector with one element for each of the "
               "result's {} channels",
               op_, bias_.sizes(), channels(out_dim()));
}

int64_t Filtering::channels(int64_t dim) const {
  return weight_.size(dim) * (dim == 0 ? 1 : groups_);
}

int64_t Filtering::distance(int64_t count, int64_t step) const {
  SINTER_CHECK(count - 1 <= kMaxExtent / step, LimitError,
               "{}: {} elements that lie {} apart reach too far", op_, count, step);
  return (count - 1) * step;
}

// With no channels in the input, PyTorch's result has none either.
Tensor Filtering::empty_result(const IntList& lengths) const {
  IntList sizes = result_sizes(lengths);
  if (x_.size(1) == 0) sizes[1] = 0;
  const Tensor none = as_given(graph::allocate(op_, make_layout(op_, sizes), x_.dtype()));
  return graph::with_fault_of(none, {x_, weight_, bias_.defined() ? bias_ : x_});
}

void Filtering::pad(const IntList& before, const IntList& after) {
  IntList amounts, sizes = x_.sizes();
  for (size_t dim = space_; dim-- > 0;) {
    amounts.push_back(before[dim]);
    amounts.push_back(after[dim]);
    sizes[2 + dim] += before[dim] + after[dim];
  }
  if (make_layout(op_, sizes)->numel > x_.numel()) x_ = sinter::pad(std::move(x_), amounts);
}

Tensor Filtering::block(std::span<const Slide> slides) const {
  const auto in = static_cast<size_t>(in_dim()), out = static_cast<size_t>(out_dim());
  const int64_t inputs = channels(in_dim()) / groups_, outputs = channels(out_dim()) / groups_;
  Factors factors(op_, x_, weight_);
  IntList sizes = factors.add({x_.size(0)}, {}), bias_sizes = {groups_, outputs};
  const auto add_channels = [&] {
    sizes.push_back(factors.add({groups_, 1, inputs}, {groups_, 0, weight_.size(0) / groups_}));
    sizes.push_back(factors.add({}, {outputs, out}));
  };
  if (!channels_last_) add_channels();
  for (size_t dim = 2; const Slide& slide : slides) {
    factors.start_at(dim, slide.start, slide.first_tap);
    sizes.push_back(factors.add({slide.places, dim, slide.step}, {}));
    sizes.push_back(factors.add({}, {slide.phases, dim++}));
  }
  if (channels_last_) add_channels();
  while (!channels_last_ && bias_sizes.size() + 1 < sizes.size()) bias_sizes.push_back(1);

  const size_t kept = factors.rank();
  for (const size_t dim : rules::dim_order(graph::layout_of(op_, weight_))) {
    if (dim == in) factors.add({inputs, 1}, {inputs, in});
    if (dim < 2) continue;
    const Slide& slide = slides[dim - 2];
    factors.add({slide.terms, dim, slide.spacing}, {slide.terms, dim, slide.tap_step});
  }
  const Tensor bias = bias_.defined() ? bias_.view(bias_sizes) : bias_;
  return detail::row_major(op_, plus_bias(factors.contract(kept).view(sizes), bias), x_.dtype());
}

int64_t Filtering::phase_dim(size_t dim) const {
  return (channels_last_ ? 2 : 4) + 2 * static_cast<int64_t>(dim);
}

Tensor Filtering::result(Tensor block, const IntList& lengths) const {
  IntList whole;
  for (size_t dim = 0; dim < space_; ++dim)
    whole.push_back(block.size(phase_dim(dim) - 1) * block.size(phase_dim(dim)));
  const LayoutRef layout = result_layout(lengths);
  const LayoutRef part = make_layout(op_, layout->sizes, result_layout(whole)->strides);
  Tensor cut = graph::alias(block, part, 0, x_.dtype());
  return as_given(whole == lengths ? cut : graph::copy(std::move(cut), layout, x_.dtype()));
}

IntList Filtering::result_sizes(const IntList& lengths) const {
  IntList sizes = {x_.size(0), channels(out_dim())};
  for (const int64_t length : lengths) sizes.push_back(length);
  return sizes;
}

LayoutRef Filtering::result_layout(const IntList& lengths) const {
  const IntList sizes = result_sizes(lengths);
  IntList order = rules::row_major_order(sizes.size());
  if (channels_last_) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return make_layout(op_, sizes, rules::dense_strides(sizes, order, rules::EmptyDims::CountAsOne));
}

Tensor Filtering::as_given(const Tensor& batched) const {
  return batched_ ? batched : batched.squeeze(0);
}

}  // namespace sinter::nn
