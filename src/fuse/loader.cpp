#include "fuse/loader.hpp"

namespace sinter::fuse {
namespace {

using Is = loops::Term::Is;

// Whether `view` shows each element of `base`, though perhaps more than once.
bool covers(const Shaped::Read& view, const Shaped::Node& base) {
  if (view.dtype != base.recipe.dtype) return false;
  const Shape& shape = *view.layout;
  Size covered = 1;
  for (const int64_t d : shape.innermost_first)
    if (abs(shape.strides[d]) == covered) covered *= shape.sizes[d];
  return covered == base.layout->numel;
}

}  // namespace

int Loader::read(const Shaped::Read& view, Point point, Context context) {
  loops::Linear index = loops::offset_of(point, *view.layout, view.offset);
  if (reads_positions(view)) return position(index, view.argument);
  if (context.guard >= 0 && is_always_inside(flow_, point, *view.layout)) context.guard = -1;
  const int load = flow_.add({.is = Is::Load,
                              .dtype = view.dtype,
                              .operands = {context.guard, -1, -1, -1},
                              .argument = problem_.argument_of(view),
                              .index = index});
  if (view.node < 0) return load;
  context.whole = context.whole && covers(view, problem_.nodes[view.node]);
  if (context.overruns)
    draft_.add_use({view.node,
                    load,
                    &draft_.flat_view(view.offset + view.layout->highest + 1),
                    0,
                    {std::move(index)},
                    std::move(context)});
  else
    draft_.add_use(
        {view.node, load, view.layout, view.offset, std::move(point), std::move(context)});
  return load;
}

bool Loader::reads_positions(const Shaped::Read& view) const {
  return view.node >= 0 && problem_.nodes[view.node].recipe.kind == problem::Kind::Positions;
}

int Loader::position(const loops::Linear& index, int argument) {
  return flow_.add(
      {.is = Is::Position, .dtype = DType::Int64, .argument = argument, .index = index});
}

int Loader::converted(int term, DType dtype) {
  if (flow_[term].dtype == dtype) return term;
  return flow_.add({.is = Is::Convert, .dtype = dtype, .operands = {term, -1, -1, -1}});
}

void Loader::replace(const Copy& copy, int value) {
  for (const auto [load, part] : copy.loads)
    flow_.edit(load) = {.is = part < 0 ? Is::Convert : Is::Part,
                        .dtype = flow_[load].dtype,
                        .operands = {value, -1, -1, -1},
                        .bound = std::max(part, 0)};
}

}  // namespace sinter::fuse
