// Problems to test with.
#pragma once

#include "graph/build/access.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"
#include "problem/owned.hpp"
#include "support/backends.hpp"

namespace sinter::test {

/// The problem that evaluating `t` would pose.
inline problem::Owned posed(const Tensor& t) {
  graph::Storage* const root = graph::Access::body(t).storage.get();
  graph::Walk walk;
  walk.until_unblocked([&] { return pose_problem(walk, {&root, 1}); });
  return owned_copy(walk.problem());
}

/// A result whose problem has a node of each kind, numbers, a fault and a reversed view.
inline Tensor of_every_kind() {
  const Tensor x = empty({4, 6}), ids = empty({3}, DType::Int32);
  const Tensor rows = index_select(cat({x * 2, flip(x + arange(6), {1})}, 0), 0, 7 % ids);
  return amax(cumsum(index_add(rows, 0, ids, rows), 1), 0);
}

}  // namespace sinter::test
