// The transforms along one dimension or several, which take one after another.
#include <algorithm>
#include <sinter/fft.hpp>

#include "rules/dims.hpp"
#include "rules/formats.hpp"
#include "rules/promotion.hpp"
#include "tensor/compose.hpp"
#include "tensor/geometry.hpp"

namespace sinter::fft {
namespace {

using problem::Procedure;
namespace option = problem::option;

enum class Direction { Forward, Inverse };

struct Request {
  const char* op;
  Procedure procedure;  // for the last of the dimensions
  Direction direction;
  Norm norm;
};

void check_length(const char* op, int64_t length) {
  SINTER_CHECK(length >= 1, ShapeError,
               "{}: a signal would have {} elements; give a length of 1 or more", op, length);
}

void sort_by_stride(const Tensor& x, int64_t* first, int64_t* end) {
  std::sort(first, end, [&](int64_t a, int64_t b) {
    return std::pair(x.stride(b), a) < std::pair(x.stride(a), b);
  });
}

// As PyTorch has it: the batch in the order that it has in `x`, and inside that `dims`.
LayoutRef layout_of(const char* op, const Tensor& x, const IntList& sizes, const IntList& dims) {
  IntList order;
  for (int64_t dim = 0; dim < x.dim(); ++dim)
    if (!std::ranges::count(dims, dim)) order.push_back(dim);
  sort_by_stride(x, order.begin(), order.end());
  for (const int64_t dim : dims) order.push_back(dim);
  return make_layout(op, sizes, rules::dense_strides(sizes, order, rules::EmptyDims::CountAsOne));
}

class Transformer {
 public:
  Transformer(const Request& request, const TensorLike& x, const IntList& lengths,
              const IntList& dims)
      : op_(request.op), procedure_(request.procedure), lengths_(graph::layout_of(op_, x).sizes) {
    check_dtype(x.dtype());
    find_dims(lengths.size(), dims);
    find_lengths(lengths);
    const bool is_inverse = request.direction == Direction::Inverse;
    // A real signal only goes forward, and half a spectrum only back. Conjugates give the other
    // way.
    const bool goes_back = procedure_ == Procedure::Fourier ? is_inverse : is_to_real();
    conjugates_ = goes_back != is_inverse;
    options_ = (goes_back ? option::kInverse : 0) |
               (request.norm == Norm::Ortho                      ? option::kOverRoot
                : (request.norm == Norm::Backward) == is_inverse ? option::kOverLength
                                                                 : 0);
  }

  Tensor run(Tensor x) const {
    const DType dtype = rules::floating_dtype(x.dtype());
    const bool is_from_real = procedure_ == Procedure::RealFourier;
    x = resized(x).to(is_from_real ? dtype : rules::complex_dtype(dtype));
    if (dims_.empty()) return x.clone();
    IntList dims = dims_;
    sort_by_stride(x, dims.begin(), dims.end() - (procedure_ != Procedure::Fourier));
    if (procedure_ == Procedure::Fourier) return along_all(x, dims);

    IntList others = dims;
    others.erase(others.size() - 1);
    if (is_to_real())
      return along(along_all(conjugates_ ? conj(x) : x, others), procedure_, dims.back());
    const Tensor half = along(x, procedure_, dims.back());
    if (conjugates_) return conj(along_all(half, others));
    return detail::in_layout(along_all(half, others), layout_of(op_, x, half.sizes(), dims),
                             half.dtype());
  }

 private:
  bool is_to_real() const { return procedure_ == Procedure::HermitianFourier; }

  void check_dtype(DType dtype) const {
    SINTER_CHECK(!rules::is_half(dtype), TypeError,
                 "{}: is not defined for {}; convert with to(DType::Float32)", op_, dtype);
    SINTER_CHECK(procedure_ != Procedure::RealFourier || !is_complex(dtype), TypeError,
                 "{}: needs a real signal, not {}; use real(), or fft::fft()", op_, dtype);
  }

  void find_dims(size_t count, const IntList& given) {
    const size_t rank = lengths_.size();
    SINTER_CHECK(count == 0 || (given.empty() ? count <= rank : count == given.size()), ShapeError,
                 "{}: there are {} sizes for {} dimensions; give one for each", op_, count,
                 given.empty() ? rank : given.size());
    detail::mask_of(op_, given, rank);
    for (const int64_t dim : given)
      dims_.push_back(static_cast<int64_t>(detail::existing_dim(op_, dim, rank)));
    for (size_t dim = count ? rank - count : 0; given.empty() && dim < rank; ++dim)
      dims_.push_back(static_cast<int64_t>(dim));
    if (procedure_ != Procedure::Fourier) detail::existing_dim(op_, 0, dims_.size());
  }

  void find_lengths(const IntList& given) {
    for (size_t i = 0; i < dims_.size(); ++i) {
      int64_t& length = lengths_[dims_[i]];
      if (!given.empty() && given[i] != -1)
        length = given[i];
      else if (is_to_real() && i + 1 == dims_.size())
        length = 2 * (length - 1);
      check_length(op_, length);
    }
  }

  Tensor resized(Tensor x) const {
    IntList pads = IntList::filled(2 * x.dim(), 0);
    for (const int64_t dim : dims_) {
      const int64_t wanted =
          is_to_real() && dim == dims_.back() ? lengths_[dim] / 2 + 1 : lengths_[dim];
      x = x.slice(dim, 0, wanted);
      pads[2 * (x.dim() - dim) - 1] = wanted - x.size(dim);
    }
    return std::ranges::count(pads, 0) == std::ssize(pads) ? x : pad(x, pads);
  }

  // Along the last of `innermost`.
  Tensor along(const Tensor& x, Procedure procedure, const IntList& innermost) const {
    const int64_t dim = innermost.back();
    const bool is_odd = procedure == Procedure::HermitianFourier && lengths_[dim] % 2 == 1;
    const problem::Sides signal{x.size(dim), 1};
    const problem::Job job{procedure, static_cast<uint8_t>(options_ | (is_odd ? option::kOdd : 0)),
                           x.dtype(), signal, signal};
    IntList sizes = x.sizes();
    sizes[dim] = job.result().rows;
    return graph::procedure(op_, job, {&x, 1}, uint64_t{1} << dim,
                            layout_of(op_, x, sizes, innermost));
  }

  Tensor along_all(Tensor x, const IntList& dims) const {
    for (size_t count = 1; count <= dims.size(); ++count)
      x = along(x, Procedure::Fourier, std::span(dims.data(), count));
    return x;
  }

  const char* const op_;
  const Procedure procedure_;
  IntList dims_, lengths_;  // those are the whole signal's, for all dimensions
  uint8_t options_ = 0;
  bool conjugates_ = false;
};

Tensor transform(const Request& request, TensorArg x, const IntList& lengths, const IntList& dims) {
  const Transformer transformer(request, *x, lengths, dims);
  return detail::compose([&] { return transformer.run(Tensor(std::move(x))); });
}

Tensor transform(const Request& request, TensorArg x, std::optional<int64_t> n, int64_t dim) {
  if (n) check_length(request.op, *n);
  return transform(request, std::move(x), IntList(n.value_or(-1)), IntList(dim));
}

}  // namespace

#define SINTER_TRANSFORMS(name, procedure, direction)                                       \
  Tensor name(TensorArg x, std::optional<int64_t> n, int64_t dim, Norm norm) {              \
    return transform({"fft::" #name, Procedure::procedure, Direction::direction, norm},     \
                     std::move(x), n, dim);                                                 \
  }                                                                                         \
  Tensor name##2(TensorArg x, const IntList& sizes, const IntList& dims, Norm norm) {       \
    return transform({"fft::" #name "2", Procedure::procedure, Direction::direction, norm}, \
                     std::move(x), sizes, dims);                                            \
  }                                                                                         \
  Tensor name##n(TensorArg x, const IntList& sizes, const IntList& dims, Norm norm) {       \
    return transform({"fft::" #name "n", Procedure::procedure, Direction::direction, norm}, \
                     std::move(x), sizes, dims);                                            \
  }
SINTER_TRANSFORMS(fft, Fourier, Forward)
SINTER_TRANSFORMS(ifft, Fourier, Inverse)
SINTER_TRANSFORMS(rfft, RealFourier, Forward)
SINTER_TRANSFORMS(ihfft, RealFourier, Inverse)
SINTER_TRANSFORMS(hfft, HermitianFourier, Forward)
SINTER_TRANSFORMS(irfft, HermitianFourier, Inverse)
#undef SINTER_TRANSFORMS

}  // namespace sinter::fft
