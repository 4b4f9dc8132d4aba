// The procedures that LAPACK does, on one matrix after another.
//
// LAPACK overwrites what it is given, so each matrix is first copied: into its result, or else into
// scratch.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "procedure/batch.hpp"
#include "procedure/numbers.hpp"
#include "product/blas/turn.hpp"
#include "rules/promotion.hpp"
#include "runtime/sharing.hpp"
#include "support/check.hpp"

namespace sinter::procedure {
namespace {

using blas::Routine;
namespace option = problem::option;

// Fortran takes every argument by its address.
const void* address_of(const int& number) { return &number; }
const void* address_of(const void* memory) { return memory; }

// One thread's turn in the library, with its scratch.
class Worker {
 public:
  explicit Worker(const Job& job)
      : job_(job),
        real_(rules::real_dtype(job.dtype)),
        bytes_(element_size(job.dtype)),
        m_(static_cast<int>(job.first.rows)),
        n_(static_cast<int>(job.first.columns)),
        k_(std::min(m_, n_)),
        integers_(8 * size_t(k_) + 3) {}

  // Returns false if the procedure cannot take the matrix.
  bool run(const Core& a, const Core& b, char* result) {
    const auto parts = job_.parts();
    const int64_t bytes = element_size(job_.result_dtype());
    char* const second = result + parts[0].elements() * bytes;
    char* const third = second + parts[1].elements() * bytes;
    switch (job_.procedure) {
      case Procedure::Solve: return solve(a, copied(b, result));
      case Procedure::SolveTriangular: return solve_triangular(a, copied(b, result));
      case Procedure::SolveFactored: return solve_factored(a, copied(b, result));
      case Procedure::Invert: return invert(copied(a, result));
      case Procedure::Cholesky: return cholesky(copied(a, result));
      case Procedure::Eliminate: return eliminate(in_scratch(a), result);
      case Procedure::Lu: return lu(copied(a, result), second);
      case Procedure::Qr: return qr(copied(a, result), second, static_cast<int>(parts[1].columns));
      case Procedure::Eigh:
        return eigh(job_.has(option::kVectors) ? copied(a, second) : in_scratch(a), result);
      case Procedure::Eig: return eig(in_scratch(a), result, second);
      default: return svd(in_scratch(a), result, second, third, static_cast<int>(parts[2].rows));
    }
  }

 private:
  bool is_complex() const { return real_ != job_.dtype; }
  int sides() const { return static_cast<int>(job_.second.columns); }
  const char* vectors_flag() const { return job_.has(option::kVectors) ? "V" : "N"; }

  // Fortran also takes the lengths of its strings, of which there are up to four.
  template <class... Arguments>
  void call(Routine routine, const Arguments&... arguments) const {
    void* const function =
        turn_.library()
            .routines[static_cast<int>(routine)][2 * is_complex() + (real_ == DType::Float64)];
    reinterpret_cast<void (*)(decltype(address_of(arguments))..., size_t, size_t, size_t, size_t)>(
        function)(address_of(arguments)..., 1, 1, 1, 1);
  }

  // `routine(work, length)` is first asked how much it needs.
  template <class Work>
  bool with_workspace(Work routine) {
    if (!work_length_) {
      double answer[2] = {};
      routine(answer, -1);
      // Float32 may have rounded it down.
      work_length_ = counted(Numbers(real_, answer)[0] * (1 + 0x1p-20) + 1);
      work_ = runtime::Buffer(work_length_ * bytes_);
    }
    routine(work_.data(), work_length_);
    return status_ == 0;
  }

  int counted(double length) const {
    SINTER_CHECK(length >= 0 && length <= INT32_MAX, LimitError,
                 "{}: a matrix of {} x {} needs more workspace than LAPACK can count",
                 row_of(job_.procedure).name, m_, n_);
    return static_cast<int>(length);
  }

  // The same length each time.
  char* reals(double length) {
    if (!reals_.data()) reals_ = runtime::Buffer(counted(length) * element_size(real_));
    return reals_.data();
  }

  char* copied(const Core& core, char* to) const {
    copy_core(core, bytes_, to, core.sides.rows);
    return to;
  }

  char* in_scratch(const Core& core) {
    if (!matrix_.data()) matrix_ = runtime::Buffer(core.sides.elements() * bytes_);
    return copied(core, matrix_.data());
  }

  // A matrix that is broadcast is prepared once.
  bool is_new(const Core& a) { return std::exchange(prepared_, a.first) != a.first; }

  // LAPACK would print a complaint, or not return.
  bool is_finite(char* a) const {
    const Numbers numbers(real_, a);
    for (int64_t i = 0; i < int64_t{m_} * n_ * (1 + is_complex()); ++i)
      if (!std::isfinite(numbers[i])) return false;
    return true;
  }

  template <class Get>
  void write_reals(int count, Get get, char* to) const {
    const Numbers numbers(real_, to);
    for (int i = 0; i < count; ++i)
      is_complex() ? numbers.set_complex(i, get(i)) : numbers.set(i, get(i));
  }

  bool factor(char* a) {
    call(Routine::getrf, m_, n_, a, m_, integers_.data(), &status_);
    return status_ == 0;
  }

  void substitute(const char* form, char* b) {
    call(Routine::getrs, form, m_, sides(), matrix_.data(), m_, integers_.data(), b, m_, &status_);
  }

  // A matrix that is row-major is its own transpose, column-major.
  bool solve(const Core& a, char* b) {
    const bool is_transposed = a.column_stride == 1;
    const Core stored = is_transposed ? Core{a.first, a.sides, 1, a.row_stride} : a;
    if (is_new(a)) is_sound_ = factor(in_scratch(stored));
    if (is_sound_) substitute(is_transposed ? "T" : "N", b);
    return is_sound_;
  }

  bool solve_triangular(const Core& a, char* b) {
    if (is_new(a)) in_scratch(a);
    double one[2] = {};
    Numbers(real_, one).set(0, 1);
    call(Routine::trsm, "L", job_.has(option::kUpper) ? "U" : "L", "N",
         job_.has(option::kUnitDiagonal) ? "U" : "N", m_, sides(), one, matrix_.data(), m_, b, m_);
    return true;
  }

  bool solve_factored(const Core& a, char* b) {
    if (is_new(a)) {
      const Numbers pivots(real_, in_scratch(a) + int64_t{m_} * m_ * bytes_);
      is_sound_ = true;
      for (int64_t i = 0; i < m_ && is_sound_; ++i) {
        const double row = pivots[i * (1 + is_complex())];
        is_sound_ = row >= 1 && row <= m_;
        integers_[i] = is_sound_ ? static_cast<int>(row) : 0;
      }
    }
    if (is_sound_) substitute(job_.has(option::kAdjoint) ? "C" : "N", b);
    return is_sound_;
  }

  bool invert(char* a) {
    return factor(a) && with_workspace([&](void* work, int length) {
             call(Routine::getri, n_, a, n_, integers_.data(), work, length, &status_);
           });
  }

  // OpenBLAS lets a NaN pass.
  bool cholesky(char* a) {
    call(Routine::potrf, "L", n_, a, n_, &status_);
    for (int64_t j = 0; j < n_; ++j) std::memset(a + j * n_ * bytes_, 0, j * bytes_);
    return status_ == 0 && !std::isnan(Numbers(real_, a + (int64_t{n_} * n_ - 1) * bytes_)[0]);
  }

  bool eliminate(char* a, char* factors) {
    factor(a);
    copy_core({a, {n_, 1}, n_ + 1, 0}, bytes_, factors, n_);
    const Numbers numbers(real_, factors);
    for (int i = 0; i < n_; ++i)
      for (int part = 0; integers_[i] != i + 1 && part <= is_complex(); ++part)
        numbers.set(part, -numbers[part]);
    return true;
  }

  bool lu(char* a, char* pivots) {
    const bool is_regular = factor(a);
    write_reals(k_, [&](int i) { return static_cast<double>(integers_[i]); }, pivots);
    return is_regular;
  }

  // Q begins as the reflections that are left below R's diagonal. It needs no more workspace than a
  // block for each column, which is asked for here at once.
  bool qr(char* a, char* q, int columns) {
    if (!work_length_) {
      constexpr double kBlock = 64;
      work_length_ = counted(kBlock * std::max(n_, columns));
      work_ = runtime::Buffer(work_length_ * bytes_);
    }
    char* const scales = reals(2.0 * k_);
    call(Routine::geqrf, m_, n_, a, m_, scales, work_.data(), work_length_, &status_);
    if (columns == 0) return true;
    std::memcpy(q, a, int64_t{m_} * k_ * bytes_);
    call(Routine::orgqr, m_, columns, k_, q, m_, scales, work_.data(), work_length_, &status_);
    return true;
  }

  bool eigh(char* a, char* values) {
    for (int64_t j = 0; j < n_; ++j) std::memset(a + j * n_ * bytes_, 0, j * bytes_);
    if (!is_finite(a)) return false;
    const double n = n_, squares = job_.has(option::kVectors) ? 2 * n * n : 0;
    const int real_length = is_complex() ? counted(1 + 5 * n + squares) : 0;
    counted(1 + 6 * n + squares);
    char *const found = reals(n + real_length), *const rest = found + n_ * element_size(real_);
    const int integer_length = static_cast<int>(integers_.size());
    const bool is_done = with_workspace([&](void* work, int length) {
      if (is_complex())
        call(Routine::syevd, vectors_flag(), "L", n_, a, n_, found, work, length, rest, real_length,
             integers_.data(), integer_length, &status_);
      else
        call(Routine::syevd, vectors_flag(), "L", n_, a, n_, found, work, length, integers_.data(),
             integer_length, &status_);
    });
    write_reals(n_, [&](int i) { return Numbers(real_, found)[i]; }, values);
    return is_done;
  }

  bool eig(char* a, char* values, char* vectors) {
    if (!is_finite(a)) return false;
    if (!is_complex()) return real_eig(a, values, vectors);
    return with_workspace([&](void* work, int length) {
      call(Routine::geev, "N", vectors_flag(), n_, a, n_, values, vectors, 1, vectors, n_, work,
           length, reals(2.0 * n_), &status_);
    });
  }

  // Two conjugate vectors come as the real and the imaginary part of the first.
  bool real_eig(char* a, char* values, char* vectors) {
    const int64_t n = n_, columns = job_.has(option::kVectors) ? n : 0;
    char *const re = reals(static_cast<double>(n * (2 + columns))), *const im = re + n * bytes_,
                *const packed = im + n * bytes_;
    if (!with_workspace([&](void* work, int length) {
          call(Routine::geev, "N", vectors_flag(), n_, a, n_, re, im, packed, 1, packed, n_, work,
               length, &status_);
        }))
      return false;
    const Numbers found(real_, re), parts(real_, packed);
    for (int64_t j = 0; j < n; ++j) {
      const double turn = found[n + j];
      Numbers(real_, values).set_complex(j, {found[j], turn});
      for (int64_t i = j * n; j < columns && i < (j + 1) * n; ++i)
        Numbers(real_, vectors)
            .set_complex(i, turn > 0   ? std::complex(parts[i], parts[i + n])
                            : turn < 0 ? std::complex(parts[i - n], -parts[i])
                                       : parts[i]);
    }
    return true;
  }

  bool svd(char* a, char* values, char* u, char* vh, int vh_rows) {
    if (!is_finite(a)) return false;
    const bool has_vectors = job_.has(option::kVectors);
    const char* const form = !has_vectors ? "N" : job_.has(option::kSquareVectors) ? "A" : "S";
    const double k = k_, longer = std::max(m_, n_);
    const double real_length = has_vectors ? k * std::max(5 * k + 7, 2 * (longer + k) + 1) : 7 * k;
    counted(has_vectors ? 5 * k * k + 8 * k + longer : longer);
    char* const found = reals(is_complex() ? k + real_length : k);
    char* const rest = found + k_ * element_size(real_);
    const bool is_done = with_workspace([&](void* work, int length) {
      const auto run = [&](const auto&... more) {
        call(Routine::gesdd, form, m_, n_, a, m_, found, u, m_, vh, std::max(vh_rows, 1), work,
             length, more..., integers_.data(), &status_);
      };
      is_complex() ? run(rest) : run();
    });
    write_reals(k_, [&](int i) { return Numbers(real_, found)[i]; }, values);
    return is_done;
  }

  const Job& job_;
  const DType real_;
  const int64_t bytes_;
  const int m_, n_, k_;
  runtime::PooledVector<int> integers_;
  runtime::Buffer matrix_, work_, reals_;
  int work_length_ = 0, status_ = 0;
  const char* prepared_ = nullptr;
  bool is_sound_ = false;
  const blas::Turn turn_;
};

}  // namespace

void call_lapack(Batch& batch) {
  blas::need_lapack(row_of(batch.job().procedure).name);
  runtime::share_out(batch.count(), std::min(batch.threads(), blas::max_turns()),
                     [&](int64_t first, int64_t end) {
                       Worker worker(batch.job());
                       for (int64_t item = first; item < end; ++item)
                         if (!worker.run(batch.first(item), batch.second(item), batch.result(item)))
                           return batch.failure.note(item);
                     });
}

}  // namespace sinter::procedure
