// A JIT plugin that misbehaves as the variable FAKE_JIT says: "old", "fails" or "hangs".
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "kernel/call.hpp"
#include "kernel/native_code.hpp"

namespace {

using namespace sinter::kernel;

bool is(std::string_view behaviour) { return std::getenv("FAKE_JIT") == behaviour; }

bool compile(const void*, size_t, sinter::Isa, Artifact, Deliver deliver, void* context) {
  while (is("hangs")) pause();
  constexpr std::string_view kReason = "out of registers";
  deliver(context, kReason.data(), kReason.size(), 0);
  return false;
}

}  // namespace

extern "C" const Compiler sinter_jit_compiler{is("old") ? 0 : kGeneratorVersion, "0", compile};
