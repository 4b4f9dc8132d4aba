// The choices that give one problem other kernels, though never other bits.
#pragma once

namespace sinter::plan {

/// A recording needs each form of a reduction, whichever suits the recorded sizes. NotRows is what
/// large sizes give, unless they have only a few long rows.
enum class Splitting { BySize, Always, NotRows, Never };

/// The same for a sum along a row, which needs no loops over runs and chunks if the row is short.
enum class Rows { BySize, Short, Long };

struct Form {
  Splitting splitting = Splitting::BySize;
  Rows rows = Rows::BySize;
  /// Without the rules that suit only some sizes. Every recording holds these kernels, and so do
  /// the bundles that users have stored: no change to the planner may alter them.
  bool basic = false;
  /// Unrolls every dimension as short as a pixel's channels, wherever it lies in memory.
  bool unrolls_planes = false;
};

}  // namespace sinter::plan
