#include "loops/merge.hpp"

namespace sinter::loops {
namespace {

class Merger {
 public:
  explicit Merger(Nest& nest) : nest_(nest), flow_(nest.flow), terms_(nest.terms()) {
    sets_.push_back(&nest.parallel);
    for (const int id : terms_) {
      Term& term = flow_.edit(id);
      if (!term.index.parts.empty()) indices_.push_back(&term.index);
      if (term.scope) sets_.push_back(&term.scope);
      if (!term.over.empty()) binders_.push_back(&term);
    }
    for (Output& output : nest.outputs) indices_.push_back(&output.index);
  }

  void run() {
    Axes left = nest_.parallel;
    for (const Term* binder : binders_) left |= axes_in(binder->over);
    if (nest_.chunk_axis >= 0) left &= ~axis_bit(nest_.chunk_axis);
    const Axes all = left;
    for_each_axis(all, [&](int outer) {
      for_each_axis(left & ~axis_bit(outer), [&](int inner) {
        if (!has(left, outer) || !continues(outer, inner)) return;
        merge(outer, inner);
        left &= ~axis_bit(outer);
      });
    });
    if (left != all) flow_.update_axes(terms_);
  }

 private:
  bool continues(int outer, int inner) const {
    const auto in_index = [&](const Linear* index) {
      return index->factor_of(outer) == index->factor_of(inner) * flow_.extents[inner];
    };
    const auto in_set = [&](const Axes* set) { return has(*set, outer) == has(*set, inner); };
    const auto in_binder = [&](const Term* binder) {
      const int both[] = {outer, inner};
      return !(axes_in(binder->over) & (axis_bit(outer) | axis_bit(inner))) ||
             (!binder->is_chunk() && !std::ranges::search(binder->over, both).empty());
    };
    return keeps_order(outer, inner) && std::ranges::all_of(indices_, in_index) &&
           std::ranges::all_of(sets_, in_set) && std::ranges::all_of(binders_, in_binder);
  }

  bool keeps_order(int outer, int inner) const {
    const Axes colliding = nest_.colliding_axes();
    return !has(colliding, outer) || std::countr_zero(colliding >> outer >> 1) == inner - outer - 1;
  }

  void merge(int outer, int inner) {
    for (Term* binder : binders_) {
      if (binder->over[0] == outer) {
        binder->run *= flow_.extents[inner];
        binder->chunk *= flow_.extents[inner];
      }
      std::erase(binder->over, outer);
    }
    for (Linear* index : indices_) index->replace(outer, {});
    for (Axes* set : sets_) *set &= ~axis_bit(outer);
    flow_.extents[inner] *= std::exchange(flow_.extents[outer], 1);
  }

  Nest& nest_;
  Dataflow& flow_;
  const List<int> terms_;
  List<Linear*> indices_;
  List<Axes*> sets_;
  List<Term*> binders_;
};

}  // namespace

void merge_axes(Nest& nest) { Merger(nest).run(); }

}  // namespace sinter::loops
