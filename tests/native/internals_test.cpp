// Programs as bytes, the stored formats, and the bounds on what a process keeps.
#include <algorithm>
#include <functional>

#include "kernel/arithmetic.hpp"
#include "kernel/serialize.hpp"
#include "native/compiler.hpp"
#include "native/disk.hpp"
#include "native/registry.hpp"
#include "native/sandbox.hpp"
#include "support/random_program.hpp"
#include "support/spelling.hpp"

namespace sinter::test {
namespace {

using namespace native;
using namespace kernel;
using ::testing::ElementsAre;
using ::testing::SizeIs;
using Role = Operand::Role;

// For each row, the sum of tanh(x) * scalar + addend. The fixtures hold it with addends 1 and 2.
Program row_sums(double addend) {
  Builder b(2);
  const int x = b.add_operand({Role::Input, Type::F32, {kAnyStride, 1}});
  const int out = b.add_operand({Role::Output, Type::F32, {1, 0}});
  const Value zero = b.constant(Type::I64, 0);
  b.begin_loop(0, zero, b.extent(0));
  b.begin_vector_loop(1, zero, b.extent(1));
  const Value term = tanh(b.load(x)) * b.scalar(Type::F32, 0);
  const Value sum = b.accumulate(Combine::Sum, term + addend);
  b.end_loop();
  b.store(out, b.total(sum));
  b.end_loop();
  return b.finish();
}

// Runs row_sums on one row of 5 zeros.
float run(Kernel& kernel) {
  const float x[5] = {};
  float out = 0;
  const uint64_t bases[] = {reinterpret_cast<uint64_t>(x), reinterpret_cast<uint64_t>(&out)};
  const uint64_t scalars[] = {0};
  const int64_t extents[] = {1, 5}, strides[] = {5, 1, 1, 0};
  const Call call{bases, scalars, extents, strides, nullptr, nullptr, 0};
  const Entry entry = kernel.prepare(0);
  entry ? entry(&call) : kernel.interpret(call);
  return out;
}

Instruction& first(Program& program, Prim prim) {
  return *std::ranges::find(program.code, prim, &Instruction::prim);
}

Id id_of(Program& program, Prim prim) {
  return static_cast<Id>(&first(program, prim) - program.code.data());
}

TEST(Programs, SurviveSerializing) {
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const Program program = random_program(seed).program;
    EXPECT_EQ(deserialize(serialize(program)), program) << seed;
  }
  EXPECT_NE(serialize(row_sums(1)), serialize(row_sums(2)));
}

TEST(Programs, DoNotDependOnWhichOperandWasBuiltFirst) {
  const auto build = [](bool left_first) {
    Builder b(1);
    const int out = b.add_operand({Role::Output, Type::F32, {1}});
    const Value zero = b.constant(Type::I64, 0);
    b.begin_loop(0, zero, b.extent(0));
    const Value x = b.load(out);
    const Value early = left_first ? x * 2 : x + 3;
    b.store(out, left_first ? early - (x + 3) : x * 2 - early);
    b.end_loop();
    return b.finish();
  };
  EXPECT_EQ(build(true), build(false));
}

TEST(Programs, HaveOneSpellingAndRefuseAllElse) {
  test::expect_one_spelling(serialize(row_sums(1)), kernel::deserialize, kernel::serialize,
                            ::testing::StartsWith("kernel program"));
}

TEST(Programs, ThatBreakARuleAreRefusedByName) {
  using enum Prim;
  const std::pair<std::function<void(Program&)>, const char*> cases[] = {
      {[](Program& p) { p.operands[0].strides.pop_back(); }, "@0 has 1 strides for 2 axes"},
      {[](Program& p) { p.operands[0].strides[1] = 9; }, "@0 has the fixed stride 9"},
      {[](Program& p) { p.operands[1].role = Role::Input; }, "store) does not fit its operand's"},
      {[](Program& p) { p.operands[0].strides[1] = 0; }, "load) is marked as varying"},
      {[](Program& p) { p.scalar_count = 0; }, "scalar) names a scalar that does not exist"},
      {[](Program& p) { p.code.pop_back(); }, "the outermost loop is missing or open"},
      {[](Program& p) { p.code.emplace_back(); }, "comes after the outermost loop"},
      {[](Program& p) { first(p, Constant).immediate = 1; }, "must run over axis 0 from 0"},
      {[](Program& p) { first(p, Loop).prim = VectorLoop; }, "cannot stand outside the outermost"},
      {[](Program& p) { first(p, VectorLoop).slot = 2; }, "an axis or an operand that does not"},
      {[](Program& p) { first(p, Load).type = Type::F64; }, "(f64 load) has the wrong type"},
      {[](Program& p) { first(p, Mul).varying = false; }, "mul) varies but is not marked"},
      {[](Program& p) { first(p, Mul).b = 0; }, "mul) has an operand of the wrong type"},
      {[](Program& p) { first(p, Mul).b = id_of(p, Add); }, "does not come before it"},
      {[](Program& p) { first(p, Mul).c = 0; }, "has a field that its primitive does not take"},
      {[](Program& p) { first(p, Mul).prim = Shl; }, "shl) does not exist for this type"},
      {[](Program& p) { first(p, Call).immediate = 200; }, "immediate that is out of range"},
      {[](Program& p) { first(p, End).a = id_of(p, Loop); }, "does not close the innermost"},
      {[](Program& p) { first(p, Total).a = id_of(p, Add); }, "does not name an accumulate"},
      {[](Program& p) { first(p, Store).b = id_of(p, Add); }, "a value whose loop has ended"},
      {[](Program& p) { first(p, Store).b = id_of(p, End); }, "an instruction that has no value"}};
  for (const auto& [spoil, message] : cases) {
    Program program = row_sums(1);
    spoil(program);
    EXPECT_ERROR(verify(program), ValueError, message);
  }
}

TEST(Formats, NoticeEveryCutAndEveryFlippedByte) {
  const Bytes program = serialize(row_sums(1)), image(40, 7);
  const CodeView code{Isa::X86V3, 8, image};
  const std::pair<Bytes, void (*)(ByteSpan)> cases[] = {
      {encode(CacheEntry{"build", program, code}), [](ByteSpan b) { parse_cache_entry(b); }},
      {encode(Bundle{1, "0.1.0", {{program, {code}}}, {image}}),
       [](ByteSpan b) { parse_bundle(b); }},
      {encode(ChoiceNote{5, 300}), [](ByteSpan b) { parse_choice_note(b); }},
      {encode_heat_note(1000), [](ByteSpan b) { parse_heat_note(b); }}};
  for (const auto& [whole, parse] : cases) {
    EXPECT_NO_THROW(parse(whole));
    for (size_t i = 0; i < whole.size(); ++i) {
      Bytes flipped = whole;
      flipped[i] ^= 0x80;
      EXPECT_THROW(parse(flipped), ValueError);
      EXPECT_THROW(parse(ByteSpan(whole).first(i)), ValueError);
    }
  }
}

TEST(Formats, ACutRecordLosesNothingElse) {
  const Bytes record = frame(kRecordFormat, Bytes(100, 7));
  for (size_t cut = 1; cut < record.size(); ++cut) {
    ByteWriter file{record};
    file.raw(ByteSpan(record).first(cut));
    EXPECT_THAT(parse_recording(file.bytes).problems, SizeIs(1));
    file.raw(record);
    EXPECT_THAT(parse_recording(file.bytes).problems, SizeIs(2));
    EXPECT_EQ(parse_recording(file.bytes).damaged_records, 1u);
  }
}

TEST(Formats, FromALaterReleaseSaySo) {
  EXPECT_ERROR(parse_bundle(frame({kBundleFormat.signature, 99, ""}, {})), ValueError,
               "it has bundle format 99, and the latest that this release of sinter reads is 2");
  EXPECT_ERROR(parse_recording(frame({kRecordFormat.signature, 99, ""}, {})), ValueError,
               "it has recording format 99");
}

// These two files are never made again: every release must open them.
TEST(Fixtures, TheVersion1RecordingOpens) {
  const Bytes bytes = os::File(FIXTURES "/v1.kernels", O_RDONLY).read();
  std::vector<float> results;
  set_backend(Backend::Interpreter);
  for (const ByteSpan program : parse_recording(bytes).programs)
    results.push_back(run(*Kernel::of(deserialize(program))));
  set_backend(Backend::Auto);
  EXPECT_THAT(results, ElementsAre(5, 10));
}

TEST(Fixtures, TheVersion1BundleRunsOrFallsBack) {
  const Bytes bytes = os::File(FIXTURES "/v1.bundle", O_RDONLY).read();
  const Bundle bundle = parse_bundle(bytes);
  const bool valid = bundle.generator_version == kGeneratorVersion;
  set_backend(Backend::Precompiled);
  reset_stats();
  load_bundle(FIXTURES "/v1.bundle");
  std::vector<float> results;
  for (const BundledKernel& kernel : bundle.kernels)
    results.push_back(run(*Kernel::of(deserialize(kernel.program))));
  EXPECT_THAT(results, ::testing::UnorderedElementsAre(5, 10));
  EXPECT_EQ(stats().bundle_hits, valid && active_isa() != Isa::Portable ? 2u : 0u);
  set_backend(Backend::Auto);
}

int mapping_count() {
  return static_cast<int>(std::ranges::count(os::File("/proc/self/maps", O_RDONLY).read(), '\n'));
}

size_t anonymous_code_bytes() {
  const Bytes bytes = os::File("/proc/self/maps", O_RDONLY).read();
  size_t total = 0;
  for (std::string_view rest = as_text(bytes); !rest.empty();) {
    const std::string line(rest.substr(0, rest.find('\n') + 1));
    rest.remove_prefix(line.size());
    size_t begin = 0, end = 0;
    if (line.find(" r-xp 00000000 00:00 0 ") != line.npos &&
        std::sscanf(line.c_str(), "%zx-%zx", &begin, &end) == 2)
      total += end - begin;
  }
  return total;
}

using Registry = JitSandbox;

// To spare thousands of compiles, a bundle gives one program's code to all the others, which are
// prepared but not run.
TEST_F(Registry, ThousandsOfKernelsLeaveMemoryAndMappingsBounded) {
  constexpr int kCount = 4 * kMaxKernels, kFirst = 100;
  const NativeCode code = compile(serialize(row_sums(kFirst)), active_isa());
  std::vector<Bytes> programs;
  Bundle bundle{kGeneratorVersion, "", {}};
  for (int i = 0; i < kCount; ++i)
    bundle.kernels.push_back(
        {programs.emplace_back(serialize(row_sums(kFirst + i))), {view_of(code)}});
  const Bytes bytes = encode(bundle);
  load_bundle(bytes.data(), bytes.size());

  const std::shared_ptr<Kernel> held = Kernel::of(row_sums(kFirst));
  const auto prepare = [&](int from, int to) {
    for (int i = from; i < to; ++i) ASSERT_TRUE(Kernel::of(deserialize(programs[i]))->prepare(0));
  };
  prepare(0, kCount / 2);
  const size_t code_bytes = anonymous_code_bytes();
  const int mappings = mapping_count();
  prepare(kCount / 2, kCount);
  EXPECT_GE(code_bytes, kMaxKernels * code.image.size());
  EXPECT_EQ(anonymous_code_bytes(), code_bytes);
  EXPECT_LE(mapping_count(), mappings + static_cast<int>(kMaxKernels));
  EXPECT_THAT(known_kernels(), SizeIs(kMaxKernels));
  EXPECT_EQ(Kernel::of(row_sums(kFirst)), held);
  EXPECT_EQ(run(*held), 5 * kFirst);
}

using Pruning = Sandbox;

TEST_F(Pruning, RemovesTheLeastRecentlyUsedAndWhatKilledWritersLeft) {
  set_cache_dir(root);
  const DiskCache disk = DiskCache::create().value();
  set_cache_dir("off");
  const Bytes image(16), programs[] = {{1}, {2}, {3}};
  const auto age = [&](const fs::path& path) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
  };
  for (const Bytes& program : programs) {
    disk.store(program, {Isa::Neon, 0, image});
    for (const fs::path& path : files_in(".")) age(path);
  }
  Bytes buffer;
  ASSERT_TRUE(disk.load(programs[0], Isa::Neon, buffer));
  EXPECT_THAT(disk.prune(2 * 4096), SizeIs(1));
  EXPECT_FALSE(disk.load(programs[1], Isa::Neon, buffer));

  const fs::path partial = files_in(".").at(0).replace_filename(".sinter-1-0.partial");
  write(partial, image);
  EXPECT_THAT(disk.prune(1 << 20), SizeIs(0));
  age(partial);
  EXPECT_THAT(disk.prune(1 << 20), SizeIs(1));
  EXPECT_FALSE(fs::exists(partial));
}

TEST(Sizes, AreBytesOrHaveAUnit) {
  EXPECT_EQ(parse_size("100"), 100u);
  EXPECT_EQ(parse_size("3M"), 3u << 20);
  for (const char* text : {"", "M", "-1", "1.5G", "1MB", "99999999999999G"})
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

}  // namespace
}  // namespace sinter::test
