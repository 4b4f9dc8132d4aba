#include "schedules/statements.hpp"

#include <algorithm>

#include "graph/graph.hpp"
#include "schedules/scheduler.hpp"
#include "support/format.hpp"

namespace sinter::test {
namespace {

// An action that checks nothing itself.
template <class Run>
Action doing(std::string text, Run run) {
  return {std::move(text), [run] { return run(), true; }};
}

int small_number(Draft& draft) { return draft.random().between(1, 999); }

// The one formula: `a * 3 + b`, with `b` broadcast.
Rows formula(Rows a, const Rows& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = a[i] * 3 + b[i % b.size()];
  return a;
}
Rows formula(Rows a, int b) { return formula(std::move(a), Rows{static_cast<uint32_t>(b)}); }

void fill(int32_t* first, const Rows& rows, int64_t width) {
  for (const uint32_t row : rows) {
    before_step();
    first = std::fill_n(first, width, static_cast<int32_t>(row));
  }
}

bool has(const Operand& x, const Rows& rows) {
  const auto& expression = x.variable->expression;
  const auto got = expression ? expression->to_vector<int32_t>() : (*x).to_vector<int32_t>();
  std::vector<int32_t> wanted;
  for (const uint32_t row : rows) wanted.insert(wanted.end(), x.width(), static_cast<int32_t>(row));
  return got == wanted;
}

// Statements that define a tensor from nothing.

std::shared_ptr<Variable> define_any(Draft& draft) {
  Rows rows(draft.random().between(1, kMaxRows));
  for (uint32_t& row : rows) row = small_number(draft);
  return draft.define(std::move(rows), draft.width());
}

Action allocate(Draft& draft) {
  const auto y = define_any(draft);
  return doing(format("{} = new", y->name), [y, memory = *y->memory] {
    y->tensor = empty({y->count, memory.width}, DType::Int32).write<int32_t>([&](int32_t* first) {
      fill(first, memory.rows, memory.width);
    });
  });
}

// So many readers of other rows that writes prune the storage's list.
Action allocate_in_a_crowd(Draft& draft) {
  constexpr int64_t kCrowd = 33, kOtherElements = 1 << 14;
  const auto y = define_any(draft);
  return doing(format("{} = new, in a crowd", y->name), [y, memory = *y->memory] {
    const int64_t own = y->count * memory.width;
    const Tensor all =
        empty({own + kOtherElements}, DType::Int32).write<int32_t>([&](int32_t* first) {
          fill(first, memory.rows, memory.width);
        });
    const auto crowd = std::make_shared<std::vector<Tensor>>();
    while (std::ssize(*crowd) < kCrowd) crowd->emplace_back(all.slice(0, own) + 1);
    y->memory->companion = crowd;
    y->tensor = all.slice(0, 0, own).view({y->count, memory.width});
  });
}

// Like a mapped file that is overwritten as soon as the last tensor over it has gone.
Action map(Draft& draft) {
  const auto y = define_any(draft);
  return doing(format("{} = mapped", y->name), [y, memory = *y->memory] {
    const auto file = std::make_shared<std::vector<int32_t>>(y->count * memory.width);
    fill(file->data(), memory.rows, memory.width);
    y->memory->companion = {nullptr, [file](void*) { std::ranges::fill(*file, -1); }};
    y->tensor = graph::borrow({file->data(), true, graph::Changes::OnceUnheld, [file] {}},
                              make_layout("map", {y->count, memory.width}), DType::Int32);
  });
}

Action factory(Draft& draft) {
  const int k = small_number(draft);
  const auto y = draft.define(Rows(draft.random().between(1, kMaxRows), k), draft.width());
  return doing(format("{} = full({})", y->name, k),
               [=] { y->tensor = full({y->count, y->memory->width}, k, DType::Int32); });
}

// Statements that build on others.

Action view(Draft& draft) {
  const Operand a = draft.any();
  const auto y = draft.define_view(a);
  return doing(format("{} = {}", y->name, a), [=] { y->tensor = *a; });
}

Action build(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a);
  const auto y = draft.define(formula(draft.read(a), draft.read(b)), a.width());
  return doing(format("{} = {} * 3 + {}", y->name, a, b), [=] { y->tensor = *a * 3 + *b; });
}

// The result is often left as the only holder of its input, which it is then written over.
Action rebind(Draft& draft) {
  const Operand a = draft.any();
  const int k = small_number(draft);
  const auto y = draft.define(formula(draft.read(a), k), a.width());
  draft.drop(a);
  return doing(format("{} = {} * 3 + {}, and drop that", y->name, a, k),
               [=] { y->tensor = *a * 3 + k; });
}

Action reduce(Draft& draft) {
  const Operand a = draft.any();
  const auto y = draft.define(draft.read(a), 1);
  return doing(format("{} = amax({})", y->name, a), [=] { y->tensor = amax(*a, 1, true); });
}

Action build_on_a_reduction(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a);
  const auto y = draft.define(formula(draft.read(a), draft.read(b)), a.width());
  if (draft.random().percent(50)) draft.drop(a);
  return doing(format("{} = {} * 3 + amax({})", y->name, a, b),
               [=] { y->tensor = *a * 3 + amax(*b, 1, true); });
}

// An expression over exposed memory reads it when it is used, which the model does not follow.
Action keep_an_expression(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a);
  for (const Operand& x : {a, b}) {
    draft.guard(x);
    draft.require(!x.memory().exposed);
  }
  const auto y = draft.define(formula(draft.read(a), draft.read(b)), a.width());
  return doing(format("auto {} = {} * 3 + {}", y->name, a, b),
               [=] { y->expression.emplace(*a * 3 + *b); });
}

Action convert_an_expression(Draft& draft) {
  const Operand e = draft.expression();
  const auto y = draft.define(draft.read(e), e.width());
  return doing(format("{} = Tensor({})", y->name, e), [=] { y->tensor = *e.variable->expression; });
}

Action build_in_a_stable_scope(Draft& draft) {
  const Operand a = draft.any();
  draft.guard(a);
  const auto y = draft.define(formula(draft.read(a), 1), a.width());
  return doing(format("{} = {} * 3 + 1, in a StableScope", y->name, a), [=] {
    const StableScope scope(*a);
    y->tensor = *a * 3 + 1;
  });
}

// Statements that evaluate, read and drop.

Action evaluate(Draft& draft) {
  const Operand a = draft.any();
  return doing(format("eval({})", a), [=] { (*a).eval(); });
}

Action evaluate_two(Draft& draft) {
  const Operand a = draft.any(), b = draft.any();
  return doing(format("eval({}, {})", a, b), [=] { eval(*a, *b); });
}

Action read(Draft& draft) {
  const Operand a = draft.random().percent(85) ? draft.any() : draft.expression();
  return {format("read {}", a), [=, rows = draft.read(a)] { return has(a, rows); }};
}

Action drop(Draft& draft) {
  const Operand a = draft.random().percent(70) ? draft.any() : draft.expression();
  draft.drop(a);
  return doing(format("drop {}", a.variable->name), [] {});
}

// Writes.

Action write_a_number(Draft& draft) {
  const Operand a = draft.any();
  const int k = small_number(draft);
  draft.write(a, Rows(1, k));
  return doing(format("{}.fill_({})", a, k), [=] { (*a).fill_(k); });
}

Action copy(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a);
  draft.write(a, draft.read(b));
  return doing(format("{}.copy_({})", a, b), [=] { (*a).copy_(*b); });
}

Action update(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a);
  draft.write(a, formula(draft.read(a), draft.read(b)));
  const bool reduced = draft.random().percent(25);
  return doing(format("{}.copy_({} * 3 + {}({}))", a, a, reduced ? "amax" : "", b), [=] {
    const Tensor x = *a;
    x.copy_(x * 3 + (reduced ? amax(*b, 1, true) : *b));
  });
}

// The source lives on, as the heir of the write.
Action advance(Draft& draft) {
  const Operand a = draft.any();
  const int k = small_number(draft);
  const Rows next = formula(draft.read(a), k);
  draft.write(a, next);
  const auto y = draft.define(next, a.width());
  return doing(format("{}.copy_({} = {} * 3 + {})", a, y->name, a, k), [=] {
    const Tensor x = *a;
    x.copy_(y->tensor = x * 3 + k);
  });
}

// The same in two steps, between which other threads can build on the heir.
Action prepare_to_advance(Draft& draft) {
  const Operand a = draft.any();
  const auto y = draft.define(formula(draft.read(a), 1), a.width());
  y->made_from = {a.variable->name, a.first};
  return doing(format("{} = {} * 3 + 1", y->name, a), [=] { y->tensor = *a * 3 + 1; });
}

Action write_back(Draft& draft) {
  const Operand any = draft.any(), b = {any.variable, 0, any.variable->count};
  const Operand a = draft.origin_of(b);
  draft.write(a, draft.read(b));
  return doing(format("{}.copy_({})", a, b), [=] { (*a).copy_(*b); });
}

Action write_an_expression(Draft& draft) {
  const Operand e = draft.expression(), a = draft.any();
  draft.require(a.count == e.count && a.width() >= e.width());
  draft.write(a, draft.read(e));
  return doing(format("{}.copy_({})", a, e), [=] { (*a).copy_(*e.variable->expression); });
}

Action assign_two(Draft& draft) {
  const Operand a = draft.any(), b = draft.fitting(a), c = draft.any(), d = draft.fitting(c);
  draft.write(a, draft.read(b));
  draft.write(c, draft.read(d));
  return doing(format("assign {} = {}, {} = {}", a, b, c, d),
               [=] { assign({{*a, *b}, {*c, *d}}); });
}

Action write_through_a_loan(Draft& draft) {
  const Operand a = draft.any();
  const Rows rows(a.count, small_number(draft));
  draft.write(a, rows);
  return doing(format("{}.write({})", a, rows[0]),
               [=] { (*a).write<int32_t>([&](int32_t* first) { fill(first, rows, a.width()); }); });
}

Action write_through_a_pointer(Draft& draft) {
  const Operand a = draft.any();
  const Rows rows(a.count, small_number(draft));
  draft.write(a, rows);
  a.memory().exposed = true;
  return doing(format("*{}.mutable_data() = {}, or through an earlier one", a, rows[0]), [=] {
    std::atomic<int32_t*>& pointer = *a.memory().pointer;
    const int64_t offset = (a.variable->first + a.first) * a.width();
    if (!pointer) pointer = (*a).mutable_data<int32_t>() - offset;
    fill(pointer + offset, rows, a.width());
  });
}

using Kind = Action (*)(Draft&);

Choose some_of(std::initializer_list<Kind> all, Random& random) {
  std::vector<Kind> kinds(random.between(1, 4));
  for (Kind& kind : kinds) kind = random.one_of(all);
  return [kinds](Draft& draft) { return draft.random().one_of(kinds)(draft); };
}

struct Expected {
  Operand operand;
  Rows rows;
};

bool all_hold(const std::vector<Expected>& expected) {
  return std::ranges::all_of(expected, [](const Expected& x) { return has(x.operand, x.rows); });
}

}  // namespace

Choose some_factories(Random& random) {
  return some_of({allocate, allocate, allocate_in_a_crowd, map, factory, factory}, random);
}

Choose some_builders(Random& random) {
  return some_of({view, build, build, build, rebind, rebind, reduce, build_on_a_reduction,
                  keep_an_expression, convert_an_expression, build_in_a_stable_scope,
                  prepare_to_advance, prepare_to_advance, drop},
                 random);
}

Choose some_readers(Random& random) {
  return some_of({evaluate, evaluate_two, read, read, read, drop}, random);
}

Choose some_writers(Random& random) {
  return some_of(
      {write_a_number, write_a_number, copy, update, update, advance, write_back, write_back,
       write_an_expression, assign_two, write_through_a_loan, write_through_a_pointer},
      random);
}

// The parent's other threads stay free to write the variables that the child does not read.
Action fork_statement(Draft& draft) {
  std::optional<Operand> written;
  std::vector<Expected> expected;
  if (draft.random().percent(30)) {
    draft.read(written.emplace(draft.any()));
    expected.push_back({*written, Rows(written->count, 0)});
  }
  for (const Operand& x : draft.all())
    if (!(written && &x.memory() == &written->memory()) && draft.can_read(x) &&
        draft.random().percent(80))
      expected.push_back({x, draft.read(x)});
  std::string text = written ? format("fork; {}.zero_(); read", *written) : "fork; read";
  for (const Expected& x : expected) text += format(" {}", x.operand);
  const auto in_child = [=] {
    if (written) (**written).zero_();
    return all_hold(expected);
  };
  return {std::move(text), [=] { return holds_in_child(in_child); }};
}

Action last_statement(Draft& draft) {
  std::vector<Expected> expected;
  for (const Operand& x : draft.all()) expected.push_back({x, draft.read(x)});
  return {"read all", [=] { return all_hold(expected); }};
}

}  // namespace sinter::test
