#include "support/planned.hpp"

#include "fuse/outline.hpp"
#include "graph/build/access.hpp"
#include "graph/evaluate/evaluate.hpp"
#include "graph/evaluate/walk.hpp"
#include "loops/text.hpp"
#include "problem/text.hpp"

namespace sinter::test {

Planned::Planned(const std::vector<Tensor>& results) {
  std::vector<graph::Storage*> roots;
  roots.reserve(results.size());
  for (const Tensor& t : results) roots.push_back(graph::defined_body("eval", t).storage.get());
  graph::Walk walk;
  walk.until_unblocked([&] { return pose_problem(walk, roots); });
  const problem::Problem& posed = walk.problem();
  problem = to_text(posed);
  const problem::Shaped whole(posed);
  fuse::Kernels kernels = fuse::kernels_of(fuse::Outline(whole).problem());
  partition = std::move(kernels.partition);
  for (loops::Forest& forest : kernels.forests)
    for (loops::Tree& tree : forest.trees) {
      outlines.push_back(outline_of(tree));
      texts.push_back(to_text(tree, [&](int argument) { return name_of(posed, argument); }));
      trees.push_back(std::move(tree));
    }
}

}  // namespace sinter::test
