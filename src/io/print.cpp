// Tensors as text, laid out as PyTorch lays them out.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <ostream>
#include <sinter/io.hpp>

#include "graph/graph.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

constexpr std::string_view kOpening = "tensor(";
constexpr int kMostDigits = 99;

/// The text of each element that is shown, in row-major order, and the width that they share.
struct Cells {
  std::vector<std::string> texts;
  size_t width = 1;

  void align() {
    for (std::string& text : texts) text.insert(0, width - std::min(width, text.size()), ' ');
  }
};

template <class T, class Spell>
Cells exact_cells(const Tensor& shown, Spell spell) {
  Cells cells;
  for (const T value : shown.to_vector<T>()) {
    cells.texts.push_back(spell(value));
    cells.width = std::max(cells.width, cells.texts.back().size());
  }
  return cells;
}

// Zeros, infinities and NaNs have no say in the notation or the width.
bool is_ordinary(double x) { return std::isfinite(x) && x != 0; }

struct Notation {
  std::chars_format format;
  int precision;
  bool whole;  // written as "3."

  std::string spell(double x) const {
    if (std::isnan(x)) return "nan";
    char text[320 + kMostDigits];
    char* end = std::to_chars(text, std::end(text), x, format, precision).ptr;
    return std::string(text, end) + (whole && std::isfinite(x) ? "." : "");
  }
};

Notation notation_for(const std::vector<double>& values, const PrintOptions& options) {
  double least = INFINITY, greatest = 0;
  bool whole = true;
  for (const double x : values) {
    if (!is_ordinary(x)) continue;
    least = std::min(least, std::abs(x));
    greatest = std::max(greatest, std::abs(x));
    whole = whole && x == std::trunc(x);
  }
  if (options.scientific.value_or(greatest / least > 1000 || greatest > 1e8 || least < 1e-4))
    return {std::chars_format::scientific, options.precision, false};
  return {std::chars_format::fixed, whole ? 0 : options.precision, whole};
}

Cells floating_cells(const Tensor& shown, const PrintOptions& options) {
  const std::vector<double> values = shown.to_vector<double>();
  const Notation notation = notation_for(values, options);
  Cells cells;
  for (const double x : values) {
    cells.texts.push_back(notation.spell(x));
    if (is_ordinary(x)) cells.width = std::max(cells.width, cells.texts.back().size());
  }
  return cells;
}

Cells complex_cells(const Tensor& shown, const PrintOptions& options) {
  Cells cells = floating_cells(shown.real(), options);
  cells.align();
  const Cells imaginary = floating_cells(shown.imag(), options);
  for (size_t i = 0; i < cells.texts.size(); ++i)
    cells.texts[i] += (imaginary.texts[i].starts_with('-') ? "" : "+") + imaginary.texts[i] + "j";
  cells.width += imaginary.width + 1;
  return cells;
}

Cells real_cells(const Tensor& shown, const PrintOptions& options) {
  const auto decimal = [](auto n) { return std::to_string(n); };
  if (is_floating_point(shown.dtype())) return floating_cells(shown, options);
  if (shown.dtype() == DType::Bool)
    return exact_cells<bool>(shown, [](bool b) { return b ? "True" : "False"; });
  if (shown.dtype() == DType::UInt64) return exact_cells<uint64_t>(shown, decimal);
  return exact_cells<int64_t>(shown, decimal);
}

class Printer {
 public:
  Printer(const TensorLike& t, const PrintOptions& options)
      : options_(options), sizes_(t.sizes()), summarized_(t.numel() > options.threshold) {
    const Tensor shown = summarized_ ? edges_of(t) : t.eval();
    if (is_complex(t.dtype())) {
      cells_ = complex_cells(shown, options);
    } else {
      cells_ = real_cells(shown, options);
      cells_.align();
    }
  }

  /// The next block of the dimensions from `dim` on.
  std::string block(size_t dim = 0) {
    if (dim == sizes_.size()) return std::move(cells_.texts[next_cell_++]);
    const bool innermost = dim + 1 == sizes_.size();
    const size_t indent = kOpening.size() + dim;
    const std::string line_break =
        std::string(innermost ? 1 : sizes_.size() - dim - 1, '\n') + std::string(indent + 1, ' ');
    const int64_t per_line = innermost ? cells_per_line(indent) : 1;
    const bool cut = is_cut(sizes_[dim]);

    std::string text = "[";
    for (int64_t i = 0; i < (cut ? 2 * options_.edge_items + 1 : sizes_[dim]); ++i) {
      if (i > 0) text += "," + (i % per_line == 0 ? line_break : " ");
      if (cut && i == options_.edge_items)
        text += innermost ? " ..." : "...";
      else
        text += block(dim + 1);
    }
    return text + "]";
  }

 private:
  bool is_cut(int64_t size) const {
    return summarized_ && size - options_.edge_items > options_.edge_items;
  }

  int64_t cells_per_line(size_t indent) const {
    const int64_t room = options_.line_width - static_cast<int64_t>(indent);
    return std::max<int64_t>(1, room / static_cast<int64_t>(cells_.width + 2));
  }

  // Each cut dimension becomes two windows, one at each end, so the copy is of a mere view.
  Tensor edges_of(const TensorLike& t) const {
    const int64_t edge = options_.edge_items;
    IntList sizes, strides;
    for (int64_t d = 0; d < t.dim(); ++d) {
      if (t.size(d) == 1) continue;
      if (is_cut(t.size(d))) {
        sizes.push_back(2);
        strides.push_back((t.size(d) - edge) * t.stride(d));
      }
      sizes.push_back(is_cut(t.size(d)) ? edge : t.size(d));
      strides.push_back(t.stride(d));
    }
    const graph::Composite whole;
    return whole.finish(t.as_strided(sizes, strides).clone(MemoryFormat::Contiguous)).eval();
  }

  const PrintOptions& options_;
  IntList sizes_;
  bool summarized_;
  Cells cells_;
  size_t next_cell_ = 0;
};

// What the elements do not show by themselves.
std::vector<std::string> remarks_on(const TensorLike& t) {
  std::vector<std::string> remarks;
  const bool empty = t.numel() == 0;
  if (empty && t.dim() != 1) {
    const std::string list = to_text(t.sizes());
    remarks.push_back("size=(" + list.substr(1, list.size() - 2) + ")");
  }
  const DType dtype = t.dtype();
  const bool evident = dtype == DType::Bool || dtype == DType::Int64 || dtype == DType::Complex64;
  if (dtype != DType::Float32 && (empty || !evident))
    remarks.push_back(sinter::format("dtype={}", dtype));
  return remarks;
}

}  // namespace

std::string to_string(const TensorLike& t, const PrintOptions& options) {
  SINTER_CHECK(options.precision >= 0 && options.precision <= kMostDigits, ValueError,
               "to_string: a precision of {}; ask for 0 to {}", options.precision, kMostDigits);
  SINTER_CHECK(options.edge_items > 0, ValueError, "to_string: {} edge items; ask for 1 or more",
               options.edge_items);
  std::string text(kOpening);
  if (!t.defined()) return text + "undefined)";
  text += t.numel() == 0 ? "[]" : Printer(t, options).block();

  for (const std::string& remark : remarks_on(t)) {
    const size_t column = text.size() - (text.rfind('\n') + 1);
    const bool fits = std::cmp_less_equal(column + remark.size() + 4, options.line_width);
    text += (fits ? ", " : ",\n" + std::string(kOpening.size(), ' ')) + remark;
  }
  return text + ")";
}

std::ostream& operator<<(std::ostream& out, const TensorLike& t) { return out << to_string(t); }

}  // namespace sinter
