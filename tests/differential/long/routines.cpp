// A long script passes a matrix through a few routines, most of which are loops.
#include "differential/long/routines.hpp"

#include <algorithm>
#include <cmath>

#include "differential/long/writer.hpp"

namespace sinter::test::writing {
namespace {

constexpr int kFewestStatements = 20, kMostStatements = 280;
constexpr int64_t kMostElements = 8'000'000;
// That the ops of a script may go through in all. It sets how long the script takes.
constexpr int64_t kElementBudget = 60'000'000;
// A routine that has frames of this size allocates several times what pending results may hold.
constexpr int64_t kLargeFrameElements = 1'500'000, kLargeFrames = 48;

Var some_layers(Writer& w, Var x, int most) {
  for (int left = w.random().between(1, most); left > 0; --left) {
    if (w.random().percent(30)) w.keep(x);
    x = any_layer(w, x);
  }
  return x;
}

// Something small that is worked out from `x`.
Formula summary(Writer& w, In x) {
  switch (w.random().below(5)) {
    case 0: return amax(abs(x), {});
    case 1: return clone(select(select(x, 0, 0), 0, 0));
    case 2: return narrow(select(x, 0, 0), 0, 0, 2) * 2;
    case 3: return mean(select(x, 0, 1), {});
    default: return mean(square(x), {});
  }
}

void pipeline(Writer& w, Var& x) { x = some_layers(w, x, 4); }

void iterate(Writer& w, Var& x) {
  const int period = w.random().one_of({0, 0, 0, 1, 4});
  const bool keeps_history = w.random().percent(25);
  std::vector<Var> history;
  w.repeat(64, [&](int step) {
    for (int left = w.random().one_of({1, 1, 2, 2, 3}); left > 0; --left) x = some_layers(w, x, 1);
    if (keeps_history) history.emplace_back(summary(w, x));
    if (period > 0 && step % period == period - 1) fetch(summary(w, x));
  });
  for (const Var& entry : history) fetch(entry);
}

// Each state variable is rebound from itself and one or two others, as in a simulation.
void roll_out(Writer& w, Var& x) {
  std::vector<Var> states(w.random().between(2, 5), x);
  const Var force = w.earlier(x.sizes());
  w.repeat(64, [&](int) {
    for (size_t n = 0; n < states.size(); ++n) {
      const Var a = n == 0 ? force : states[n - 1], b = w.random().one_of(states);
      Var& state = states[n];
      switch (w.random().below(4)) {
        case 0: state = state + a * 0.05; break;
        case 1: state = state + a * cos(b) * 0.05; break;
        case 2: state = clamp(a, state - 0.15, state + 0.15); break;
        default: state = state * 0.9 + activation(w, a - b) * 0.1;
      }
    }
  });
  x = tanh(states.back());
  if (w.random().percent(50)) read(states.front());
}

void optimize(Writer& w, Var& x) {
  const Var target = w.earlier(x.sizes());
  const bool in_place = w.random().percent(40), reports = w.random().percent(40);
  Var m = full(w, x.sizes(), 0), v = full(w, x.sizes(), 0.01);
  x = clone(x);
  w.repeat(32, [&](int) {
    const Var gradient = activation(w, x - target);
    const Formula next_m = m * 0.9 + gradient * 0.1, next_v = v * 0.99 + square(gradient) * 0.01;
    if (in_place) {
      assign(m, next_m, v, next_v);
      add_to(x, m * -0.01 / sqrt(v));
    } else {
      m = next_m;
      v = next_v;
      x = x - m * 0.01 / sqrt(v);
    }
    if (reports) fetch(mean(square(gradient), {}));
  });
}

Var worth_holding(Writer& w, const Var& x) {
  switch (w.random().below(5)) {
    case 0: return Var::as_auto(activation(w, x * 0.5));
    case 1: return amax(randn(w, x.sizes()), {});
    case 2: return mean(activation(w, x), {0});
    case 3: return Var::as_auto(activation(w, mean(x, {1}, true) * mean(x, {0})));
    default: return some_layers(w, x, 2);
  }
}

void use_again(Writer& w, Var& x) {
  const Var held = worth_holding(w, x);
  w.repeat(w.random().between(3, 40), [&](int step) {
    const double threshold = 0.05 * step;
    if (w.random().percent(50))
      fetch(mean(relu(held - threshold), {}));
    else
      read(held * 0.5 + threshold);
  });
}

void read_in_pieces(Writer& w, Var& x) {
  const Var whole = w.random().percent(60) ? Var::as_auto(activation(w, x + 0.5)) : any_layer(w, x);
  const int64_t dim = w.random().percent(75) ? 0 : 1;
  const int64_t length = std::max<int64_t>(whole.size(dim) / w.random().one_of({8, 64, 1000}), 1);
  w.repeat(whole.size(dim) / length, [&](int step) {
    const Formula piece = narrow(whole, dim, step * length, length);
    fetch(w.random().percent(50) ? piece : sum(piece, {}));
  });
}

void summarize_frames(Writer& w, Var& x) {
  const bool large = x.numel() >= 10'000 && w.random().percent(35);
  const Var gains = w.parameter({large ? kLargeFrameElements / x.numel() : 3, 1, 1});
  if (large) w.allow(4 * kLargeFrames, 4 * kLargeFrames * kLargeFrameElements);
  std::vector<Var> kept;
  w.repeat(kLargeFrames, [&](int step) {
    const Var frame = (gains + step) * x;
    if (w.random().percent(75)) evaluate(frame);
    kept.emplace_back(summary(w, frame));
  });
  for (const Var& entry : kept) fetch(entry);
}

void update_rows(Writer& w, Var& x) {
  x = clone(x);
  const int64_t batch = std::min<int64_t>(x.size(0), w.random().one_of({2, 8, 32}));
  const Var all_rows = w.labels(64 * batch, x.size(0));
  w.repeat(64, [&](int step) {
    const Var rows = narrow(all_rows, 0, step * batch, batch);
    const Var picked = index_select(x, 0, rows);
    index_add(x, rows, (1 - picked) * 0.1);
    if (w.random().percent(30)) fetch(mean(picked, {}));
  });
}

// A ring buffer, with something pending on it at each write.
void overwrite_rows(Writer& w, Var& x) {
  x = clone(x);
  const int64_t rows = x.size(0);
  w.repeat(64, [&](int step) {
    const Formula previous = select(x, 0, (step + rows - 1) % rows);
    const Var reader = w.random().percent(50) ? previous * 0.5 : mean(x, {0});
    copy(select(x, 0, step % rows), activation(w, previous + 0.1));
    if (w.random().percent(50))
      fetch(sum(reader, {}));
    else
      add_to(select(x, 0, step % rows), reader * 0.1);
  });
}

void write_over_source(Writer& w, Var& x) {
  x = abs(x);
  w.repeat(std::min<int64_t>(std::ranges::min(x.sizes()) + 8, 48), [&](int step) {
    const int64_t dim = w.random().below(2), rest = x.size(dim) - 1;
    const Formula column = narrow(x, 1, step % x.size(1), 1), row = select(x, 0, step % x.size(0));
    switch (w.random().below(4)) {
      case 0: return copy(x, minimum(x, column + row));
      case 1: return add_to(x, tanh(column) * cos(row) * -0.1);
      case 2: return copy(x, x / (mean(x, {dim}, true) + 0.1));
      default:
        copy(narrow(x, dim, 1, rest), (narrow(x, dim, 0, rest) + narrow(x, dim, 1, rest)) * 0.5);
    }
  });
}

void vary_length(Writer& w, Var& x) {
  const int64_t dim = x.size(0) >= x.size(1) ? 0 : 1, length = x.size(dim);
  const int64_t stride = std::max<int64_t>(length / w.random().one_of({40, 1000}), 1);
  w.repeat((length - 2) / stride, [&](int step) {
    const Var part = narrow(x, dim, 0, length - step * stride);
    fetch(mean(some_layers(w, part, 2), {}));
  });
}

// As a decoder's cache does.
void grow(Writer& w, Var& x) {
  const bool attends = w.random().percent(60);
  Var last = narrow(x, 0, 0, 1);
  w.repeat(std::min<int64_t>(x.size(0), 64), [&](int) {
    if (attends) last = sum(softmax(mean(x * last, {1}, true), 0) * x, {0}, true);
    last = activation(w, last + 0.1);
    x = cat(x, last, 0);
  });
}

void pyramid(Writer& w, Var& x) {
  Var level = x;
  std::vector<Var> means;
  w.repeat(6, [&](int) {
    level = some_layers(w, level, 2);
    means.emplace_back(mean(level, {}));
    for (const int64_t dim : {0, 1})
      if (level.size(dim) >= 8) level = every(level, dim, 2);
  });
  for (const Var& entry : means) fetch(entry);
}

struct Routine {
  int weight;
  void (*write)(Writer&, Var& x);
};

constexpr Routine kRoutines[] = {
    {20, pipeline},      {30, iterate},          {7, roll_out},         {4, optimize},
    {7, use_again},      {5, read_in_pieces},    {5, summarize_frames}, {4, update_rows},
    {4, overwrite_rows}, {5, write_over_source}, {4, vary_length},      {3, grow},
    {2, pyramid},
};

// Images, points with a few coordinates, a few long signals, or rows of features.
Ints matrix_sizes(Random& random) {
  const int64_t least = random.percent(30) ? random.one_of({24, 200, 1000, 4000})
                                           : random.one_of({15'000, 40'000, 80'000, 130'000});
  const int64_t elements = random.between(least, 3 * least);
  const auto side = static_cast<int64_t>(std::sqrt(elements));
  const int64_t few = random.one_of({2, 3, 4, 8}), features = random.one_of({16, 64, 100, 256});
  const int64_t columns =
      random.one_of({side, side, few, elements / few, std::min(features, elements / 4)});
  return {elements / columns, columns};
}

void write_script(Writer& w) {
  Var x = w.input(matrix_sizes(w.random()));
  const int routines = w.random().one_of({1, 2, 2, 3});
  const int statements = w.random().between(kFewestStatements, kMostStatements);
  for (int n = 0; n < routines || w.statements() < kFewestStatements; ++n) {
    w.allow(std::min(statements / routines, kMostStatements - w.statements()),
            kElementBudget / routines);
    if (w.random().percent(40)) x = any_layer(w, x);
    weighted_choice(w.random(), kRoutines).write(w, x);
  }
  read(x);
}

}  // namespace
}  // namespace sinter::test::writing

namespace sinter::test {

void generate_long(uint64_t seed, Case& made) {
  made = {};
  made.most_elements = writing::kMostElements;
  writing::Writer writer(seed, made);
  writing::write_script(writer);
}

}  // namespace sinter::test
