#include "fuse/estimate.hpp"

#include <algorithm>

#include "loops/cost.hpp"
#include "support/tuning.hpp"

namespace sinter::fuse {
namespace {

using detail::Op;
using problem::Kind;
using problem::Order;
using Vectors = Looping::Vectors;

// The elements that a view shows, each counted once.
double distinct_elements(const Shape& view) {
  double count = 1;
  for (size_t d = 0; d < view.rank(); ++d)
    if (view.strides[d] != 0) count *= view.sizes[d].roughly();
  return std::min(count, (view.highest - view.lowest + 1).roughly());
}

uint64_t bit_of(int argument) { return uint64_t{1} << argument % 64; }

double access_time(double elements, DType dtype) {
  const auto size = static_cast<double>(element_size(dtype));
  return size * loops::time_per_byte(elements * size);
}

ElementCost arithmetic(double instructions, DType dtype) {
  return {loops::time_per_element(instructions, dtype), instructions * tuning::kScalarTime};
}

// The dimension outside `reduced` that a vector loop would best go along.
int vector_dim(const Shape& layout, uint64_t reduced) {
  const auto rank = [&](int d) {
    return std::pair(layout.sizes[d] <= tuning::kFewChannels, abs(layout.strides[d]));
  };
  int best = -1;
  for (int d = 0; d < static_cast<int>(layout.rank()); ++d)
    if (layout.sizes[d] > 1 && layout.strides[d] != 0 && !loops::has(reduced, d) &&
        (best < 0 || rank(d) < rank(best)))
      best = d;
  return best;
}

// A few planes are as well unrolled as a few channels. Their terms make one run, so the order
// stays.
size_t count_unrolled(const std::vector<problem::Phase>& phases, const Shape& operand) {
  const auto is_loop = [&](const problem::Phase& phase) {
    const bool are_planes = phase.order == Order::Serial &&
                            operand.sizes[phase.dims[0]] <= min(phase.run, tuning::kFewChannels);
    return phase.order != Order::Few && !are_planes;
  };
  return std::ranges::find_if(phases, is_loop) - phases.begin();
}

class Estimator {
 public:
  explicit Estimator(const Shaped& problem)
      : problem_(problem),
        estimates_(problem.size()),
        readers_(problem.size()),
        unread_(problem.size()) {
    for (int node = 0; node < problem.size(); ++node) {
      for_each_operand(node, [&](const Shaped::Read& read, int) {
        if (read.node >= 0) ++readers_[read.node];
      });
      if (problem.nodes[node].role != problem::Role::Inner) footprint_ += elements_of(node);
    }
    for (const Shaped::Read& read : problem.reads)
      if (read.node < 0) footprint_ += distinct_elements(*read.layout);
  }

  std::vector<Estimate> run() && {
    for (int node = 0; node < problem_.size(); ++node) estimate(node);
    return std::move(estimates_);
  }

 private:
  double elements_of(int node) const { return problem_.nodes[node].layout->numel.roughly(); }

  // A Map that reads a view twice loads it once.
  template <class Visit>
  void for_each_operand(int node, Visit visit) const {
    const auto steps = problem_.steps_of(node);
    for (int i = 0; i < std::ssize(steps); ++i) {
      const auto is_same = [&](const problem::BareStep& other) {
        return other.code.op == Op::leaf && other.source == steps[i].source;
      };
      if (steps[i].code.op == Op::leaf && (problem_.nodes[node].recipe.kind != Kind::Map ||
                                           std::ranges::none_of(steps.first(i), is_same)))
        visit(problem_.reads[steps[i].source], i);
    }
  }

  void estimate(int node) {
    const problem::Recipe& recipe = problem_.nodes[node].recipe;
    Estimate& own = estimates_[node];
    own.terms = std::max<int>(problem_.nodes[node].step_count, 1);
    own.overhead = own.terms * tuning::kTermTime;
    own.access = access_time(elements_of(node), recipe.dtype);
    if (problem_.notes[node].is_opaque) {
      own.inputs = bit_of(problem_.argument_of(node));
      return;
    }
    if (elements_of(node) >
        std::max(tuning::kOversizedFactor * footprint_, tuning::kLeastOversized))
      own.weight = tuning::kOversizedRepeats;
    for (const auto& [code, source] : problem_.steps_of(node)) {
      if (code.op == Op::leaf || code.op == Op::number) continue;
      own.element.add(arithmetic(loops::instructions_of(code), code.takes[0]), 1);
    }
    if (recipe.kind == Kind::Contract) add_products(node);
    own.own_time = own.element.in_vectors * elements_of(node);
    problem_.for_each_read(node, [&](const Shaped::Read& read) {
      if (read.node >= 0) unread_[read.node] = elements_of(read.node);
    });
    if (recipe.kind == Kind::Positions) own.inputs = bit_of(problem_.argument_of(node));
    for_each_operand(node,
                     [&](const Shaped::Read& read, int step) { add_operand(node, read, step); });
    if (recipe.kind == Kind::Reduce) add_reduction(node);
    if (recipe.kind == Kind::Concatenate) own.overhead += (own.terms - 1) * tuning::kSweepTime;
    own.fault_sites = fault_sites(problem_, node);
    if (!stands_apart(node)) return;
    own.inputs = bit_of(problem_.argument_of(node));
    own.loops = {};
  }

  // No reader can compute it.
  bool stands_apart(int node) const {
    const Shaped::Notes& notes = problem_.notes[node];
    return notes.is_opaque || notes.cell >= 0 || problem_.nodes[node].recipe.kind == Kind::Scatter;
  }

  void add_operand(int node, const Shaped::Read& read, int step) {
    const Kind kind = problem_.nodes[node].recipe.kind;
    Estimate& own = estimates_[node];
    const bool is_gathered = kind == Kind::Lookup && step == 0;
    const double wanted = kind == Kind::Map || kind == Kind::Lookup ? elements_of(node)
                          : kind == Kind::Contract
                              ? elements_of(node) * terms_of(problem_, node).roughly()
                              : read.layout->numel.roughly();
    const double distinct = distinct_elements(*read.layout), share = wanted / elements_of(node);
    own.inputs |= read.node < 0 ? bit_of(read.argument) : estimates_[read.node].inputs;

    const bool is_one_to_one = read.node >= 0 && !is_gathered && distinct >= wanted;
    if (is_one_to_one) inherit_loops(node, read);
    if (is_one_to_one && goes_with_its_reader(read.node))
      return own.element.add(estimates_[read.node].element, share);

    ElementCost load = arithmetic(1, read.dtype);
    if (is_gathered) load.in_vectors *= tuning::kGatherInstructions;
    load.traffic =
        newly_read(read, std::min(distinct, wanted)) / wanted * access_time(distinct, read.dtype);
    load.loads = 1;
    own.element.add(load, share);
  }

  // Views of one node, such as those of a stencil, bring each of its elements to the cache once.
  double newly_read(const Shaped::Read& read, double elements) {
    if (read.node < 0) return elements;
    elements = std::min(elements, unread_[read.node]);
    unread_[read.node] -= elements;
    return elements;
  }

  bool goes_with_its_reader(int node) const {
    return readers_[node] == 1 && problem_.nodes[node].role == problem::Role::Inner &&
           !stands_apart(node);
  }

  void inherit_loops(int node, const Shaped::Read& read) {
    const Shaped::Node& base = problem_.nodes[read.node];
    const Looping& inner = estimates_[read.node].loops;
    Looping& own = estimates_[node].loops;
    if (!inner) return;
    own.terms = std::max(own.terms, inner.terms);
    if (own.vectors == Vectors::Along) return;
    own.vectors = inner.vectors;
    const Shape& view = *read.layout;
    for (size_t d = 0; d < view.rank() && inner.dim >= 0; ++d)
      if (view.sizes[d] > 1 && abs(view.strides[d]) == base.layout->strides[inner.dim] &&
          d + problem_.nodes[node].layout->rank() >= view.rank())
        own.dim = static_cast<int>(d + problem_.nodes[node].layout->rank() - view.rank());
  }

  void add_products(int node) {
    const problem::Size terms = terms_of(problem_, node);
    Estimate& own = estimates_[node];
    own.terms = 3 * static_cast<int>(terms.sample());
    own.overhead = own.terms * tuning::kTermTime;
    own.element.add(arithmetic(1, problem_.nodes[node].recipe.dtype), terms.roughly());
  }

  void add_reduction(int node) {
    const problem::Recipe& recipe = problem_.nodes[node].recipe;
    const Shape& operand = *problem_.read_of(node, 0).layout;
    const double terms = operand.numel.roughly() / elements_of(node);
    Estimate& own = estimates_[node];
    own.element.add(arithmetic(1, recipe.dtype), terms);
    own.own_time = loops::time_per_element(2, recipe.dtype) * operand.numel.roughly();
    own.loops.terms *= terms;
    const Shape* whole = problem_.notes[node].whole;
    own.phases = problem::phases_of(whole ? *whole : operand, recipe.dims);
    own.unrolled_phases = count_unrolled(own.phases, operand);
    if (!own.has_own_loops() || own.loops.vectors == Vectors::Along) return;
    const bool in_lanes = own.phases[own.unrolled_phases].order == Order::Lanes;
    own.loops.vectors = in_lanes ? Vectors::Along : Vectors::Across;
    own.loops.dim = vector_dim(operand, recipe.dims);
  }

  const Shaped& problem_;
  std::vector<Estimate> estimates_;
  List<int> readers_;
  List<double> unread_;   // by the node being estimated
  double footprint_ = 0;  // the elements that the problem reads and returns
};

}  // namespace

void ElementCost::add(const ElementCost& other, double times) {
  in_vectors += times * other.in_vectors;
  alone += times * other.alone;
  traffic += times * other.traffic;
  loads += times * other.loads;
}

std::vector<Estimate> estimates_of(const Shaped& problem) { return Estimator(problem).run(); }

}  // namespace sinter::fuse
