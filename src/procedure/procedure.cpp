#include "procedure/procedure.hpp"

#include <algorithm>
#include <bit>

#include "procedure/batch.hpp"
#include "profile/counters.hpp"
#include "support/format.hpp"
#include "support/tuning.hpp"

namespace sinter::procedure {
namespace {

// How far an item lies from the first, in the whole batch.
int64_t place_of(const Call& call, int64_t item) {
  int64_t place = 0, stride = 1;
  for (size_t d = call.dims.size(); d-- > 0; item /= call.dims[d].size) {
    place += item % call.dims[d].size * stride;
    stride *= call.whole_sizes[d];
  }
  return place;
}

}  // namespace

double time_of(const Job& job) {
  const auto bytes = static_cast<double>(element_size(job.dtype));
  const auto [m, n] = job.first;
  if (is_transform(job.procedure))
    return tuning::kTransformTime * bytes * static_cast<double>(m) *
           static_cast<double>(std::bit_width(static_cast<uint64_t>(m)));
  const int64_t columns = row_of(job.procedure).operands == 2 ? job.second.columns : 0;
  const double steps = static_cast<double>(m * n) * static_cast<double>(std::min(m, n) + columns);
  const bool iterates = job.procedure >= Procedure::Eigh;
  return (job.needs_lapack() ? tuning::kLapackCallTime : 0) +
         tuning::kEliminationTime * bytes * steps * (iterates ? tuning::kIterationFactor : 1);
}

// The order of a transform's batch means nothing, so it follows the operand through memory.
void seal(Call& call) {
  std::vector<product::Dim> dims = call.dims;
  if (is_transform(call.job.procedure))
    std::ranges::sort(dims, std::greater(),
                      [](const product::Dim& dim) { return std::abs(dim.left); });
  call.batch = {};
  for (const product::Dim& dim : dims) call.batch.add(dim);
  call.nanoseconds = static_cast<double>(call.batch.count()) * time_of(call.job);
}

bool run(const Call& call, const uint64_t* arguments, runtime::Faults& faults) {
  Batch batch(call, arguments);
  const bool needs_lapack = call.job.needs_lapack();
  if (needs_lapack) {
    count(Counter::LibraryCalls);
    call_lapack(batch);
  } else {
    is_transform(call.job.procedure) ? transform_signals(batch) : solve_in_lanes(batch);
  }
  if (const std::optional<int64_t> item = batch.failure.place()) {
    faults.bits = 1;
    faults.values[0] = static_cast<int64_t>(arguments[call.first_place]) + place_of(call, *item);
  }
  return needs_lapack;
}

std::string to_text(const Call& call, const std::function<std::string(int)>& name_of_argument) {
  const auto& [procedure, options, dtype, first, second] = call.job;
  const std::string cores = is_transform(procedure)
                                ? format("signals of {}", first.rows)
                                : format("matrices of {} x {}", first.rows, first.columns);
  return format("  {}  {} of {} {} in {}\n", call.job.needs_lapack() ? "LAPACK" : "lanes ",
                row_of(procedure).name, call.batch.count(), cores,
                name_of_argument(call.first.address.argument));
}

}  // namespace sinter::procedure
