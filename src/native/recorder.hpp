// SINTER_RECORD. See also is_recording() and record() in kernel.hpp.
#pragma once

#include "support/bytes.hpp"

namespace sinter::native {

/// Appends a serialized program to the recording, unless it is there already or there is none.
void record(ByteSpan program);

}  // namespace sinter::native
