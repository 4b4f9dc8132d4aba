#include <dlfcn.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <sinter/error.hpp>
#include <sstream>
#include <thread>

#include "jit/native.hpp"
#include "kernel/sketch.hpp"

namespace sinter::test {
namespace {

using namespace kernel;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Program scaled_by(double factor) {
  return elementwise([&](Sketch& s) { s.output(s.input(Type::F32) * factor); });
}

std::vector<uint8_t> image_of(const Program& program) {
  return native::compile(serialize(program), Isa::X86V3).image;
}

// The lines of `assembly` that hold `word`.
std::string lines_with(const std::string& assembly, const std::string& word) {
  std::string found;
  std::istringstream lines(assembly);
  for (std::string line; std::getline(lines, line);)
    if (line.find(word) != line.npos) found += line + '\n';
  return found;
}

TEST(Plugin, RefusesADamagedProgram) {
  std::vector<uint8_t> bytes = serialize(scaled_by(3));
  bytes.pop_back();
  EXPECT_THAT([&] { native::compile(bytes, Isa::X86V3); },
              ThrowsMessage<Error>(HasSubstr("kernel program")));
}

TEST(Plugin, GivesLlvmIrAsText) {
  EXPECT_THAT(native::compile_to_text(serialize(scaled_by(3)), Isa::X86V4, Artifact::LlvmIr),
              HasSubstr("fmul <16 x float>"));
}

TEST(Plugin, ExportsNothingOfLlvm) {
  const std::string description = native::describe_compiler();
  const std::string path = description.substr(description.find('/'));
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  ASSERT_NE(plugin, nullptr);
  EXPECT_NE(dlsym(plugin, kCompilerSymbol), nullptr);
  EXPECT_EQ(dlsym(plugin, "LLVMInitializeX86Target"), nullptr);
  EXPECT_EQ(dlsym(plugin, "_ZN4llvm11LLVMContextC1Ev"), nullptr);
  dlclose(plugin);
}

TEST(Plugin, ThreadsThatCompileAtOnceGetTheSameImage) {
  const Program program = scaled_by(3);
  const std::vector<uint8_t> expected = image_of(program);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([&] {
      for (int round = 0; round < 3; ++round) EXPECT_EQ(image_of(program), expected);
    });
}

TEST(Plugin, KeepsNoMemoryOfPastCompiles) {
  const auto compile_from = [](int first) {
    for (int factor = first; factor < first + 20; ++factor) image_of(scaled_by(factor));
    return static_cast<int64_t>(mallinfo2().uordblks);
  };
  const int64_t warm = compile_from(10);
  EXPECT_LT(compile_from(30) - warm, 20 << 10);
}

TEST_P(EveryIsa, ArithmeticUsesWholeRegistersAndIsNotContracted) {
  const Program triad = elementwise([](Sketch& s) {
    const Value product = s.input(Type::F32) * s.input(Type::F32);
    s.output(product + s.input(Type::F32));
  });
  const std::string assembly = assembly_of(triad, GetParam());
  const bool neon = GetParam() == Isa::Neon;
  const std::string products = lines_with(assembly, neon ? "fmul\t" : "mulps\t");
  const char* const kRegisters[] = {"", "xmm", "ymm", "zmm", ".4s"};
  EXPECT_GE(occurrences(products, "\n"), 5) << assembly;
  EXPECT_EQ(lines_with(products, kRegisters[static_cast<int>(GetParam())]), products);
  for (const char* unwanted : {"mulss", "fmadd", "fmla", "\tcall", "\tbl"})
    EXPECT_THAT(assembly, Not(HasSubstr(unwanted)));
}

TEST_P(EveryIsa, InterleavedChannelsAreShuffled) {
  const Program norm = elementwise([](Sketch& s) {
    const int points = s.operand(Sketch::Role::Input, Type::F32, 3);
    s.output(s.builder.load(points, 0) + s.builder.load(points, 1) + s.builder.load(points, 2));
  });
  const std::string assembly = assembly_of(norm, GetParam());
  const char* const kShuffles[] = {"", "shufps", "vperm", "vpermt2", "ld3"};
  EXPECT_THAT(assembly, HasSubstr(kShuffles[static_cast<int>(GetParam())]));
  EXPECT_THAT(assembly, Not(HasSubstr("gather")));
}

TEST_P(EveryIsa, AnOddNumberOfChannelsIsPartedByBlends) {
  for (const Type type : {Type::F32, Type::F64})
    for (const Stride count : {5, 7}) {
      const Program program = elementwise([&](Sketch& s) {
        const int points = s.operand(Sketch::Role::Input, type, count);
        Value total = s.builder.load(points, 0);
        for (int k = 1; k < count; ++k) total = total * 2 + s.builder.load(points, k);
        s.output(total);
      });
      EXPECT_TRUE(Native(program, GetParam()).agrees(Trial(launch_of(program, 150))));
      EXPECT_THAT(assembly_of(program, GetParam()), Not(HasSubstr("vpermt2")));
    }
}

TEST_P(EveryIsa, StoresThatBypassTheCacheAreFenced) {
  const std::string assembly = assembly_of(scaled_by(3), GetParam());
  const bool neon = GetParam() == Isa::Neon;
  EXPECT_THAT(assembly, HasSubstr(neon ? "prfm" : "prefetch"));
  EXPECT_EQ(occurrences(assembly, "movnt") > 0, !neon);
  EXPECT_EQ(occurrences(assembly, "sfence") > 0, !neon);
}

}  // namespace
}  // namespace sinter::test
