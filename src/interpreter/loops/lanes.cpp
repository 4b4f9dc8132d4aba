#include "interpreter/loops/fourier.hpp"
#include "interpreter/loops/solvers.hpp"

namespace sinter::interpreter::SINTER_LEVEL {
namespace {

template <class S>
constexpr LaneLoops::Solvers kSolvers = {S::eliminate, S::substitute, S::cholesky};

template <class T>
constexpr LaneLoops kLaneLoops = {.lanes = InLanes<T>::kLanes,
                                  .enter = InLanes<T>::enter,
                                  .leave = InLanes<T>::leave,
                                  .enter_columns = InLanes<T>::enter_columns,
                                  .leave_columns = InLanes<T>::leave_columns,
                                  .transform = Fourier<T>::transform,
                                  .multiply = Fourier<T>::multiply,
                                  .untangle = Fourier<T>::untangle,
                                  .real = kSolvers<Solver<T, false>>,
                                  .complex = kSolvers<Solver<T, true>>};

}  // namespace

const LaneLoops& lanes(DType dtype) {
  return dtype == DType::Float32 || dtype == DType::Complex64 ? kLaneLoops<float>
                                                              : kLaneLoops<double>;
}

}  // namespace sinter::interpreter::SINTER_LEVEL
