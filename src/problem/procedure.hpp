// Procedures: precompiled work on each signal or matrix of a batch, such as a Fourier transform or
// a decomposition.
//
// The *core* of a tensor is one signal or one matrix, and its other dimensions are the batch. A
// signal counts as a matrix of one column. A result's core is dense and column-major. If it has
// several *parts*, such as Q and R, it is one column, in which they follow each other.
#pragma once

#include <array>
#include <cstdint>
#include <sinter/dtype.hpp>

namespace sinter::problem {

/// Recordings hold these by name.
enum class Procedure : uint8_t {
  Fourier,           ///< complex to complex
  RealFourier,       ///< a real signal to half of its spectrum
  HermitianFourier,  ///< the way back
  Solve,             ///< of a square matrix and its right-hand sides, as the next two
  SolveTriangular,
  SolveFactored,  ///< the matrix is what Lu gives: its factors, and a column of pivots
  Invert,
  Cholesky,
  Eliminate,  ///< gives factors whose product is the determinant
  Lu,         ///< parts: L and U in one matrix; the pivots
  Qr,         ///< parts: R, with no meaning below its diagonal; Q
  Eigh,       ///< parts: the values; the vectors
  Eig,        ///< the same
  Svd,        ///< parts: S; U; Vh
};

/// The bits of a procedure's options.
namespace option {
// Of the transforms. With kOdd, a HermitianFourier has an odd length.
inline constexpr uint8_t kInverse = 1, kOverRoot = 2, kOverLength = 4, kOdd = 8;
// Of SolveTriangular and SolveFactored.
inline constexpr uint8_t kUpper = 1, kUnitDiagonal = 2, kAdjoint = 4;
// Of those with several parts. Without kVectors, only the first has elements.
inline constexpr uint8_t kVectors = 1, kSquareVectors = 2;
}  // namespace option

struct Sides {
  int64_t rows = 0, columns = 0;

  int64_t elements() const { return rows * columns; }
  bool operator==(const Sides&) const = default;
};

/// What holds for every call of a procedure.
struct ProcedureRow {
  const char* name;
  int operands;
  bool needs_square;
  /// What an error says of a matrix that it cannot take, with the way out; null if it takes all.
  const char* failure;
};

inline constexpr const char* kSingular = "is singular; use linalg::lstsq() or linalg::pinv()";
inline constexpr const char* kNotFinite =
    "has an element that is not finite, or did not converge; replace such elements with "
    "nan_to_num()";

inline constexpr std::array<ProcedureRow, 14> kProcedures{{
    {"fft", 1, false, nullptr},
    {"real_fft", 1, false, nullptr},
    {"hermitian_fft", 1, false, nullptr},
    {"solve", 2, true, kSingular},
    {"solve_triangular", 2, true, nullptr},
    {"lu_solve", 2, false, "has a pivot that is no row of it; pass what linalg::lu_factor() gave"},
    {"inv", 1, true, kSingular},
    {"cholesky", 1, true,
     "is not positive definite; add a small multiple of eye(), or use linalg::eigh()"},
    {"eliminate", 1, true, nullptr},
    {"lu", 1, false, kSingular},
    {"qr", 1, false, nullptr},
    {"eigh", 1, true, kNotFinite},
    {"eig", 1, true, kNotFinite},
    {"svd", 1, false, kNotFinite},
}};

constexpr const ProcedureRow& row_of(Procedure p) { return kProcedures[static_cast<size_t>(p)]; }
constexpr bool is_transform(Procedure p) { return p <= Procedure::HermitianFourier; }

/// Up to this side, a matrix that is solved, inverted, eliminated or factored by Cholesky's method
/// has a vector lane. That decides bits.
inline constexpr int64_t kLongestSideInLanes = 8;

/// Whether it cannot run in lanes. `side` may be a symbolic size, and is compared only if it
/// matters.
template <class Integer>
bool needs_lapack(Procedure p, const Integer& side) {
  using enum Procedure;
  const bool has_lanes = p == Solve || p == Invert || p == Cholesky || p == Eliminate;
  return !is_transform(p) && !(has_lanes && side <= kLongestSideInLanes);
}

/// A procedure with the sides of its operands' cores.
struct Job {
  Procedure procedure;
  uint8_t options;
  DType dtype;  ///< of the operands
  Sides first, second;

  bool has(uint8_t option) const { return (options & option) != 0; }
  /// Whether the procedure takes this dtype and these sides.
  bool is_sound() const;
  bool needs_lapack() const { return problem::needs_lapack(procedure, first.rows); }

  DType result_dtype() const;
  /// Those that it lacks have no elements.
  std::array<Sides, 3> parts() const;
  Sides result() const;
};

}  // namespace sinter::problem
