// Dimensions are taken in the order of their strides, innermost first, and each stride is told from
// the dimension before it. If that has `n` elements at the stride `s`, its extent is `n * s`, and
// the next stride is one of these:
//
//   k * n * s      dense if k is 1; else a step, or one of k equal chunks
//   n * s + gap    a margin
//   k * s + rest   windows that overlap
//
// A view of a node is cut into blocks, each over as few of the node's dimensions as it can be.
// Within a block the same rules hold, and the block's size is told as one more stride would be.
#include "problem/symbolic_layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace sinter::problem {
namespace {

// A dimension up to this long is a window or a pixel's channels, and no remainder follows it.
constexpr int64_t kLongestWindow = 4;

struct Level {
  size_t dim;
  Variable size;
  int64_t stride;  // the original one
};

// A size of 1 may have any stride. One that falls inside another dimension is put outside it.
int64_t effective_stride(const Layout& layout, size_t dim) {
  int64_t stride = std::abs(layout.strides[dim]);
  for (size_t other = layout.rank(); layout.sizes[dim] == 1 && other-- > 0;) {
    const int64_t step = std::abs(layout.strides[other]), extent = step * layout.sizes[other];
    if (stride > step && stride < extent) stride = extent;
  }
  return layout.sizes[dim] == 1 ? stride : layout.strides[dim];
}

void sort_inner_first(const Equations& equations, std::vector<Level>& levels) {
  std::ranges::sort(levels, {}, [&](const Level& level) {
    return std::tuple(std::abs(level.stride), equations.original(level.size), kMaxRank - level.dim);
  });
}

std::vector<Level> levels_of(const Equations& equations, const Layout& layout,
                             const std::vector<Variable>& sizes) {
  std::vector<Level> levels;
  for (size_t dim = 0; dim < layout.rank(); ++dim)
    levels.push_back({dim, sizes[dim], effective_stride(layout, dim)});
  sort_inner_first(equations, levels);
  return levels;
}

// Levels that have been added so far, from the innermost on.
class Levels {
 public:
  Levels(Equations& equations, Gaps* gaps)
      : equations_(equations), gaps_(gaps), span_(constant(1)), reversed_(constant(0)) {}

  /// Returns the level's stride, which is not 0.
  Variable add(const Level& level) {
    const int64_t wanted = std::abs(level.stride);
    stride_ = extents_.empty() ? constant(wanted) : next_stride(wanted);
    size_ = equations_.original(level.size);
    extents_.push_back(equations_.times(level.size, stride_));
    const Variable last = equations_.plus(level.size, constant(-1));
    span_ = equations_.times_plus(last, stride_, span_);
    if (level.stride > 0) return stride_;
    reversed_ = equations_.times_plus(last, stride_, reversed_);
    return equations_.times(constant(-1), stride_);
  }

  /// Ties the levels to the `size` of the block that they lie in, where the first element is at
  /// `start`. Returns that position.
  Variable place(Variable size, int64_t start) {
    const int64_t room = original(size), lowest = start - original(reversed_);
    if (extents_.empty())
      return 2 * start < room ? constant(start) : equations_.plus(size, constant(start - room));
    const int64_t extent = original(extents_.back());
    const bool is_chunk = room % extent == 0 && lowest % extent + original(span_) <= extent;
    const Variable filled = overlaps_  ? span_
                            : is_chunk ? equations_.times(constant(room / extent), extents_.back())
                                       : extents_.back();
    equations_.unify(size, equations_.plus(filled, constant(room - original(filled))));
    return equations_.plus(reversed_,
                           is_chunk && !overlaps_ ? in_extents(lowest) : constant(lowest));
  }

 private:
  Variable constant(int64_t value) { return equations_.constant(value); }
  int64_t original(Variable v) const { return equations_.original(v); }

  Variable next_stride(int64_t wanted) {
    const int64_t inner = original(stride_), extent = original(extents_.back());
    if (wanted < original(span_)) {
      overlaps_ = true;
      return equations_.times_plus(constant(wanted / inner), stride_, constant(wanted % inner));
    }
    const int64_t times = wanted % extent == 0 ? wanted / extent : 1, gap = wanted - times * extent;
    const bool may_vary = gaps_ && times == 1 && size_ > kLongestWindow && std::abs(gap) < inner;
    const Variable left_out =
        may_vary ? gaps_->try_emplace({extent, wanted}, equations_.unknown(gap)).first->second
                 : constant(gap);
    return equations_.times_plus(constant(times), extents_.back(), left_out);
  }

  // The start of a chunk is a number of whole extents.
  Variable in_extents(int64_t position) {
    Variable sum = constant(0);
    for (size_t i = extents_.size(); i-- > 0; position %= original(extents_[i]))
      sum = equations_.times_plus(constant(position / original(extents_[i])), extents_[i], sum);
    return equations_.plus(sum, constant(position));
  }

  Equations& equations_;
  Gaps* gaps_;
  std::vector<Variable> extents_;
  Variable stride_ = 0;  // of the last level, without its sign
  int64_t size_ = 0;     // of the last level
  Variable span_;        // from the lowest element to the highest, both included
  Variable reversed_;    // from the lowest element to the first
  bool overlaps_ = false;
};

class ViewReader {
 public:
  ViewReader(Equations& equations, const ViewOfNode& read)
      : equations_(equations), read_(read), strides_(read.view.strides), offset_(read.offset) {
    result_.offset = equations.constant(0);
    for (size_t dim = 0; dim < strides_.size(); ++dim) {
      const int64_t size = read.view.sizes[dim];
      result_.sizes.push_back(size == 1 ? equations.constant(1) : equations.unknown(size));
      result_.strides.push_back(equations.constant(0));
      if (size == 1) strides_[dim] = 0;
    }
  }

  SymbolicLayout run() {
    const std::vector<Block> blocks = cut_into_blocks();
    for (size_t i = blocks.size(); i-- > 0;) take_digits(blocks[i]);
    return std::move(result_);
  }

 private:
  struct Block {
    Variable size, unit;
    int64_t original_unit;
  };

  // A size of 1 that the view does not show is taken to be merged with the dimension inside it.
  std::vector<Block> cut_into_blocks() {
    const Variable parts = equations_.constant(read_.parts);
    std::vector<Block> blocks;
    if (read_.parts > 1) blocks.push_back({parts, equations_.constant(1), 1});
    for (const auto& [dim, size, stride] :
         levels_of(equations_, read_.base, read_.symbolic_base.sizes)) {
      const Variable unit = equations_.times(parts, read_.symbolic_base.strides[dim]);
      const bool is_one = read_.base.sizes[dim] == 1;
      if (is_one && (equations_.is_constant(size) || show_one(dim, unit))) continue;
      if (blocks.empty() || (!is_one && !carries_into(stride * read_.parts)))
        blocks.push_back({size, unit, equations_.original(unit)});
      else
        blocks.back().size = equations_.times(size, blocks.back().size);
    }
    return blocks;
  }

  // Finds the view's dimension for one of size 1 in the node, by its stride or else by its place.
  bool show_one(size_t base_dim, Variable unit) {
    int best = 0;
    size_t found = 0;
    for (size_t dim = 0; dim < strides_.size(); ++dim) {
      if (!equations_.is_constant(result_.sizes[dim])) continue;
      const bool same_stride =
          read_.view.strides[dim] == read_.base.strides[base_dim] * read_.parts;
      if (const int score = 2 * same_stride + (dim == base_dim); score > best)
        std::tie(best, found) = std::pair(score, dim);
    }
    if (best == 0) return false;
    result_.sizes[found] = read_.symbolic_base.sizes[base_dim];
    result_.strides[found] = unit;
    return true;
  }

  // Whether the view's steps within `unit` elements ever add up to a step beyond them.
  bool carries_into(int64_t unit) const {
    int64_t lowest = offset_ % unit, highest = lowest;
    for (size_t dim = 0; dim < strides_.size(); ++dim) {
      const int64_t reach = strides_[dim] % unit * (read_.view.sizes[dim] - 1);
      (reach < 0 ? lowest : highest) += reach;
    }
    return lowest < 0 || highest >= unit;
  }

  // Moves the block's share of the strides and the offset to the result.
  void take_digits(const Block& block) {
    std::vector<Level> levels;
    for (size_t dim = 0; dim < strides_.size(); ++dim) {
      if (const int64_t digit = strides_[dim] / block.original_unit)
        levels.push_back({dim, result_.sizes[dim], digit});
      strides_[dim] %= block.original_unit;
    }
    sort_inner_first(equations_, levels);
    Levels added(equations_, nullptr);
    for (const Level& level : levels) {
      Variable& stride = result_.strides[level.dim];
      stride = equations_.times_plus(added.add(level), block.unit, stride);
    }
    const Variable start = added.place(block.size, offset_ / block.original_unit);
    result_.offset = equations_.times_plus(start, block.unit, result_.offset);
    offset_ %= block.original_unit;
  }

  Equations& equations_;
  const ViewOfNode& read_;
  IntList strides_;  // these two hold what no block has taken yet
  int64_t offset_;
  SymbolicLayout result_;
};

}  // namespace

SymbolicLayout dense_layout(Equations& equations, const Layout& layout,
                            std::vector<Variable> sizes) {
  std::vector<Variable> strides(sizes.size());
  Variable stride = equations.constant(1);
  for (const Level& level : levels_of(equations, layout, sizes))
    strides[level.dim] = std::exchange(stride, equations.times(level.size, stride));
  return {std::move(sizes), std::move(strides), equations.constant(0)};
}

SymbolicLayout memory_layout(Equations& equations, const Layout& layout,
                             std::vector<Variable> sizes, Gaps& gaps) {
  std::vector<Variable> strides(sizes.size(), equations.constant(0));
  Levels added(equations, &gaps);
  for (const Level& level : levels_of(equations, layout, sizes))
    if (level.stride != 0) strides[level.dim] = added.add(level);
  return {std::move(sizes), std::move(strides), equations.constant(0)};
}

SymbolicLayout view_layout(Equations& equations, const ViewOfNode& read) {
  return ViewReader(equations, read).run();
}

}  // namespace sinter::problem
