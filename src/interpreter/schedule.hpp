// Decides which instructions share a command, how long each value lives, and which values need no
// register because they can stay in an operand's memory or in a Variable's register.
#pragma once

#include <optional>
#include <vector>

#include "interpreter/loops.hpp"
#include "kernel/analysis/loops.hpp"

namespace sinter::interpreter {

inline constexpr int kMaxChannels = 4;

struct Placement {
  /// The value that has the same bits, and so lends its cell; else the instruction itself.
  kernel::Id home;
  /// The instruction whose command does this one's work: the last of a chain, the first of a group
  /// of channel Loads, the last of such Stores; else the instruction itself.
  kernel::Id host;
  /// In a chain, the operand that is the link before this one.
  kernel::Id feeder = kernel::kNone;
  /// In a host of channels, those of the group in memory order.
  kernel::Id guests[kMaxChannels] = {kernel::kNone, kernel::kNone, kernel::kNone, kernel::kNone};
  int users = 0;
  kernel::Id last_use;
  /// The Load or Store whose memory holds the value, in blocks that are not ragged.
  kernel::Id memory = kernel::kNone;
  /// The Variable whose cell holds the value. That spares a Read or an Assign its copy.
  kernel::Id variable = kernel::kNone;
  /// What an access knows of its stride from lane to lane.
  kernel::Stride lane_stride = 0;
};

/// One placement for each instruction.
std::vector<Placement> schedule(const kernel::IndexedProgram& program);

/// The primitive that does the work of any Combine but Replace, NaNs and zeros aside.
kernel::Prim primitive_of(kernel::Combine combine);

/// The link that does an instruction to its operand `value`, if a chain has one.
std::optional<Link> link_of(const kernel::Instruction& instruction, kernel::Id value);

}  // namespace sinter::interpreter
