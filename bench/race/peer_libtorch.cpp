// libtorch in C++, for call latency without Python. The triad is one addcmul into the output, or
// with the argument `operators`, a * b + c into a fresh tensor.
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/addcmul.h>
#include <ATen/ops/empty.h>
#include <c10/core/InferenceMode.h>

#include "harness.hpp"

struct Array {
  explicit Array(const bench::Spec& spec) : t(at::empty(spec.shape)) {}
  void* data() { return t.data_ptr(); }

  at::Tensor t;
};
using Arrays = std::vector<Array>;

void addcmul(Arrays& in, Arrays& out) { at::addcmul_out(out[0].t, in[2].t, in[0].t, in[1].t); }

void operators(Arrays& in, Arrays& out) { out[0].t = in[0].t * in[1].t + in[2].t; }

void three_ops(Arrays& in, Arrays& out) {
  const at::Tensor product = in[0].t * in[1].t;
  const at::Tensor shifted = product + in[2].t;
  out[0].t = shifted * in[0].t;
}

int main(int argc, char** argv) {
  const c10::InferenceMode no_autograd;
  const bool use_operators = argc > 1 && argv[1] == std::string("operators");
  return bench::serve<Array>(
      {{"triad", use_operators ? operators : addcmul}, {"three_ops", three_ops}});
}
