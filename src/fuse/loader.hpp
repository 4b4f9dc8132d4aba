// How a draft gets at the elements that its nodes read.
#pragma once

#include "fuse/draft.hpp"

namespace sinter::fuse {

class Loader {
 public:
  Loader(const Shaped& problem, Draft& draft)
      : problem_(problem), draft_(draft), flow_(draft.flow()) {}

  /// The term for `view` at `point`. A pending node's is a load at first, and a new use.
  int read(const Shaped::Read& view, Point point, Context context);
  bool reads_positions(const Shaped::Read& view) const;

  int position(const loops::Linear& index, int argument = 0);
  int converted(int term, DType dtype);

  /// Puts `value` in the place of the copy's loads.
  void replace(const Copy& copy, int value);

 private:
  const Shaped& problem_;
  Draft& draft_;
  loops::Dataflow& flow_;
};

}  // namespace sinter::fuse
