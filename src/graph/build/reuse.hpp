// A named expression that is used again and again. Each use would compute it anew, so after the
// first few it keeps a *shared value*: a read-only pending tensor, which is stored like any other
// that is held and used again. Each Tensor that is made from it is then a pending copy of that.
#pragma once

#include "graph/build/access.hpp"

namespace sinter::graph {

/// Whether computing the expression again costs more than storing it.
bool is_costly(const TensorLike& expression);

/// Counts a use of it, and returns its shared value if it has one by now.
Tensor value_if_reused(const TensorLike& expression);

/// The value that it keeps from now on. That is shared, unless it is of exposed memory.
Body& kept_value(const TensorLike& expression);

/// What evaluating `body` computes: its storage, or the shared value if the body shows a small part
/// of a copy of one. The copy is then left for a write or a pointer to ask for.
Ref<Storage> storage_to_evaluate(const Body& body);

}  // namespace sinter::graph
