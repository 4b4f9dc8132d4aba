// Defined in a file that BuildId.cmake writes.
#pragma once

namespace sinter::native {

/// "0.1.0"
extern const char* const kRelease;
/// Eight hex digits that change with the code generator's sources.
extern const char* const kBuildId;

}  // namespace sinter::native
