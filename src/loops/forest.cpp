#include "loops/forest.hpp"

#include "loops/hosts.hpp"
#include "loops/merge.hpp"
#include "loops/pieces.hpp"
#include "loops/substitute.hpp"

namespace sinter::loops {

Forest forest_of(const Nest& nest, Axes to_unroll, int scratch_argument) {
  Forest forest{{}, 0, {scratch_argument}};
  if (nest.is_ordered()) {
    forest.trees.push_back(tree_of(simplified(nest)));
    return forest;
  }
  const auto split = [&](Nest& part) {
    for (Nest& earlier : split_reductions(part, forest.scratch))
      forest.trees.push_back(tree_of(std::move(earlier)));
  };
  std::vector<Nest> pieces = pieces_of(nest, to_unroll);
  for (Nest& piece : pieces) {
    merge_axes(piece);
    for (Nest& apart : find_hosts(piece)) {
      split(apart);
      forest.trees.push_back(tree_of(std::move(apart)));
    }
    split(piece);
  }
  forest.first_final = forest.trees.size();
  for (Nest& piece : pieces) forest.trees.push_back(tree_of(std::move(piece)));
  return forest;
}

}  // namespace sinter::loops
