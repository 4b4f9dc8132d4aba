// Compiling programs with the plugin, and holding the code to the reference.
#pragma once

#include <gtest/gtest.h>

#include "kernel/serialize.hpp"
#include "native/compiler.hpp"
#include "native/executable.hpp"
#include "runtime/launch.hpp"
#include "support/trial.hpp"

namespace sinter::test {

inline constexpr Isa kIsas[] = {Isa::X86V2, Isa::X86V3, Isa::X86V4, Isa::Neon};

inline std::string assembly_of(const kernel::Program& program, Isa isa) {
  return native::compile_to_text(kernel::serialize(program), isa, kernel::Artifact::Assembly);
}

inline int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) ++count;
  return count;
}

/// Code that this machine cannot run is only compiled. The test is then reported as skipped, but
/// goes on, so that it still fails if a later program does not compile.
class Native {
 public:
  Native(const kernel::Program& program, Isa isa) {
    const kernel::NativeCode code = native::compile(kernel::serialize(program), isa);
    if (runs_on(isa, hardware_isa()))
      executable_.emplace(native::view_of(code));
    else if (!testing::Test::IsSkipped())
      skip(isa);
  }

  bool runs() const { return executable_.has_value(); }
  uint64_t operator()(const kernel::Call& call) const {
    return runtime::enter(executable_->entry(), &call);
  }

  testing::AssertionResult agrees(const Trial& trial) const {
    const std::string difference = runs() ? trial.disagreement(std::cref(*this)) : "";
    if (difference.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << difference << '\n' << trial.text();
  }

 private:
  static void skip(Isa isa) {
    GTEST_SKIP() << "this machine lacks " << isa_name(isa)
                 << ", so the code is compiled but not run";
  }

  std::optional<native::Executable> executable_;
};

class EveryIsa : public testing::TestWithParam<Isa> {};

}  // namespace sinter::test
