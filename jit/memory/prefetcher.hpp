// Asking for a kernel's inputs ahead of time, when the call says that they are not in the cache.
#pragma once

#include <vector>

#include "jit/memory/streams.hpp"

namespace sinter::jit {

class Prefetcher {
 public:
  /// At the kernel's start, works out how far ahead to fetch each input.
  Prefetcher(Emitter& emitter, const IndexedProgram& program, Operands& operands);

  /// At the start of a chunk in the main part of the VectorLoop `loop`.
  void prefetch(Id loop, const std::vector<Value>& values);

  /// The same in the narrow loop.
  void prefetch_narrowly(Id loop, const std::vector<Value>& values);

  /// At the end of a trip of any Loop. It fetches for one that goes down a strip of the program's
  /// rows inside a VectorLoop, which the hardware does not foresee.
  void prefetch_next_strip(Id loop, const std::vector<Value>& values);

 private:
  struct Fetch {
    Stream stream;
    Id loop;
  };

  Value choose_distance(const Fetch& fetch);
  Value distance_address(const Fetch& fetch) const;
  Value in_a_later_page(const Value& address, int piece) const;

  Emitter& emitter_;
  const IndexedProgram& program_;
  Operands& operands_;
  std::vector<Fetch> fetches_;
  Value distances_;  // on the stack, so that they take no registers
};

}  // namespace sinter::jit
