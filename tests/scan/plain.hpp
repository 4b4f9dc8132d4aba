// The loop whose bits a scan must have.
#pragma once

#include <cstring>
#include <functional>

#include "support/backends.hpp"

namespace sinter::test {

using Tensors = std::vector<Tensor>;
using Body = std::function<Scanned(const Tensors& state, const Tensors& items)>;

inline Tensor noise(const IntList& sizes, DType dtype = DType::Float32) {
  return (rand(sizes, dtype) - 0.5).eval();
}

/// On the interpreter, so that it compiles nothing.
inline Scanned plain_loop(Tensors state, const Tensors& inputs, const Body& body,
                          const ScanOptions& options = {}) {
  const Backend before = backend();
  set_backend(Backend::Interpreter);
  const int64_t steps = options.steps ? *options.steps : inputs[0].size(options.dim);
  std::vector<Tensors> outputs;
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t at = options.reverse ? steps - 1 - i : i;
    Tensors items;
    for (const Tensor& input : inputs) items.push_back(input.select(options.dim, at));
    Scanned step = body(state, items);
    state = step.state;
    eval(state);
    outputs.resize(step.outputs.size(), Tensors(steps));
    for (size_t k = 0; k < outputs.size(); ++k) outputs[k][at] = step.outputs[k].eval();
  }
  Scanned result{state, {}};
  for (const Tensors& parts : outputs) result.outputs.push_back(stack(parts, options.dim).eval());
  set_backend(before);
  return result;
}

inline ::testing::AssertionResult has_bits_of(const Tensor& got, const Tensor& want) {
  if (got.dtype() != want.dtype() || got.sizes() != want.sizes())
    return ::testing::AssertionFailure()
           << "it is " << got.dtype() << got.sizes() << ", not " << want.dtype() << want.sizes();
  const Tensor a = got.eval().contiguous(), b = want.contiguous();
  if (a.numel() == 0 || !std::memcmp(a.data<void>(), b.data<void>(), a.numel() * a.element_size()))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << got << "\nis not\n" << want;
}

enum class Runs { InOneKernel, Replayed, AnyWay };

/// Evaluates all results of the scan together, and compares them with the plain loop's.
inline ::testing::AssertionResult agrees(Runs how, const Tensors& state, const Tensors& inputs,
                                         const Body& body, const ScanOptions& options = {}) {
  const Scanned plain = plain_loop(state, inputs, body, options);
  const Scanned scanned = scan(state, inputs, body, options);
  Tensors got = scanned.outputs, want = plain.outputs;
  got.insert(got.end(), scanned.state.begin(), scanned.state.end());
  want.insert(want.end(), plain.state.begin(), plain.state.end());
  const std::string plan = explain(got[0]);
  reset_stats();
  eval(got);
  const bool is_replayed = plan.find("replays") != std::string::npos;
  if (how != Runs::AnyWay &&
      (is_replayed != (how == Runs::Replayed) || (!is_replayed && launches() != 1)))
    return ::testing::AssertionFailure() << launches() << " launches:\n" << plan;
  for (size_t i = 0; i < got.size(); ++i) {
    if (auto same = has_bits_of(got[i], want[i]); !same)
      return same << "\nin result " << i << " of\n" << plan;
    if (i < plain.outputs.size() && got[i].numel() > 0 && got[i].strides() != want[i].strides())
      return ::testing::AssertionFailure() << "output " << i << " has strides " << got[i].strides();
  }
  return ::testing::AssertionSuccess();
}

/// A filter with a state of two tensors.
inline Body biquad(const Tensor& b) {
  return [b](const Tensors& s, const Tensors& x) -> Scanned {
    const Tensor y = b[0] * x[0] + s[0];
    return {{b[1] * x[0] - b[3] * y + s[1], b[2] * x[0] - b[4] * y}, {y}};
  };
}

inline Scanned leaky_sum(const Tensors& state, const Tensors& items) {
  const Tensor next = state[0] * 0.75 + items[0];
  return {{next}, {next}};
}

}  // namespace sinter::test
