#include "differential/generator.hpp"

#include <algorithm>
#include <map>

#include "differential/draft.hpp"

namespace sinter::test {
namespace {

void add_read(Draft& d, Operand x) {
  d.add(SINTER_FORM_AS(Read, "elements_of(x)", return {}), {.x = x});
}

void add_drop(Draft& d, Operand x) { d.add(drop_form(), {.x = x}); }

void add_effect(Draft& d) {
  const Statement s{.out = d.tensor(), .i = d.random.below(1000)};
  const int kind = d.random.below(12);
  if (kind < 4)
    d.add(SINTER_ACTION(Effect, eval(out, out2)), {.out = s.out, .out2 = d.tensor()});
  else if (kind < 6)
    d.add(SINTER_ACTION(Effect, out.eval()), s);
  else if (kind < 8)
    d.add(SINTER_ACTION(Write, scribble(out, i)), s);
  else if (kind < 10)
    d.add(SINTER_ACTION(Unseen, scribble_unseen(out, i)), s);
  else if (kind < 11)
    d.add(SINTER_ACTION(Effect, scope.emplace(out)), s);
  else
    d.add(SINTER_ACTION(Effect, scope.reset()), {});
}

// It may fault in a few elements only, which what follows may leave out, or surround with zeros.
void add_division(Draft& d) {
  const Ints sizes = d.shape();
  const Statement s{.x = d.input(sizes, DType::Int32), .y = d.input(sizes, DType::Int8)};
  const Operand rest = d.add(SINTER_VALUE(Elementwise, x % y), s);
  if (d.random.percent(50))
    add_view(d, rest);
  else
    add_structure(d, rest);
}

// Writes that look alike, of which only some read their own destination.
void add_transposing_writes(Draft& d) {
  const int64_t side = d.length_of_dim();
  if (!d.fits({side, side})) return;
  const Operand squares[] = {d.input({side, side}, DType::Float32),
                             d.input({side, side}, DType::Float32)};
  for (int left = 3; left > 0; --left)
    d.add(SINTER_ACTION(Write, out.copy_(x->t() * 2)),
          {.out = d.random.one_of(squares), .x = d.random.one_of(squares)});
}

// Each row from the one before it, with more pending readers than a storage keeps a short list of.
void add_rows_in_turn(Draft& d) {
  const int rows = d.random.between(3, 45);
  const Operand table = d.input({rows, d.random.between(1, 3)}, DType::Float32);
  const auto row = [&](int64_t at) {
    return d.add(SINTER_VALUE(Other, x->select(0, i)), {.x = table, .i = at});
  };
  for (int at = 1; at < rows; ++at) {
    const Operand next = d.add(SINTER_VALUE(Other, Tensor(x + y)),
                               {.x = row(at - 1), .y = row(d.random.below(rows))});
    d.add(SINTER_ACTION(Write, out.copy_(x)), {.out = row(at), .x = next});
  }
}

// Enough steps of one kind to pass the limits of an expression, or the graph's budget.
void add_chain(Draft& d) {
  Operand x = d.variable();
  if (d[x].numel() > 100) return;
  const bool as_tensors = d.random.percent(50);
  for (int left = d.random.one_of({20, 40, 40, 150, 400}); left > 0; --left) {
    const Operand before = x;
    x = add_elementwise(d, x);
    if (as_tensors) x = add_copy(d, x);
    if (d.is_live(before) && before.variable != x.variable) add_drop(d, before);
  }
}

// The last few statements again, as in a loop: on their own result, or with one operand exchanged.
// Cached plans must tell such near twins apart.
void add_repetition(Draft& d) {
  const Script& script = d.script();
  if (script.empty()) return;
  const Script body(script.end() - d.random.between(1, std::min<size_t>(script.size(), 5)),
                    script.end());
  for (int left = d.random.between(1, 3); left > 0; --left) {
    std::map<int, int> renamed;
    const Operand newest = d.variable();
    Operand old = d.random.percent(50) ? d.random.one_of(body).x : body.back().out;
    if (!d.is_live(old)) old = d.random.one_of(d.live());
    renamed[old.variable] =
        (d.sizes(newest) == d.sizes(old) ? newest : d.partner(d.sizes(old), true)).variable;
    for (Statement statement : body) {
      statement.for_each_operand([&](Operand& operand) {
        if (renamed.contains(operand.variable)) operand.variable = renamed[operand.variable];
      });
      if (statement.form->kind == Form::Kind::Drop) continue;
      const Operand result = d.add(statement.form, statement);
      if (statement.form->has_result()) renamed[statement.result] = result.variable;
    }
  }
}

struct Choice {
  int weight;
  void (*add)(Draft&);
};

const Choice kChoices[] = {
    {340, [](Draft& d) { add_elementwise(d, d.variable()); }},
    {150, [](Draft& d) { add_view(d, d.variable()); }},
    {70, [](Draft& d) { add_copy(d, d.variable()); }},
    {110, [](Draft& d) { add_reduction(d, d.variable()); }},
    {80, [](Draft& d) { add_structure(d, d.variable()); }},
    {30, [](Draft& d) { add_lookup(d, d.variable()); }},
    {100, [](Draft& d) { add_write(d, d.tensor()); }},
    {15, [](Draft& d) { add_factory(d); }},
    {30, [](Draft& d) { add_drop(d, d.variable()); }},
    {20, [](Draft& d) { add_read(d, d.variable()); }},
    {25, add_effect},
    {30, add_repetition},
    {25, [](Draft& d) { add_all_pairs(d, d.variable()); }},
    {30, [](Draft& d) { add_product(d, d.variable()); }},
    {30, [](Draft& d) { add_window(d, d.variable()); }},
    {25, [](Draft& d) { add_scatter(d, d.variable()); }},
    {15, [](Draft& d) { add_scattered_write(d, d.tensor()); }},
    {10, [](Draft& d) { add_masked_write(d, d.tensor()); }},
    {25, [](Draft& d) { add_scan(d, d.variable()); }},
    {15, add_division},
    {10, add_transposing_writes},
    {1, add_rows_in_turn},
    {1, add_chain},
};

// Each script leaves out some kinds of statement and favours others, so that rare mixtures are met.
void add_body(Draft& d) {
  std::vector<int> limits;
  int total = 0;
  for (const Choice& choice : kChoices)
    limits.push_back(total += choice.weight * d.random.one_of({total == 0 ? 1 : 0, 1, 1, 4}));
  if (d.random.percent(15)) add_factory(d);
  for (int left = d.random.between(2, d.random.percent(90) ? 7 : 20); left > 0; --left)
    kChoices[std::ranges::upper_bound(limits, d.random.below(total)) - limits.begin()].add(d);
}

// What is read first decides what fuses, and what is still held decides what is stored.
void add_ending(Draft& d) {
  std::vector<Operand> live = d.live();
  if (live.empty()) return;
  const Operand newest = live.back();
  live.pop_back();
  d.random.shuffle(live);
  if (d.random.percent(25))
    d.add(SINTER_ACTION(Effect, eval(Tensor(x), Tensor(y), Tensor(z))),
          {.x = newest, .y = d.random.one_of(d.live()), .z = d.random.one_of(d.live())});
  const int dropped = d.random.one_of({0, 50, 100});
  for (const Operand& x : live)
    if (d.random.percent(dropped)) add_drop(d, x);
  live.insert(d.random.percent(75) ? live.begin() : live.end(), newest);
  for (const Operand& x : live) add_read(d, x);
}

}  // namespace

void generate(uint64_t seed, Case& made, std::optional<int> scale) {
  made = {};
  Draft d(seed, made, scale);
  try {
    add_body(d);
  } catch (const Draft::Unfinished&) {
  }
  add_ending(d);
}

}  // namespace sinter::test
