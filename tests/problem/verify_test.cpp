#include "problem/verify.hpp"

#include <algorithm>
#include <functional>

#include "problem/posed.hpp"

namespace sinter::test {
namespace {

using namespace problem;
using detail::Op;

Node& first(Owned& owned, Kind kind) {
  return *std::ranges::find(owned.problem.nodes, kind,
                            [](const Node& node) { return node.recipe.kind; });
}

BareStep& first(Owned& owned, Op op) {
  return *std::ranges::find(owned.problem.steps, op,
                            [](const BareStep& step) { return step.code.op; });
}

Read& operand_of(Owned& owned, Kind kind, int step = 0) {
  return owned.problem.reads[owned.problem.steps[first(owned, kind).first_step + step].source];
}

const Layout* layout(Owned& owned, const IntList& sizes, const IntList& strides) {
  return owned.hold(make_layout("test", sizes, strides));
}

TEST(Verifying, AcceptsWhatTheGraphPoses) {
  const Tensor half = empty({3, 4}, DType::Float16), z = empty({3}, DType::Complex64);
  for (const Tensor& t : {of_every_kind(), Tensor(half * 0.1), softmax(half, 0), argmax(half),
                          Tensor(abs(z * 2)), sum(z), rand({5}), sum(empty({}))})
    EXPECT_NO_THROW(verify(posed(t).problem));
}

TEST(Verifying, NamesTheRuleThatIsBroken) {
  using enum Kind;
  const std::pair<std::function<void(Owned&)>, const char*> cases[] = {
      {[](Owned& o) { o.problem.nodes.clear(); }, "a problem has 0 nodes"},
      {[](Owned& o) { o.problem.nodes.back().role = Role::Inner; }, "not needed for any result"},
      {[](Owned& o) { o.problem.reads.push_back(o.problem.reads[0]); }, "belongs to no node"},
      {[](Owned& o) { first(o, Op::leaf).source = 99; }, "has a read that does not exist"},
      {[](Owned& o) { first(o, Op::leaf).code.dtype = DType::Int8; },
       "another dtype than its read"},
      {[](Owned& o) { first(o, Op::number).source = 99; }, "whose argument does not exist"},
      {[](Owned& o) { first(o, Op::number).source = operand_of(o, Map).argument; },
       "argument of another read or of a number"},
      {[](Owned& o) { first(o, Op::mul).code.op = Op::bitwise_and; }, "its rule does not give"},
      {[](Owned& o) { --first(o, Map).step_count; }, "does not come to one value"},
      {[](Owned& o) { std::swap(first(o, Op::number), first(o, Op::mul)); },
       "has an op that lacks operands"},
      {[](Owned& o) { first(o, Positions).recipe.dtype = DType::Int8; }, "must be Int64"},
      {[](Owned& o) { first(o, Reduce).recipe.dims = 4; }, "has no such dimension"},
      {[](Owned& o) { first(o, Reduce).recipe.dims = 2; }, "sizes that do not follow"},
      {[](Owned& o) { first(o, Reduce).role = Role::Destination; }, "a destination, but no map"},
      {[](Owned& o) { first(o, Stacked).recipe.dim = 2; }, "its recurrence does not have"},
      {[](Owned& o) { first(o, Stacked).recipe.dims = 0; }, "its recurrence does not have"},
      {[](Owned& o) { first(o, Recurrence).recipe.dims = 2; }, "a next value for each state"},
      {[](Owned& o) { first(o, Recurrence).layout = layout(o, {7}, {1}); }, "do not follow"},
      {[](Owned& o) { first(o, Item).recipe.dim = 1; }, "whose body is not its own"},
      {[](Owned& o) { first(o, State).role = Role::Kept; }, "whose body is not its own"},
      {[](Owned& o) { --first(o, Scatter).step_count; }, "and a base"},
      {[](Owned& o) { first(o, Concatenate).recipe.dim = 1; }, "sizes that do not follow"},
      {[](Owned& o) { --first(o, Lookup).step_count; }, "an index for each of its dimensions"},
      {[](Owned& o) { first(o, Map).layout = layout(o, {4, 6}, {7, 1}); }, "is not dense"},
      {[](Owned& o) { operand_of(o, Item).node = o.problem.size(); }, "does not come before it"},
      {[](Owned& o) { operand_of(o, Map).argument = 99; }, "an argument that does not exist"},
      {[](Owned& o) { operand_of(o, Map).destination = 0; }, "a destination that does not exist"},
      {[](Owned& o) { operand_of(o, Map).layout = layout(o, {0, 6}, {6, 1}); }, "has no elements"}};
  for (const auto& [spoil, message] : cases) {
    Owned owned = posed(of_every_kind());
    spoil(owned);
    EXPECT_ERROR(verify(owned.problem), ValueError, message);
  }
}

TEST(Verifying, ShowsTheValuesAndTheWayOut) {
  Owned owned = posed(sum(empty({4, 6}) * 2, 1));
  operand_of(owned, Kind::Reduce).offset = 1;
  EXPECT_FALSE(has_sound_layouts(owned.problem));
  EXPECT_ERROR(verify(owned.problem), ValueError,
               "read 1 of a problem (Float32 [4, 6] with strides [6, 1] at offset 1) reaches "
               "outside its node; record the program again");
}

}  // namespace
}  // namespace sinter::test
