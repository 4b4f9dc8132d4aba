// Finds the recurrences that can run as tight loops, and writes their actions (actions.hpp).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "interpreter/schedule.hpp"

namespace sinter::interpreter {

struct TightLoop {
  /// A command that still lacks its cells: those of the value that it imports or exports, or those
  /// of its Load or Store.
  struct Entry {
    Command command;
    kernel::Id value = kernel::kNone, access = kernel::kNone;
  };

  kernel::Type type;
  std::vector<Entry> actions;
};

/// Nothing unless the Loop assigns to Variables, and does only what Links do, in one type.
std::optional<TightLoop> find_tight_loop(const kernel::IndexedProgram& program,
                                         std::span<const Placement> places, kernel::Id loop);

}  // namespace sinter::interpreter
