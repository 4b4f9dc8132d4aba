// A problem as bytes, which later releases can read: it holds names, and no enumerator's number.
#pragma once

#include "problem/owned.hpp"
#include "support/bytes.hpp"

namespace sinter::problem {

Bytes serialize(const Problem& problem);

/// Throws ValueError unless `bytes` are what `serialize` gives for a problem that passes `verify`.
Owned deserialize(ByteSpan bytes);

/// The part of a serialized problem that is the same at all sizes: everything but the sizes,
/// strides and offsets. Throws ValueError if there is no such part, and verifies nothing else.
ByteSpan structure_of(ByteSpan bytes);

}  // namespace sinter::problem
