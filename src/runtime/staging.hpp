// Copying staged operands to and from their tiles.
#pragma once

#include <array>

#include "runtime/launch.hpp"

namespace sinter::runtime {

/// Inputs and outputs of one sweep.
inline constexpr size_t kMaxStaged = 16;

/// Chooses the size of the sweep's tiles, and gives each staged operand its place in scratch.
void lay_out_tiles(Sweep& sweep);

/// One thread's tiles.
class Staging {
 public:
  Staging(const Sweep& sweep, char* scratch) : sweep_(sweep), scratch_(scratch) {}

  /// Before a call. Takes its arrays as they are for the memory, and points them at the tiles.
  void copy_in(uint64_t* bases, const int64_t* extents, int64_t* strides);
  void copy_out() const;

 private:
  struct Window {
    char* first;
    int64_t lanes, rows;
    bool operator==(const Window&) const = default;
  };

  const Sweep& sweep_;
  char* scratch_;
  std::array<Window, kMaxStaged> windows_{};  // what each tile shows now
};

}  // namespace sinter::runtime
