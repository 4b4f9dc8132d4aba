// Recurrences: loops in which each step needs the one before.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tensor.hpp"

namespace sinter {

/// What a body returns for one step, and what `scan` returns for them all.
struct Scanned {
  std::vector<Tensor> state, outputs;
};

struct ScanOptions {
  int64_t dim = 0;                 ///< of the inputs and the outputs: the one that counts the steps
  std::optional<int64_t> steps{};  ///< needed only if there are no inputs
  bool reverse = false;            ///< starts at the end; each output stays beside its items
};

namespace detail {

/// The caller's body, borrowed.
class ScanBody {
 public:
  using Tensors = std::vector<Tensor>;

  template <class Body>
  explicit ScanBody(const Body& body)
      : body_(&body), call_([](const void* callee, const Tensors& state, const Tensors& items) {
          return Scanned((*static_cast<const Body*>(callee))(state, items));
        }) {}

  Scanned operator()(const Tensors& state, const Tensors& items) const {
    return call_(body_, state, items);
  }

 private:
  const void* body_;
  Scanned (*call_)(const void*, const Tensors&, const Tensors&);
};

SINTER_API Scanned scan(const std::vector<Tensor>& state, const std::vector<Tensor>& inputs,
                        ScanBody body, const ScanOptions& options);

}  // namespace detail

/// Has the bits of a loop that calls `body(state, items)` with the slices of `inputs` along `dim`,
/// and passes on the state that it returns. Returns the last state, and each output stacked along
/// `dim`. All of them are lazy.
///
/// The body is called to learn its structure, and not for each step. It must not read a value that
/// depends on its arguments, write to a tensor, or draw random numbers.
template <class Body>
Scanned scan(const std::vector<Tensor>& state, const std::vector<Tensor>& inputs, Body&& body,
             const ScanOptions& options = {}) {
  const auto call = [&](const std::vector<Tensor>& now, const std::vector<Tensor>& items) {
    return body(now, items);
  };
  return detail::scan(state, inputs, detail::ScanBody(call), options);
}

}  // namespace sinter
