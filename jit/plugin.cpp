// The plugin's one export.
#include <exception>
#include <string_view>

#include "jit/backend.hpp"
#include "kernel/call.hpp"
#include "kernel/serialize.hpp"
#include "support/check.hpp"

namespace sinter::jit {
namespace {

using kernel::Artifact;

bool compile(const void* bytes, size_t size, Isa isa, Artifact wanted, kernel::Deliver deliver,
             void* context) {
  kernel::NativeCode code;
  std::string text;
  bool compiled = false;
  try {
    SINTER_CHECK(isa >= Isa::X86V2 && isa <= Isa::Neon, ValueError,
                 "the JIT compiles only for x86-64-v2, x86-64-v3, x86-64-v4 and aarch64");
    const Program program = kernel::deserialize({static_cast<const uint8_t*>(bytes), size});
    switch (wanted) {
      case Artifact::Image: code = compile_to_image(program, {isa}); break;
      case Artifact::LlvmIr: text = compile_to_ir(program, {isa}); break;
      case Artifact::Assembly: text = compile_to_assembly(program, {isa}); break;
    }
    compiled = true;
  } catch (const std::exception& error) {
    text = error.what();
  }
  if (code.image.empty())
    deliver(context, text.data(), text.size(), 0);
  else
    deliver(context, code.image.data(), code.image.size(), code.entry);
  return compiled;
}

}  // namespace
}  // namespace sinter::jit

extern "C" {

[[gnu::visibility("default")]] extern const sinter::kernel::Compiler sinter_jit_compiler;
const sinter::kernel::Compiler sinter_jit_compiler = {
    sinter::kernel::kGeneratorVersion, sinter::jit::llvm_version(), sinter::jit::compile};

// The linker sends the plugin's registrations of static destructors here. LLVM's statics are thus
// never destroyed, and the process may exit while another thread is compiling.
int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
}
