// Indexing as an operator, and writing through the temporary that it returns.
#include <algorithm>

#include "rules/promotion.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/index_tensors.hpp"
#include "tensor/lone.hpp"

namespace sinter {

/// Where a copy was gathered from. Its Statement owns it.
struct detail::Origin {
  Tensor source;
  std::vector<TensorIndex> items;
  const View* copy = nullptr;
};

View detail::Statement::index(const TensorLike& source, const TensorIndex* first,
                              size_t count) const {
  const std::span items(first, count);
  if (!Metadata::is_expression(source) &&
      std::ranges::count(items, TensorIndex::Kind::Tensor, &TensorIndex::kind) == 0)
    return apply_basic_indices("index", source, items).view;
  const graph::Composite composite;
  BasicIndexing indexing = apply_indices("index", source, items);
  if (indexing.tensors.empty()) return View(composite.finish(std::move(indexing.view)));
  Tensor copy = composite.finish(read_indexed(indexing));
  origin_ = new Origin{Tensor(source), {items.begin(), items.end()}};
  return {std::move(copy), Copied{origin_}};
}

void detail::Statement::end() noexcept {
  if (origin_->copy) origin_->copy->origin_ = nullptr;
  delete origin_;
}

View TensorLike::index(const std::vector<TensorIndex>& items,
                       const detail::Statement& statement) const {
  return statement.index(*this, items.data(), items.size());
}

View TensorLike::index(std::initializer_list<TensorIndex> items,
                       const detail::Statement& statement) const {
  return statement.index(*this, items.begin(), items.size());
}

View TensorLike::operator[](const detail::FirstIndex& item) const {
  return item.statement.index(*this, &item.item, 1);
}

View::View(Tensor copy, detail::Copied how) noexcept
    : Tensor(std::move(copy)), is_copy_(true), origin_(how.origin) {
  if (origin_) origin_->copy = this;
}

void View::leave_origin() noexcept { origin_->copy = nullptr; }

void View::check_not_lost(const char* op) const {
  SINTER_CHECK(!is_copy_ || origin_, ValueError,
               "{}: this temporary of sizes {} is a copy, so the write would be lost; index the "
               "tensor in the statement that writes, or use view() or index_put_()",
               op, sizes());
}

void View::operator=(TensorOrScalar source) && {
  const char* op = "operator=";
  check_not_lost(op);
  if (origin_) {
    // Its own values are not needed, and while pending they would have to be kept from the write.
    Tensor().swap(*this);
    origin_->source.index_put_(origin_->items, std::move(source));
  } else if (detail::is_lone(op, source)) {
    graph::write(
        op, *this,
        detail::Lone::stored(op, std::move(source), rules::widened_dtype(dtype())).operand());
  } else if (source->dim() <= dim()) {
    graph::write(op, *this, std::move(source));
  } else {
    graph::write(op, *this, detail::without_leading_ones(Tensor(std::move(source)), dim()));
  }
}

// As in Python: the elements are gathered, updated and put back, so a repeated index counts once.
const Tensor& View::update(const char* op, Compound compound, TensorOrScalar&& other) const {
  check_not_lost(op);
  (this->*compound)(std::move(other));
  if (origin_) origin_->source.index_put_(origin_->items, *this);
  return *this;
}

}  // namespace sinter
