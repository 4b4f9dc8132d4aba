#include "differential/long/writer.hpp"

#include <string_view>

#include "support/check.hpp"

namespace sinter::test::writing {
namespace {

constexpr size_t kMostKept = 3;

Var made_once(std::map<Ints, Var>& made, const Ints& key, const std::function<Var()>& make) {
  if (!made.contains(key)) made.emplace(key, make());
  return made.at(key);
}

bool takes_temporaries(const Form& form) {
  return std::string_view(form.code).find("pass(") != std::string_view::npos;
}

}  // namespace

Operand Writer::write(const Formula& formula) {
  if (!formula.statement.form) return formula.leaf;
  Statement s = formula.statement;
  std::vector<Operand*> places = {&s.x, &s.y, &s.z};
  if (s.form->kind == Form::Kind::Write) places.insert(places.begin(), &s.out);
  std::vector<Operand> temporaries;
  for (size_t n = 0; n < formula.operands.size(); ++n) {
    *places[n] = write(formula.operands[n]);
    if (!formula.operands[n].statement.form) continue;
    places[n]->moved = places[n] != &s.out && takes_temporaries(*s.form);
    if (!places[n]->moved) temporaries.push_back(*places[n]);
  }
  const Operand result = append(s);
  for (const Operand& temporary : temporaries) drop(temporary);
  return result;
}

Operand Writer::append(const Statement& statement) {
  const Form& form = *statement.form;
  if (form.kind == Form::Kind::Summed) elements_left_ -= draft_[statement.x].numel();
  const size_t before = draft_.script().size();
  const Operand result = draft_.add(&form, statement);
  SINTER_CHECK(draft_.script().size() == before + 1 &&
                   (!form.has_result() || result.variable == draft_.script().back().result),
               InternalError, "the generator wrote `{}`, which cannot run", to_cpp(statement));
  ++statements_;
  if (form.has_result() && form.kind != Form::Kind::Other) elements_left_ -= draft_[result].numel();
  return result;
}

void Writer::drop(const Operand& operand) { draft_.add(drop_form(), {.x = operand}); }

Var Writer::input(const Ints& sizes) {
  Ints strides(sizes.size(), 1);
  for (size_t dim = sizes.size(); dim-- > 1;) strides[dim - 1] = strides[dim] * sizes[dim];
  Formula data(noise_form(), {}, {.i = int64_t{2} * statements_, .p = sizes, .q = strides});
  data.writer = this;
  return data;
}

Var Writer::parameter(const Ints& sizes) {
  return made_once(parameters_, sizes, [&] { return input(sizes); });
}

Var Writer::taps(const Ints& sizes) {
  return made_once(taps_, sizes, [&]() -> Var {
    const Var heights = sigmoid(input(sizes));
    return heights / sum(heights, {});
  });
}

Var Writer::labels(int64_t count, int64_t limit) {
  return made_once(labels_, {count, limit}, [&] {
    const Var labels = randint(*this, limit, {count});
    if (limit % 3 != 0) evaluate(labels);
    return labels;
  });
}

void Writer::keep(const Var& result) {
  kept_.push_front(result);
  if (kept_.size() > kMostKept) kept_.pop_back();
}

Var Writer::earlier(const Ints& sizes) {
  const size_t first = random().below(kMostKept);
  for (size_t n = 0; n < kept_.size(); ++n)
    if (const Var& kept = kept_[(first + n) % kept_.size()]; kept.sizes() == sizes) return kept;
  return parameter(sizes);
}

void Writer::allow(int statements, int64_t elements) {
  most_statements_ = statements_ + statements;
  elements_left_ = elements;
}

void Writer::repeat(int64_t most, const std::function<void(int step)>& body) {
  const Random start = random();
  for (int step = 0; step < most && (step == 0 || has_room()); ++step) {
    random() = start;
    body(step);
  }
}

}  // namespace sinter::test::writing
