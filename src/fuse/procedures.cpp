#include "fuse/procedures.hpp"

#include "loops/dataflow.hpp"

namespace sinter::fuse {
namespace {

using problem::core_of;
using problem::Size;

// `put(size, place)` gives each number to the call.
template <class Put>
void describe(const Shaped& problem, int node, const problem::Sizes& sizes, procedure::Call& call,
              Put put) {
  const auto& [recipe, layout, first_step, step_count, role] = problem.nodes[node];
  const Shaped::Read &first = problem.read_of(node, 0),
                     &second = problem.read_of(node, step_count - 1);
  call = {{recipe.procedure, recipe.options, first.dtype, {}, {}},
          {},
          {},
          {problem.argument_of(node)},
          {}};
  const auto put_operand = [&, dims = recipe.dims](const Shaped::Read& read, problem::Sides& sides,
                                                   procedure::Operand& operand) {
    const auto lengths = core_of(read.layout->sizes, dims),
               steps = core_of(read.layout->strides, dims);
    operand.address.argument = problem.argument_of(read);
    put(read.offset * element_size(read.dtype), operand.address.addend);
    put(lengths[0], sides.rows);
    put(lengths[1], sides.columns);
    put(steps[0], operand.row_stride);
    put(steps[1], operand.column_stride);
  };
  put_operand(first, call.job.first, call.first);
  put_operand(second, call.job.second, call.second);
  const Shaped::Notes& notes = problem.notes[node];
  call.first_place = notes.cores_before;
  call.dims.reserve(sizes.size());
  call.whole_sizes.reserve(sizes.size());
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (loops::has(recipe.dims, static_cast<int>(d))) continue;
    product::Dim& dim = call.dims.emplace_back();
    put(sizes[d], dim.size);
    put((notes.whole ? notes.whole : layout)->sizes[d], call.whole_sizes.emplace_back());
    put(first.layout->stride_along(d), dim.left);
    put(second.layout->stride_along(d), dim.right);
    put(layout->stride_along(d), dim.out);
  }
  seal(call);
}

}  // namespace

void set_procedures_apart(Shaped& problem) {
  for (int node = 0; node < problem.size(); ++node)
    if (problem.nodes[node].recipe.kind == problem::Kind::Procedure && problem.notes[node].cell < 0)
      problem.notes[node].is_opaque = true;
}

void write_call(const Shaped& problem, int node, procedure::Call& call) {
  describe(problem, node, problem.nodes[node].layout->sizes, call,
           [](Size size, int64_t& place) { size.put_in(place); });
}

double procedure_time(const Shaped& problem, int node, const problem::Sizes& sizes) {
  procedure::Call call{};
  describe(problem, node, sizes, call, [](Size size, int64_t& place) { place = size.sample(); });
  return call.nanoseconds;
}

}  // namespace sinter::fuse
