#include "differential/long/formulas.hpp"

#include "differential/long/runner.hpp"
#include "differential/long/writer.hpp"

namespace sinter::test::writing {
namespace {

Formula factory(Writer& w, const Form* form, Statement fields) {
  Formula formula(form, {}, std::move(fields));
  formula.writer = &w;
  return formula;
}

void perform(const Formula& action) { action.writer->write(action); }

Formula as_tensor(In a) {
  if (a.statement.form->kind != Form::Kind::Elementwise) return a;
  return {SINTER_VALUE(Other, Tensor(pass(x))), {a}};
}

}  // namespace

struct Var::Life {
  Writer& writer;
  Operand operand;

  ~Life() { writer.drop(operand); }
};

Var::Var(Writer& writer, Operand operand) : life_(new Life{writer, operand}) {}

Var::Var(const Formula& formula) : Var(as_auto(as_tensor(formula))) {}

Var Var::as_auto(const Formula& formula) {
  return {*formula.writer, formula.writer->write(formula)};
}

Ints Var::sizes() const { return ints(life_->writer[life_->operand].sizes()); }

int64_t Var::numel() const { return life_->writer[life_->operand].numel(); }

Formula::Formula(const Var& variable)
    : writer(&variable.life_->writer), leaf(variable.life_->operand) {}

Formula::Formula(const Form* form, std::vector<Formula> operands, Statement fields)
    : statement(std::move(fields)), operands(std::move(operands)) {
  statement.form = form;
  for (const Formula& operand : this->operands)
    if (operand.writer) writer = operand.writer;
}

#define SINTER_UNARY(name) \
  Formula name(In a) { return {SINTER_VALUE(Elementwise, name(pass(x))), {a}}; }
#define SINTER_BINARY(name) \
  Formula name(In a, In b) { return {SINTER_VALUE(Elementwise, name(pass(x), pass(y))), {a, b}}; }
#define SINTER_INFIX(symbol)                                            \
  Formula operator symbol(In a, In b) {                                 \
    return {SINTER_VALUE(Elementwise, pass(x) symbol pass(y)), {a, b}}; \
  }
#define SINTER_REDUCTION(name)                                                                \
  Formula name(In a, const Ints& dims, bool keepdim) {                                        \
    return {SINTER_VALUE(Summed, name(pass(x), p, flag)), {a}, {.p = dims, .flag = keepdim}}; \
  }

SINTER_INFIX(+)
SINTER_INFIX(-)
SINTER_INFIX(*)
SINTER_INFIX(/)
SINTER_INFIX(>)
SINTER_BINARY(minimum)
SINTER_BINARY(maximum)
SINTER_BINARY(pow)
SINTER_BINARY(atan2)
SINTER_UNARY(abs)
SINTER_UNARY(square)
SINTER_UNARY(sqrt)
SINTER_UNARY(rsqrt)
SINTER_UNARY(relu)
SINTER_UNARY(exp)
SINTER_UNARY(log1p)
SINTER_UNARY(sin)
SINTER_UNARY(cos)
SINTER_UNARY(tanh)
SINTER_UNARY(erf)
SINTER_UNARY(sigmoid)
SINTER_UNARY(gelu)
SINTER_REDUCTION(sum)
SINTER_REDUCTION(mean)
SINTER_REDUCTION(amax)
SINTER_REDUCTION(logsumexp)

Formula where(In mask, In a, In b) {
  return {SINTER_VALUE(Elementwise, where(pass(x), pass(y), pass(z))), {mask, a, b}};
}

Formula clamp(In a, In low, In high) {
  return {SINTER_VALUE(Elementwise, clamp(pass(x), pass(y), pass(z))), {a, low, high}};
}

Formula view(In a, const Ints& sizes) {
  return {SINTER_VALUE(Other, x->view(p)), {a}, {.p = sizes}};
}

Formula reshape(In a, const Ints& sizes) {
  return {SINTER_VALUE(Other, x->reshape(p)), {a}, {.p = sizes}};
}

Formula expand(In a, const Ints& sizes) {
  return {SINTER_VALUE(Other, x->expand(p)), {a}, {.p = sizes}};
}

Formula permute(In a, const Ints& order) {
  return {SINTER_VALUE(Other, x->permute(p)), {a}, {.p = order}};
}

Formula unsqueeze(In a, int64_t dim) {
  return {SINTER_VALUE(Other, x->unsqueeze(i)), {a}, {.i = dim}};
}

Formula select(In a, int64_t dim, int64_t index) {
  return {SINTER_VALUE(Other, x->select(i, j)), {a}, {.i = dim, .j = index}};
}

Formula narrow(In a, int64_t dim, int64_t start, int64_t length) {
  return {SINTER_VALUE(Other, x->narrow(i, j, k)), {a}, {.i = dim, .j = start, .k = length}};
}

Formula every(In a, int64_t dim, int64_t step) {
  return {SINTER_VALUE(Other, x->slice(i, 0, None, k)), {a}, {.i = dim, .k = step}};
}

Formula unfold(In a, int64_t dim, int64_t size, int64_t step) {
  return {SINTER_VALUE(Other, x->unfold(i, j, k)), {a}, {.i = dim, .j = size, .k = step}};
}

Formula contiguous(In a) { return {SINTER_VALUE(Other, x->contiguous()), {a}}; }

Formula clone(In a) { return {SINTER_VALUE(Fresh, x->clone()), {a}}; }

Formula to(In a, DType dtype) { return {SINTER_VALUE(Other, x->to(type)), {a}, {.type = dtype}}; }

Formula cat(In a, In b, int64_t dim) {
  return {SINTER_VALUE(Fresh, sinter::cat({x, y}, i)), {a, b}, {.i = dim}};
}

Formula stack(In a, In b, int64_t dim) {
  return {SINTER_VALUE(Fresh, sinter::stack({x, y}, i)), {a, b}, {.i = dim}};
}

Formula pad(In a, const Ints& pads, bool replicate) {
  return {replicate ? SINTER_VALUE(Fresh, pad(pass(x), p, PadMode::Replicate))
                    : SINTER_VALUE(Fresh, pad(pass(x), p)),
          {a},
          {.p = pads}};
}

Formula roll(In a, int64_t shift, int64_t dim) {
  return {SINTER_VALUE(Fresh, roll(pass(x), j, i)), {a}, {.i = dim, .j = shift}};
}

Formula flip(In a, int64_t dim) { return {SINTER_VALUE(Fresh, flip(pass(x), i)), {a}, {.i = dim}}; }

Formula tril(In a) { return {SINTER_VALUE(Fresh, tril(pass(x))), {a}}; }

Formula index_select(In a, int64_t dim, In index) {
  return {SINTER_VALUE(Fresh, index_select(pass(x), i, pass(y))), {a, index}, {.i = dim}};
}

Formula gather(In a, int64_t dim, In index) {
  return {SINTER_VALUE(Fresh, gather(pass(x), i, pass(y))), {a, index}, {.i = dim}};
}

Formula take(In a, In index) { return {SINTER_VALUE(Fresh, take(pass(x), pass(y))), {a, index}}; }

Formula var(In a, const Ints& dims, bool keepdim) {
  return {SINTER_VALUE(Summed, var(pass(x), p, 0, flag)), {a}, {.p = dims, .flag = keepdim}};
}

Formula argmax(In a, int64_t dim, bool keepdim) {
  return {SINTER_VALUE(Fresh, argmax(pass(x), i, flag)), {a}, {.i = dim, .flag = keepdim}};
}

Formula softmax(In a, int64_t dim) {
  return {SINTER_VALUE(Summed, softmax(pass(x), i)), {a}, {.i = dim}};
}

Formula cumsum(In a, int64_t dim) {
  return {SINTER_VALUE(Fresh, cumsum(pass(x), i)), {a}, {.i = dim}};
}

Formula randn(Writer& w, const Ints& sizes) {
  return factory(w, SINTER_VALUE(Fresh, sinter::randn(p)), {.p = sizes});
}

Formula rand(Writer& w, const Ints& sizes) {
  return factory(w, SINTER_VALUE(Fresh, sinter::rand(p)), {.p = sizes});
}

Formula randint(Writer& w, int64_t limit, const Ints& sizes) {
  return factory(w, SINTER_VALUE(Fresh, sinter::randint(i, p)), {.i = limit, .p = sizes});
}

Formula full(Writer& w, const Ints& sizes, double value) {
  return factory(w, SINTER_VALUE(Fresh, sinter::full(p, y.number())),
                 {.y = {.number = value}, .p = sizes});
}

Formula linspace(Writer& w, int64_t count) {
  return factory(w, SINTER_VALUE(Fresh, sinter::linspace(-1.0, 1.0, i)), {.i = count});
}

void copy(In out, In source) { perform({SINTER_ACTION(Write, out.copy_(pass(x))), {out, source}}); }

void add_to(In out, In source) { perform({SINTER_ACTION(Write, out += pass(x)), {out, source}}); }

void index_add(In out, In rows, In source) {
  perform({SINTER_ACTION(Write, out.index_add_(0, pass(x), pass(y))), {out, rows, source}});
}

void assign(const Var& out, In source, const Var& out2, In source2) {
  perform({SINTER_ACTION(Write, sinter::assign({{out, Tensor(pass(x))}, {out2, Tensor(pass(y))}})),
           {out, source, source2},
           {.out2 = Formula(out2).leaf}});
}

void evaluate(const Var& a) { perform({SINTER_ACTION(Effect, x->eval()), {a}}); }

void read(In a) { perform({read_form(), {a}}); }

void fetch(In a) {
  perform(
      {SINTER_FORM_AS(Read, "x->to_vector<float>()", return hold(tensor(x->to_vector<float>()))),
       {a}});
}

}  // namespace sinter::test::writing
