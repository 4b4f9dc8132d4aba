// A long script that is being written: its long-lived variables, and how much more it may do.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "differential/draft.hpp"
#include "differential/long/formulas.hpp"

namespace sinter::test::writing {

class Writer {
 public:
  Writer(uint64_t seed, Case& made) : draft_(seed, made) {}

  Random& random() { return draft_.random; }
  const TensorLike& operator[](const Operand& operand) const { return draft_[operand]; }

  /// Appends the statements of `formula`. Its inner results are temporaries.
  Operand write(const Formula& formula);
  void drop(const Operand& operand);

  /// New data in memory.
  Var input(const Ints& sizes);
  // Each of the next three is made once for its arguments, and lives to the end.
  Var parameter(const Ints& sizes);
  /// Positive, with a sum of 1.
  Var taps(const Ints& sizes);
  Var labels(int64_t count, int64_t limit);

  /// Keeps a result in a variable, until a few newer ones have been kept.
  void keep(const Var& result);
  /// A kept result with these sizes, or else a parameter.
  Var earlier(const Ints& sizes);

  /// Statements so far, apart from drops.
  int statements() const { return statements_; }
  /// Sets how many more statements there may be, and how many elements they may go through.
  void allow(int statements, int64_t elements);
  bool has_room() const { return statements_ < most_statements_ && elements_left_ > 0; }
  /// A loop of up to `most` steps, for as long as there is room. Each step makes the same draws.
  void repeat(int64_t most, const std::function<void(int step)>& body);

 private:
  Operand append(const Statement& statement);

  Draft draft_;
  int statements_ = 0, most_statements_ = 0;
  int64_t elements_left_ = 0;
  std::map<Ints, Var> parameters_, taps_, labels_;
  std::deque<Var> kept_;
};

/// One of `choices`, each as likely as its `weight` says.
template <class Choice, size_t N>
const Choice& weighted_choice(Random& random, const Choice (&choices)[N]) {
  int total = 0;
  for (const Choice& choice : choices) total += choice.weight;
  const Choice* choice = choices;
  for (int left = random.below(total); left >= choice->weight; ++choice) left -= choice->weight;
  return *choice;
}

/// Applies a random step of a pipeline to a matrix. The result's sizes may differ a little, and its
/// values stay of the order of 1.
Var any_layer(Writer& w, const Var& x);
/// A random elementwise function that makes large values smaller.
Formula activation(Writer& w, In x);

}  // namespace sinter::test::writing
