// Scans. A body is drawn as ordinary statements on the values of the first step. Those that depend
// on the step are then taken out of the script, and become the body.
#include <algorithm>
#include <map>
#include <set>

#include "differential/draft.hpp"

namespace sinter::test {
namespace {

using Operands = std::vector<Operand>;

// The reference runs each op of each step on its own.
constexpr int64_t kUsualSteps = 20, kMostSteps = 300;

Operand converted(Draft& d, Operand x, DType dtype) {
  return d[x].dtype() == dtype ? x
                               : d.add(SINTER_VALUE(Other, x->to(type)), {.x = x, .type = dtype});
}

Operand mixed(Draft& d, Operand x, Operand y) {
  return d.add(d.random.one_of({SINTER_VALUE(Elementwise, x + y), SINTER_VALUE(Elementwise, x + y),
                                SINTER_VALUE(Elementwise, (x * y)),
                                SINTER_VALUE(Elementwise, (x * 0.5 + y))}),
               {.x = x, .y = y});
}

// Something with exactly `sizes`, made of all of `x`.
Operand with_sizes(Draft& d, Operand x, const Ints& sizes) {
  if (!broadcasts_to(d.sizes(x), sizes))
    x = d.add(SINTER_VALUE(Summed, sum(x, p)),
              {.x = x, .p = d.random.percent(50) ? d.dims_of(x) : Ints{}});
  if (!broadcasts_to(d.sizes(x), sizes)) x = d.add(SINTER_VALUE(Summed, sum(x)), {.x = x});
  return d.sizes(x) == sizes ? x : d.add(SINTER_VALUE(Other, x->expand(p)), {.x = x, .p = sizes});
}

// The ways from a state `x` and a value `y` of its sizes to the next state.

Operand delay_line(Draft& d, Operand x, Operand y) {
  const int64_t dim = d.dim_of(x);
  return d.add(
      d.random.one_of({SINTER_VALUE(Fresh, cat({y->slice(i, 0, 1), x->slice(i, 0, -1)}, i)),
                       SINTER_VALUE(Fresh, cat({x->slice(i, 1), y->slice(i, -1)}, i))}),
      {.x = x, .y = y, .i = dim});
}

// Each part of a small dimension follows its own rule, as the position and the speed of a body do.
Operand part_by_part(Draft& d, Operand x, Operand y) {
  const Ints sizes = d.sizes(x);
  const auto smallest = std::ranges::min_element(sizes);
  if (smallest == sizes.end() || *smallest < 2 || *smallest > 4) return mixed(d, x, y);
  Statement s{.i = smallest - sizes.begin()};
  const auto part = [&](Operand whole) {
    return d.add(SINTER_VALUE(Other, x->select(i, j)),
                 {.x = whole, .i = s.i, .j = d.random.below(*smallest)});
  };
  for (int64_t n = 0; n < *smallest; ++n) {
    const Operand own = part(x), other = part(d.random.percent(50) ? x : y);
    *s.operands()[2 + n] = mixed(d, own, other);
  }
  const Form* stacks[] = {SINTER_VALUE(Fresh, stack({x, y}, i)),
                          SINTER_VALUE(Fresh, stack({x, y, z}, i)),
                          SINTER_VALUE(Fresh, stack({x, y, z, w}, i))};
  return d.add(stacks[*smallest - 2], s);
}

Operand stencil(Draft& d, Operand x, Operand y) {
  const Operand moved = d.add(
      d.random.one_of({SINTER_VALUE(Fresh, Tensor(roll(x, 1, i) + roll(x, -1, i))),
                       SINTER_VALUE(Fresh, diff(pad(x, {1, 1}), 2)),
                       SINTER_VALUE(Fresh, pad(x, {1, -1})), SINTER_VALUE(Fresh, flip(x, i))}),
      {.x = x, .i = d.dim_of(x)});
  return mixed(d, moved, y);
}

Operand table_lookup(Draft& d, Operand x, Operand y) {
  const int64_t length = std::max<int64_t>(d.length_of_dim(), 1);
  const Statement s{.x = x, .y = d.partner({length}, true), .i = length};
  return mixed(d, d.add(SINTER_VALUE(Fresh, take(y, x->to(DType::Int64) % i)), s), y);
}

Operand transition(Draft& d, Operand x, Operand y) {
  const int64_t width = d[x].dim() == 0 ? 0 : d[x].size(-1);
  if (width == 0 || !d.fits({d[x].numel() / 4 + 1, width}) || !d.fits({width, width}))
    return mixed(d, x, y);
  const Statement s{.x = x, .y = d.partner({width, width}, d[x].dtype())};
  return mixed(d, d.add(SINTER_VALUE(Summed, matmul(x, y, MatmulMode::Reproducible)), s), y);
}

Operand normalized(Draft& d, Operand x, Operand y) {
  const Statement s{.x = mixed(d, x, y), .i = d.dim_of(x)};
  return d.add(d.random.one_of({SINTER_VALUE(Summed, Tensor(x / sum(x, i, true))),
                                SINTER_VALUE(Fresh, Tensor(x - amax(x, i, true))),
                                SINTER_VALUE(Summed, Tensor(x - sum(x))),
                                SINTER_VALUE(Fresh, cumsum(x, i))}),
               s);
}

// One scan in the making.
class Drawing {
 public:
  Drawing(Draft& d, Operand x) : d_(d) {
    add_operands(x);
    start_ = d.script().size();
    for (const Operand& first : firsts_)
      own_.push_back(d.add(SINTER_VALUE(Other, Tensor(x)), {.x = first}));
    for (const Operand& input : inputs_)
      own_.push_back(d.add(SINTER_VALUE(Other, x->select(i, 0)), {.x = input, .i = scan_.i}));
    values_ = own_;
  }

  /// False if there is no first step.
  bool has_begun() const { return d_.script().size() == start_ + own_.size(); }

  void add_body() {
    for (int left = d_.random.between(0, 4); left > 0; --left) add_value();
    for (size_t n = 0; n < firsts_.size(); ++n) next_.push_back(next_state(own_[n]));
    for (int left = d_.random.between(firsts_.empty(), 2); left > 0; --left) {
      if (d_.random.percent(30)) add_value();
      outputs_.push_back(stackable(some_value()));
    }
  }

  Statement finish() {
    Recurrence& r = scan_.recurrence;
    r.taken = firsts_;
    r.taken.insert(r.taken.end(), inputs_.begin(), inputs_.end());
    r.input_count = inputs_.size();
    r.body = withdraw_body();
    renumber(r);
    return scan_;
  }

 private:
  void add_operands(Operand x) {
    const int input_count = d_[x].dim() == 0 ? 0 : d_.random.one_of({0, 1, 1, 1, 2});
    const int64_t most = d_.random.percent(5) ? kMostSteps : kUsualSteps;
    Ints slice = d_.sizes(x);
    scan_.flag = d_.random.percent(25);
    scan_.i = d_.random.percent(40) ? 0 : d_.dim_of(x);
    if (input_count == 0) {
      scan_.k = std::min(d_.length_of_dim(), most);
    } else {
      if (slice[scan_.i] > most)
        x = d_.add(SINTER_VALUE(Other, x->narrow(i, 0, j)), {.x = x, .i = scan_.i, .j = most});
      inputs_ = {x};
      if (input_count == 2) inputs_.push_back(second_input(d_.sizes(x)));
      scan_.k = d_.random.percent(15) ? d_[x].size(scan_.i) : -1;
      slice.erase(slice.begin() + scan_.i);
    }
    if (d_.random.percent(15)) scan_.i -= std::ssize(slice) + 1;
    for (int left = d_.random.one_of({input_count == 0 ? 1 : 0, 1, 1, 1, 2, 2, 3}); left > 0;
         --left)
      firsts_.push_back(first_state(slice, d_[x].dtype()));
  }

  // It may be shared by all channels.
  Operand second_input(Ints sizes) {
    for (int64_t dim = 0; dim < std::ssize(sizes); ++dim)
      if (dim != scan_.i && d_.random.percent(25)) sizes[dim] = 1;
    return d_.partner(sizes, true);
  }

  Operand first_state(Ints sizes, DType dtype) {
    const int kind = d_.random.below(10);
    if (kind == 0) sizes = d_.shape();
    if (kind == 1 && !sizes.empty()) sizes.erase(sizes.begin());
    if (kind == 2) sizes.insert(sizes.begin(), d_.random.between(2, 4));
    if (kind == 3) sizes.push_back(d_.random.between(1, 4));
    if (!d_.fits(sizes)) sizes = {};
    if (d_.random.percent(20)) dtype = d_.dtype();
    if (d_.random.percent(75)) return d_.partner(sizes, dtype);
    return d_.add(SINTER_VALUE(Other, zeros(p, type)), {.p = sizes, .type = dtype});
  }

  Operand some_value() {
    return d_.random.percent(40) ? values_.back() : d_.random.one_of(values_);
  }

  void add_value() {
    const auto add = d_.random.one_of({add_elementwise, add_elementwise, add_elementwise,
                                       add_elementwise, add_view, add_reduction, add_reduction,
                                       add_structure, add_lookup, add_matmul, add_scatter});
    values_.push_back(add(d_, some_value()));
  }

  Operand next_state(Operand state) {
    const Ints sizes = d_.sizes(state);
    Operand next = with_sizes(d_, some_value(), sizes);
    if (d_.random.percent(85)) {
      const auto rule = sizes.empty()
                            ? d_.random.one_of({mixed, mixed, table_lookup})
                            : d_.random.one_of({mixed, mixed, mixed, delay_line, part_by_part,
                                                stencil, table_lookup, transition, normalized});
      next = rule(d_, state, next);
    }
    if (d_.random.percent(25)) next = with_sizes(d_, add_elementwise(d_, next), sizes);
    values_.push_back(converted(d_, next, d_[state].dtype()));
    return values_.back();
  }

  Operand stackable(Operand x) {
    for (int64_t missing = std::max(scan_.i, -1 - scan_.i) - d_[x].dim(); missing > 0; --missing)
      x = d_.add(SINTER_VALUE(Other, x->unsqueeze(0)), {.x = x});
    return x;
  }

  // What does not depend on the step mostly stays outside.
  Script withdraw_body() {
    std::set<int> inner;
    for (const Operand& operand : own_) inner.insert(operand.variable);
    for (size_t n = 0; n < own_.size(); ++n) d_.withdraw(start_);
    Script body;
    for (size_t at = start_; at < d_.script().size();) {
      const Statement& statement = d_.script()[at];
      const auto is_inner = [&](const Operand* given) { return inner.contains(given->variable); };
      if (std::ranges::any_of(statement.operands(), is_inner) ||
          (statement.form->kind == Form::Kind::Elementwise && d_.random.percent(30))) {
        inner.insert(statement.result);
        body.push_back(d_.withdraw(at));
      } else {
        ++at;
      }
    }
    return body;
  }

  // Gives the body variables of its own. What it reads and has not made comes from outside.
  void renumber(Recurrence& r) const {
    std::map<int, int> numbers;
    for (const Operand& operand : own_) numbers.emplace(operand.variable, numbers.size());
    std::set<int> made;
    for (const Statement& statement : r.body) made.insert(statement.result);
    const auto take = [&](const Operand& operand) {
      if (operand.variable >= 0 && !made.contains(operand.variable) &&
          numbers.emplace(operand.variable, numbers.size()).second)
        r.taken.push_back(operand);
    };
    for (Statement& statement : r.body) statement.for_each_operand(take);
    std::ranges::for_each(next_, take);
    std::ranges::for_each(outputs_, take);

    for (Statement& statement : r.body) {
      statement.for_each_operand([&](Operand& operand) {
        if (operand.variable >= 0) operand.variable = numbers.at(operand.variable);
      });
      statement.result = numbers.emplace(statement.result, numbers.size()).first->second;
    }
    for (const Operand& operand : next_) r.state.push_back(numbers.at(operand.variable));
    for (const Operand& operand : outputs_) r.outputs.push_back(numbers.at(operand.variable));
  }

  Draft& d_;
  Statement scan_;
  Operands firsts_, inputs_;
  size_t start_ = 0;  // of the first step, in the script
  Operands own_;      // its states and items
  Operands values_, next_, outputs_;
};

// What follows a scan may run inside its loop, and a result that nobody reads need not be stored.
void add_uses(Draft& d, const Statement& scan, Operand first) {
  for (int n = 0; n < scan.result_count(); ++n) {
    const Operand result = {first.variable + n};
    const bool is_output = n >= std::ssize(scan.recurrence.state);
    if (!d.is_live(result)) continue;
    if (is_output && d.random.percent(50)) {
      const Operand mapped = d.random.percent(50) ? add_elementwise(d, result) : result;
      d.add(d.random.one_of({SINTER_VALUE(Summed, sum(x, i)), SINTER_VALUE(Summed, sum(x, i)),
                             SINTER_VALUE(Fresh, amax(x, i)), SINTER_VALUE(Fresh, argmin(x, i)),
                             SINTER_VALUE(Summed, sum(x)), SINTER_VALUE(Fresh, cumsum(x, i))}),
            {.x = mapped, .i = scan.i});
    }
    if (d.random.percent(35)) d.add(drop_form(), {.x = result});
  }
}

}  // namespace

void add_scan(Draft& d, Operand x) {
  Drawing drawing(d, x);
  if (!drawing.has_begun()) return;
  // A body runs again and again, so it cannot use up what it reads.
  d.makes_temporaries = false;
  drawing.add_body();
  d.makes_temporaries = true;
  const Statement drawn = drawing.finish();
  const size_t position = d.script().size();
  const Operand first = d.add(scan_form(), drawn);
  if (d.script().size() > position && d.script()[position].form == scan_form())
    add_uses(d, Statement(d.script()[position]), first);
}

}  // namespace sinter::test
