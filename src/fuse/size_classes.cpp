// Sizes are drawn at random, so a class turns up about as often as programs will meet it. When many
// draws in a row bring no new program, another size is unlikely to need one.
#include "fuse/size_classes.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "fuse/plan_kernels.hpp"
#include "problem/resize.hpp"

namespace sinter::fuse {
namespace {

using problem::Assignment;
using problem::Problem;
using problem::Resizer;
using problem::Symbol;
using problem::Variable;

constexpr int kQuietDraws = 500, kMostChangesAtOnce = 3, kMostSizeBits = 26;
// For each problem. The steps of all draws bound the time to search, and programs that to compile.
constexpr size_t kMostSteps = 500'000, kMostPrograms = 128, kMostDoubtfulReads = 4;

// A dimension up to the first size that lies inside one of at least the second is a window, a
// pixel's channels or a point's coordinates. It is part of the program, and is not varied.
constexpr int64_t kMostChannels = 4, kFewestPixels = 16;

bool is_channels(const Problem& problem, const Resizer& resizer, const Symbol& symbol) {
  if (symbol.size == 1 || symbol.size > kMostChannels) return false;
  const std::vector<const Layout*> layouts = layouts_of(problem);
  for (size_t i = 0; i < layouts.size(); ++i) {
    const Layout& layout = *layouts[i];
    const uint64_t dims = resizer.dims_of(symbol, i);
    for (size_t dim = 0; dim < layout.rank(); ++dim)
      for (size_t outer = 0; dims >> dim & 1 && outer < layout.rank(); ++outer)
        if (layout.sizes[outer] >= kFewestPixels && layout.strides[dim] > 0 &&
            layout.strides[outer] >= layout.strides[dim])
          return true;
  }
  return false;
}

// Draws the problem at other sizes.
class Sampler {
 public:
  // Sizes that were recorded as equal change together, as in a square image, and also apart.
  explicit Sampler(const Problem& problem, std::span<const int> broadcast_reads = {})
      : resizer_(problem, broadcast_reads) {
    std::map<int64_t, std::vector<Variable>> by_size;
    for (const Symbol& symbol : resizer_.symbols()) {
      if (is_channels(problem, resizer_, symbol)) continue;
      groups_.push_back({symbol.variable});
      by_size[symbol.size].push_back(symbol.variable);
    }
    for (auto& [size, equal] : by_size)
      if (equal.size() > 1) groups_.push_back(std::move(equal));
  }

  /// Each change is to one group of sizes, or to the gaps.
  std::optional<problem::Owned> draw(int changes) {
    const size_t choices = groups_.size() + !resizer_.gaps().empty();
    std::vector<Assignment> assignments;
    while (choices > 0 && changes-- > 0) {
      if (const size_t choice = below(choices); choice < groups_.size()) {
        const int64_t size = draw_size();
        for (const Variable variable : groups_[choice]) assignments.push_back({variable, size});
      } else {
        const bool all = below(2) == 0;
        for (const auto [variable, gap] : resizer_.gaps())
          if (all || below(2) == 0) assignments.push_back({variable, gap == 0 ? 1 : 0});
      }
    }
    return resizer_.resized(assignments);
  }

 private:
  uint32_t below(size_t bound) { return random_() % bound; }

  // Small sizes come most often, as more of them have programs of their own.
  int64_t draw_size() {
    const uint32_t bits = std::min({below(kMostSizeBits), below(kMostSizeBits)});
    const int64_t power = int64_t{1} << bits;
    return below(4) == 0 ? power : power + below(power);
  }

  Resizer resizer_;
  std::vector<std::vector<Variable>> groups_;
  std::mt19937 random_;  // The standard fixes its numbers, so a recording gives only one bundle.
};

// With a batch of 1, nothing tells an input of [1, n] from a bias of [1, n]. The guesses are that
// all such reads grow with the batch, that only the largest do, and that any one does not.
std::vector<Sampler> guesses_for(const Problem& problem) {
  std::vector<int> doubtful, smaller;
  int64_t largest = 0;
  for (int i = 0; i < std::ssize(problem.reads); ++i) {
    const problem::Read& read = problem.reads[i];
    if (read.node >= 0 || !std::ranges::count(read.layout->sizes, 1)) continue;
    doubtful.push_back(i);
    largest = std::max(largest, read.layout->numel);
  }
  for (const int i : doubtful)
    if (problem.reads[i].layout->numel < largest) smaller.push_back(i);
  std::vector<Sampler> guesses = {Sampler(problem)};
  if (!smaller.empty()) guesses.emplace_back(problem, smaller);
  if (doubtful.size() > 1 && doubtful.size() <= kMostDoubtfulReads)
    for (const int& i : doubtful) guesses.emplace_back(problem, std::span(&i, 1));
  return guesses;
}

class Search {
 public:
  explicit Search(const Problem& problem)
      : programs(programs_for(problem)),
        most_programs_(programs.size() + kMostPrograms),
        draws_left_(kMostSteps / (problem.nodes.size() + problem.steps.size())) {}

  void run(Sampler& sampler, int changes) {
    for (int quiet = 0; quiet < kQuietDraws && draws_left_ > 0 && programs.size() < most_programs_;
         --draws_left_) {
      const size_t before = programs.size();
      if (const auto drawn = sampler.draw(changes)) programs.merge(programs_for(drawn->problem));
      quiet = programs.size() == before ? quiet + 1 : 0;
    }
  }

  Programs programs;

 private:
  const size_t most_programs_;
  size_t draws_left_;
};

}  // namespace

Programs programs_for(const Problem& problem) {
  Programs programs;
  for (const auto& kernel : kernels_of(make_plan(problem))) programs.insert(kernel->bytes());
  return programs;
}

// The likeliest come first: few changes, and the first guess.
Programs programs_for_all_sizes(const Problem& problem) {
  std::vector<Sampler> guesses = guesses_for(problem);
  Search search(problem);
  for (int changes = 1; changes <= kMostChangesAtOnce; ++changes)
    for (Sampler& guess : guesses) search.run(guess, changes);
  return std::move(search.programs);
}

}  // namespace sinter::fuse
