// Defined in a file that BuildId.cmake writes.
#pragma once

namespace sinter::native {

/// Such as "0.2.0".
extern const char* const kRelease;
/// Eight hex digits that change with the code generator's sources.
extern const char* const kBuildId;

}  // namespace sinter::native
