// Systems, inverses, determinants and Cholesky factors of small matrices, with one in each lane.
#include <algorithm>
#include <array>
#include <cstring>

#include "interpreter/lanes.hpp"
#include "procedure/batch.hpp"
#include "rules/promotion.hpp"
#include "runtime/sharing.hpp"
#include "support/integers.hpp"

namespace sinter::procedure {
namespace {

using interpreter::kMostLanes;

constexpr int64_t kSide = problem::kLongestSideInLanes;
constexpr size_t kMostNumbers = 2 * kSide * kSide, kVectorBytes = kMostLanes * sizeof(float);

// The way of a core of up to kSide x kSide between memory and a column-major buffer.
class Route {
 public:
  // In the buffer, its rows are `step` elements apart.
  Route(Sides sides, int64_t row_stride, int64_t column_stride, int64_t parts, int64_t step = 1)
      : count_(sides.elements() * parts) {
    const bool is_by_rows = sides.rows == 1 || (sides.columns > 1 && column_stride == 1);
    for (int64_t number = 0; number < count_; ++number) {
      const int64_t element = number / parts, part = number % parts;
      const int64_t i = is_by_rows ? element / sides.columns : element % sides.rows,
                    j = is_by_rows ? element % sides.columns : element / sides.rows;
      places_[number] = static_cast<int32_t>((i * step + j * sides.rows) * parts + part);
      offsets_[number] = (i * row_stride + j * column_stride) * parts + part;
      is_dense_ &= offsets_[number] == number;
    }
  }

  interpreter::Moves moves() const { return {count_, places_, is_dense_ ? nullptr : offsets_}; }

 private:
  int64_t count_;
  bool is_dense_ = true;
  int32_t places_[kMostNumbers];
  int64_t offsets_[kMostNumbers];
};

class Solver {
 public:
  explicit Solver(Batch& batch)
      : batch_(batch),
        job_(batch.job()),
        loops_(interpreter::lane_loops(job_.dtype)),
        solvers_(is_complex(job_.dtype) ? loops_.complex : loops_.real),
        side_(static_cast<int>(job_.first.rows)),
        parts_(is_complex(job_.dtype) ? 2 : 1),
        matrix_(route_of(batch.first(0), side_)) {}

  void run() const {
    runtime::share_out(ceil_div(batch_.count(), loops_.lanes), batch_.threads(),
                       [&](int64_t first, int64_t end) {
                         if (job_.procedure == Procedure::Solve) return solve(first, end);
                         transform(first, end);
                       });
  }

 private:
  struct Buffers {
    alignas(kVectorBytes) char matrix[kMostNumbers * kVectorBytes];
    alignas(kVectorBytes) char sides[kMostNumbers * kVectorBytes];
    alignas(kVectorBytes) char pivots[kSide * kVectorBytes];
    void* addresses[kMostLanes];
  };

  Route route_of(const Core& core, int64_t columns) const {
    return {{side_, columns}, core.row_stride, core.column_stride, parts_};
  }
  Route result_route(int64_t columns) const { return {{side_, columns}, 1, side_, parts_}; }

  // Leaves the factors of the matrices from `item` on in the buffers.
  void factor(int64_t item, Buffers& own) const {
    batch_.list_first(item, loops_.lanes, own.addresses);
    loops_.enter(own.addresses, 0, matrix_.moves(), own.matrix);
    const bool takes_any = job_.procedure == Procedure::Eliminate;
    const int failed = job_.procedure == Procedure::Cholesky
                           ? solvers_.cholesky(side_, own.matrix)
                           : solvers_.eliminate(side_, takes_any, own.matrix, own.pivots);
    if (failed >= 0 && !takes_any) batch_.failure.note(item + failed);
  }

  // The right-hand sides go through the buffer kSide at a time.
  void solve(int64_t first, int64_t end) const {
    const Core b = batch_.second(0);
    const int64_t columns = b.sides.columns, most = std::min(columns, kSide), rest = columns % most;
    const Route entering[] = {route_of(b, most), route_of(b, rest)},
                leaving[] = {result_route(most), result_route(rest)};
    Buffers own;
    void* results[kMostLanes];
    for (int64_t item = first * loops_.lanes; item < end * loops_.lanes; item += loops_.lanes) {
      factor(item, own);
      batch_.list_second(item, loops_.lanes, own.addresses);
      batch_.list_result(item, loops_.lanes, results);
      for (int64_t j = 0; j < columns; j += most) {
        const bool is_rest = j + most > columns;
        loops_.enter(own.addresses, j * b.column_stride * parts_, entering[is_rest].moves(),
                     own.sides);
        solvers_.substitute(side_, own.matrix, own.pivots, static_cast<int>(is_rest ? rest : most),
                            own.sides);
        loops_.leave(results, j * side_ * parts_, leaving[is_rest].moves(), own.sides);
      }
    }
  }

  // The procedures of one operand.
  void transform(int64_t first, int64_t end) const {
    const bool inverts = job_.procedure == Procedure::Invert;
    const Route leaving = job_.procedure == Procedure::Eliminate
                              ? Route({side_, 1}, 1, 0, parts_, side_ + 1)
                              : result_route(side_);
    Buffers own;
    for (int64_t item = first * loops_.lanes; item < end * loops_.lanes; item += loops_.lanes) {
      factor(item, own);
      if (inverts) {
        write_identity(own.sides);
        solvers_.substitute(side_, own.matrix, own.pivots, side_, own.sides);
      }
      batch_.list_result(item, loops_.lanes, own.addresses);
      loops_.leave(own.addresses, 0, leaving.moves(), inverts ? own.sides : own.matrix);
    }
  }

  void write_identity(char* buffer) const {
    const auto write = [&]<class T>(T* numbers) {
      const int64_t element = parts_ * loops_.lanes;
      std::fill_n(numbers, element * side_ * side_, 0);
      for (int64_t i = 0; i < side_; ++i)
        std::fill_n(numbers + i * (side_ + 1) * element, loops_.lanes, 1);
    };
    if (rules::real_dtype(job_.dtype) == DType::Float32)
      write(reinterpret_cast<float*>(buffer));
    else
      write(reinterpret_cast<double*>(buffer));
  }

  Batch& batch_;
  const Job& job_;
  const interpreter::LaneLoops& loops_;
  const interpreter::LaneLoops::Solvers& solvers_;
  const int side_;
  const int64_t parts_;  // of an element
  const Route matrix_;
};

}  // namespace

void solve_in_lanes(Batch& batch) { Solver(batch).run(); }

}  // namespace sinter::procedure
