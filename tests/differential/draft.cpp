#include "differential/draft.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace sinter::test {
namespace {

// Large tensors take long on the reference, so they are rare.
int random_scale(Random& random) {
  const int rarity = random.below(10'000);
  return rarity < 2 ? 19 : rarity < 25 ? 16 : rarity < 300 ? 12 : rarity < 2500 ? 9 : 6;
}

}  // namespace

bool broadcasts_to(const Ints& from, const Ints& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](int64_t a, int64_t b) { return a == b || a == 1; });
}

Draft::Draft(uint64_t seed, Case& made, std::optional<int> scale)
    : random(seed),
      made_(made),
      tame_(random.percent(60)),
      focus_(random.one_of({40, 70, 90})),
      machine_(Way::OpByOp, choose_lengths(scale.value_or(random_scale(random)))) {
  constexpr int kDTypes = static_cast<int>(DType::UInt64) + 1;
  const auto any = [&] { return static_cast<DType>(random.below(kDTypes)); };
  const DType usual = random.percent(50) ? DType::Float32 : any();
  dtypes_ = {usual, usual, usual, usual, any(), any()};
}

Draft::Draft(uint64_t seed, Case& made)
    : random(seed), made_(made), machine_(Way::Dry, made.most_elements) {}

// A few lengths serve the whole script, so that its tensors often fit each other. The thresholds of
// vectors, tiles, blocks, runs, chunks and threads are powers of two, or multiples of them.
int64_t Draft::choose_lengths(int scale) {
  const auto near_power = [&](int low, int high) {
    const int64_t power = int64_t{1} << random.between(low, high);
    const int64_t base = random.percent(80) ? power : power * 3 / 4;
    return base + random.one_of({-1, 0, 0, 1, 1, 7});
  };
  lengths_ = {random.between(2, 4), random.between(1, 5), random.between(2, 9)};
  if (random.percent(2)) lengths_.push_back(0);
  if (const int kind = random.below(10); scale > 6 && kind < 4)
    lengths_.insert(lengths_.end(), 2, near_power(scale - 5, scale - 1));
  else if (scale > 6 && kind < 6)
    lengths_.insert(lengths_.end(), {near_power(4, 4), near_power(scale - 4, scale - 4)});
  else if (scale > 6)
    lengths_.insert(lengths_.end(),
                    {near_power(scale / 2, scale / 2), near_power(scale / 2 - 1, scale / 2)});
  budget_ = int64_t{5} << (scale - 2);
  return made_.most_elements = 3 * budget_;
}

Operand Draft::add(const Form* form, Statement statement) {
  statement.form = form;
  if (form->has_result()) statement.result = variables_;
  variables_ += statement.result_count();
  const bool consumes = std::ranges::any_of(statement.operands(), &Operand::moved);
  made_.script.push_back(statement);
  Outcome outcome = machine_.run(statement);
  const Outcome::Status status = outcome.status;
  if (status == Outcome::Status::Skipped ||
      (status == Outcome::Status::Threw && form->has_result() && !consumes))
    made_.script.pop_back();
  else
    made_.expected.push_back(std::move(outcome));

  if (!form->has_result()) return {};
  if (status == Outcome::Status::Done) return {statement.result};
  if (is_live(statement.x)) return {statement.x.variable};
  if (form == noise_form()) throw Unfinished();
  return variable();
}

Statement Draft::withdraw(size_t position) {
  const auto at = static_cast<ptrdiff_t>(position);
  Statement statement = std::move(made_.script[position]);
  made_.script.erase(made_.script.begin() + at);
  made_.expected.erase(made_.expected.begin() + at);
  machine_.run({.x = {statement.result}, .form = drop_form()});
  return statement;
}

const TensorLike& Draft::operator[](const Operand& operand) const {
  if (!is_live(operand)) throw Unfinished();
  return *machine_.find(operand.variable);
}

bool Draft::is_expression(const Operand& operand) const {
  return machine_.is_expression(operand.variable);
}

std::vector<Operand> Draft::live() const {
  std::vector<Operand> found;
  for (int variable = 0; variable < variables_; ++variable)
    if (machine_.find(variable)) found.push_back({variable});
  return found;
}

Operand Draft::variable() {
  const std::vector<Operand> all = live();
  if (all.empty()) {
    const Ints sizes = shape();
    return input(sizes, dtype());
  }
  return random.percent(focus_) ? all.back() : random.one_of(all);
}

Operand Draft::tensor() {
  std::vector<Operand> all = live();
  std::erase_if(all, [&](const Operand& operand) { return is_expression(operand); });
  return all.empty() ? add(SINTER_VALUE(Other, Tensor(x)), {.x = variable()}) : random.one_of(all);
}

Operand Draft::partner(const Ints& wanted, bool exact) {
  std::vector<Operand> all = live();
  random.shuffle(all);
  for (const Operand& candidate : all) {
    const Ints has = sizes(candidate);
    if ((exact ? has == wanted : broadcasts_to(has, wanted)) && random.percent(50))
      return candidate;
    if (has.size() > 1 && has.size() == wanted.size() && std::ranges::is_permutation(has, wanted)) {
      const Ints order = permutation(has.size());
      if (std::ranges::equal(order, wanted, {}, [&](int64_t dim) { return has[dim]; }))
        return add(SINTER_VALUE(Other, x->permute(p)), {.x = candidate, .p = order});
    }
  }
  Ints fewer = wanted;
  if (!exact && random.percent(40)) {
    fewer.erase(fewer.begin(), fewer.begin() + random.below(std::ssize(fewer) + 1));
    for (int64_t& size : fewer) size = random.percent(35) ? 1 : size;
  }
  return input(fewer, dtype());
}

Operand Draft::partner(const Ints& wanted, DType type) {
  if (random.percent(50)) return input(wanted, type);
  const Operand found = partner(wanted, true);
  if ((*this)[found].dtype() == type) return found;
  return add(SINTER_VALUE(Other, x->to(type)), {.x = found, .type = type});
}

Operand Draft::partner_or_number(const Ints& wanted) {
  return random.percent(30) ? number() : partner(wanted);
}

Operand Draft::number() {
  const int kind = random.below(100);
  if (kind < 40) return {.number = random.between(-3, 9)};
  if (kind < 60) return {.number = random.one_of({0.5, -0.5, 2.0, 0.1, 3.0, -1.0, 0.0, -0.0})};
  if (kind < 85) return {.number = 4 * random.real()};
  if (kind < 90) return {.number = random.one_of({255, 256, -129, 70'000, 2'000'000'000})};
  if (kind < 94) return {.number = random.percent(50)};
  if (kind < 96) return {.number = std::complex(1.5, random.real())};
  return {.number =
              tame_ ? 0.3 : random.one_of({1e-40, 1e30, 1e300, HUGE_VAL, -HUGE_VAL, std::nan("")})};
}

Operand Draft::input(const Ints& wanted, DType type) {
  Ints order = permutation(wanted.size());
  if (random.percent(55)) std::ranges::sort(order, std::greater());
  const bool gaps = random.percent(20);
  Ints strides(wanted.size());
  int64_t next = 1;
  for (const int64_t dim : order) {
    if (gaps && random.percent(40))
      next = next == 1 ? random.between(2, 4) : next + random.between(1, 3);
    strides[dim] = next;
    next *= std::max<int64_t>(wanted[dim], 1);
  }
  const int64_t seed = 2 * random.below(500) + (!tame_ && random.percent(70));
  return add(noise_form(), {.i = seed, .p = wanted, .q = strides, .type = type});
}

Operand Draft::indices(const Ints& wanted, int64_t limit) {
  const Operand any = input(wanted, random.percent(80) ? DType::Int64 : DType::Int32);
  const int64_t modulus = std::max<int64_t>(limit + random.percent(3), 1);
  return add(SINTER_VALUE(Elementwise, x % y), {.x = last_use(any), .y = {.number = modulus}});
}

Operand Draft::mask(const Ints& wanted) {
  if (random.percent(40)) return input(wanted, DType::Bool);
  const Operand mask =
      add(SINTER_VALUE(Elementwise, x > y), {.x = partner(wanted), .y = {.number = 1}});
  return (*this)[mask].dtype() == DType::Bool ? mask : input(wanted, DType::Bool);
}

Operand Draft::last_use(Operand operand) {
  if (makes_temporaries && is_live(operand))
    operand.moved = random.percent(is_expression(operand) ? 60 : 15);
  return operand;
}

DType Draft::dtype() { return random.one_of(dtypes_); }

// The longest lengths come first, or else they would seldom fit.
Ints Draft::shape() {
  Ints sizes;
  int64_t room = budget_;
  for (int left = random.one_of({0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5}); left > 0;
       --left) {
    const bool longest = sizes.size() < 2 && random.percent(budget_ > 100 ? 80 : 0);
    int64_t size = longest ? lengths_.rbegin()[std::ssize(sizes)] : length_of_dim();
    if (size > room) size = lengths_[0] <= room ? lengths_[0] : 1;
    room /= std::max<int64_t>(size, 1);
    sizes.push_back(size);
  }
  random.shuffle(sizes);
  return sizes;
}

bool Draft::fits(const Ints& sizes) const {
  return std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies()) <=
         made_.most_elements;
}

int64_t Draft::dim_of(const Operand& operand) {
  return random.below(std::max<int64_t>((*this)[operand].dim(), 1));
}

Ints Draft::dims_of(const Operand& operand) {
  Ints dims = permutation((*this)[operand].dim());
  if (!dims.empty()) dims.resize(random.percent(60) ? 1 : random.between(1, std::ssize(dims)));
  return dims;
}

Ints Draft::permutation(size_t count) {
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

Ints Draft::small_numbers(size_t count, int low, int high) {
  Ints numbers(count);
  for (int64_t& number : numbers) number = random.between(low, high);
  return numbers;
}

}  // namespace sinter::test
