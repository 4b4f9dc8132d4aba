// What the functions of sinter::linalg share: their checks, and the way to a procedure.
#pragma once

#include <array>
#include <sinter/linalg.hpp>

#include "problem/procedure.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"

namespace sinter::linalg {

using detail::compose_all;
using problem::Procedure;
namespace option = problem::option;

enum class Form { Any, Square };

/// Throws unless `a` holds matrices of that form.
void check_sizes(const char* op, const TensorLike& a, Form form);
/// `a`, which must also have a dtype that the procedures take.
Tensor matrices(const char* op, TensorArg a, Form form);

/// Throws unless the right-hand sides `b` have the dtype of `a`.
void check_dtype_of_sides(const char* op, const Tensor& a, const Tensor& b);

/// The sizes before the last two, and then these.
IntList batch_and(const TensorLike& a, const IntList& core);

/// Whether the right-hand sides `b` are vectors, and not matrices.
bool holds_vectors(const TensorLike& a, const TensorLike& b);

/// The parts of what the procedure gives, as views of one pending tensor. The batches of `a` and
/// `b` broadcast. If either has no elements, each part is an identity matrix. Call it within a
/// Composite.
std::array<Tensor, 3> run(const char* op, Procedure procedure, uint8_t options, const Tensor& a,
                          const Tensor& b = {});

/// A result in the layout that LAPACK leaves its own in.
Tensor column_major(const char* op, Tensor result);
/// A part of one column, as a result of vectors of `dtype`. A real one takes the real parts.
Tensor vectors(const char* op, const Tensor& part, DType dtype);

}  // namespace sinter::linalg
