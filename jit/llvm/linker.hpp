// Linking with ORC.
#pragma once

#include <string_view>

#include "kernel/native_code.hpp"

namespace sinter::jit {

/// Links an ELF object into an image. Throws InternalError if it needs anything outside itself.
kernel::NativeCode link(std::string_view object, Isa isa);

}  // namespace sinter::jit
