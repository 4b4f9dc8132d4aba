// Recordings, bundles and the `sinter` command, seen from fresh processes.
#include "native/formats.hpp"
#include "native/sandbox.hpp"

namespace sinter::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::SizeIs;

constexpr const char* kRecord = "SINTER_RECORD=app.kernels";

class Recordings : public Sandbox {
 protected:
  size_t recorded() const {
    const Bytes bytes = read("app.kernels");
    return native::parse_recording(bytes).problems.size();
  }
};

TEST_F(Recordings, NeedNoCompilerAndDoNotGrowWhenRepeated) {
  EXPECT_EQ(probe("small 1", kRecord)["llvm"], 0);
  const size_t for_one = recorded();
  EXPECT_GE(for_one, 1u);
  probe("interpreter small 1 small 2 small 2", kRecord);
  EXPECT_EQ(recorded(), 2 * for_one);
}

TEST_F(Recordings, DoNotGrowWithEachNewSize) {
  probe("run 1 100 1 run 1 101 1 run 1 333 1 run 1 5000 1", kRecord);
  EXPECT_EQ(recorded(), 1u);
}

TEST_F(Recordings, TakeAppendsFromSeveralProcesses) {
  probe("small 0", kRecord);
  const size_t for_one = recorded();
  shell(format("for i in 1 2 3 4 5 6 7 8; do {} & done; wait",
               probe_line("small 1$i small 2$i", kRecord)));
  EXPECT_EQ(recorded(), 17 * for_one);
}

TEST_F(Recordings, LoseOnlyTheRecordOfAKilledWriter) {
  probe("small 1", kRecord);
  const size_t for_one = recorded();
  ASSERT_NE(probe("die-writing small 2", kRecord).status, 0);
  EXPECT_EQ(recorded(), for_one);
  probe("small 2 small 3", kRecord);
  EXPECT_EQ(recorded(), 3 * for_one);
}

TEST_F(Recordings, ThatCannotBeWrittenWarnOnce) {
  write("notes.txt", as_bytes("my notes"));
  const std::pair<std::string, std::string> cases[] = {
      {"notes.txt", "it is not a sinter recording"},
      {"missing/app.kernels", "No such file or directory"},
      {"app.kernels", "No space left on device"}};
  for (const auto& [path, reason] : cases) {
    const Outcome run = probe("full-disk small 1 small 2", "SINTER_RECORD=" + path);
    EXPECT_THAT(run, Ends(0, reason));
    EXPECT_EQ(run.count("warning: SINTER_RECORD"), 1);
  }
  EXPECT_EQ(as_text(read("notes.txt")), "my notes");
}

class Bundles : public Sandbox {
 protected:
  void SetUp() override {
    if (!jit_available() || !*COMMAND) GTEST_SKIP() << "needs the JIT and the command";
    ASSERT_EQ(probe("small 1", kRecord).status, 0);
  }

  void make(const std::string& options = "") {
    ASSERT_THAT(sinter("bundle app.kernels -o app.bundle " + options), Ends(0, "wrote app.bundle"));
  }

  std::string first_kernel() const { return sinter("list app.kernels").output.substr(0, 12); }
};

TEST_F(Bundles, GiveNativeCodeFromTheFirstCallWithNoCompiler) {
  make();
  for (const Outcome& run :
       {probe("small 1", "SINTER_BUNDLE=app.bundle"), probe("bundle app.bundle jit small 1"),
        probe("bundle-in-memory app.bundle precompiled small 1"),
        probe("small 1 reset bundle app.bundle small 1")}) {
    EXPECT_EQ(run["native"], 1);
    EXPECT_EQ(run["bundled"], 1);
    EXPECT_EQ(run["llvm"], 0);
  }
}

TEST_F(Bundles, ServeOtherSizesAndScalars) {
  make();
  const Outcome run = probe("run 1 1 1 run 1 2 1 run 1 3 1 run 1 7 1 run 1 64 1 run 1 5000001 1",
                            "SINTER_BUNDLE=app.bundle");
  EXPECT_EQ(run["interpreted"], 0);
}

TEST_F(Bundles, ServeReductionsAtOtherSizes) {
  probe("matrix 64 100", kRecord);
  make();
  for (const char* sizes : {"2 17", "10 10", "3 5000", "8 70000", "1000 1000", "20000 20"})
    EXPECT_EQ(probe(format("bundle app.bundle matrix {}", sizes))["interpreted"], 0) << sizes;
}

TEST_F(Bundles, ServeFormulasOfManyKinds) {
  probe("survey", kRecord);
  make("--recorded-sizes");
  EXPECT_EQ(probe("bundle app.bundle precompiled survey")["interpreted"], 0);
}

TEST_F(Bundles, AreCompletedByAnotherRecording) {
  make();
  probe("small 2", "SINTER_BUNDLE=app.bundle SINTER_RECORD=more.kernels");
  ASSERT_EQ(sinter("bundle app.bundle more.kernels -o app.bundle").status, 0);
  EXPECT_EQ(probe("bundle app.bundle small 1 small 2")["bundled"], 2);
}

TEST_F(Bundles, RunTheBestVariantThatTheCpuHas) {
  if (!runs_on(Isa::X86V3, hardware_isa())) GTEST_SKIP() << "needs two instruction sets";
  make("--cpu x86-64-v3 --cpu aarch64 --cpu x86-64-v2");
  const std::string settings = "SINTER_BUNDLE=app.bundle SINTER_LOG=1";
  EXPECT_THAT(probe("small 1", settings), Ends(0, "bundle hit for x86-64-v3"));
  EXPECT_THAT(probe("small 1", settings + " SINTER_CPU=x86-64-v2"),
              Ends(0, "bundle hit for x86-64-v2"));
  make("--cpu x86-64-v3");
  EXPECT_EQ(probe("small 1", settings + " SINTER_CPU=x86-64-v2")["native"], 0);
}

TEST_F(Bundles, ForAnotherCpuWarnAndFallBack) {
  make(hardware_isa() == Isa::Neon ? "--cpu x86-64-v2" : "--cpu aarch64");
  const Outcome run = probe("small 1", "SINTER_BUNDLE=app.bundle");
  EXPECT_EQ(run["interpreted"], 1);
  EXPECT_THAT(run, Ends(0, "the bundle app.bundle has no code for this CPU"));
}

TEST_F(Bundles, NameTheKernelsThatTheyLack) {
  make();
  const Outcome run = probe("bundle app.bundle small 1 small 2 small 2 jit small 2 misses");
  EXPECT_EQ(run["compiled"], 1);
  EXPECT_EQ(run.count("missed "), 1);
  EXPECT_THAT(run, Ends(0, "mul, sub on Float32 [100], giving Float32 [100]: no bundle holds"));
  EXPECT_THAT(run, Ends(0, "vector_loop"));
  EXPECT_THAT(sinter("show " + run.output.substr(7, 12)), Ends(0, "vector_loop"));
}

TEST_F(Bundles, FromAnotherGeneratorWarnOnceAndCanBeRebuilt) {
  make("--cpu host --cpu aarch64");
  const Bytes current = read("app.bundle");
  native::Bundle old = native::parse_bundle(current);
  old.generator_version = 0;
  write("old.bundle", encode(old));

  const Outcome run = probe("bundle old.bundle small 1 small 2", "SINTER_BUNDLE=old.bundle");
  EXPECT_EQ(run["native"], 0);
  EXPECT_EQ(run.count("rebuild it with `sinter bundle"), 1);
  ASSERT_EQ(sinter("bundle old.bundle -o old.bundle").status, 0);
  EXPECT_EQ(read("old.bundle"), current);
}

TEST_F(Bundles, FromAnotherReleaseRunAndWarnOnceIfTheyLackKernels) {
  make();
  const Bytes current = read("app.bundle");
  native::Bundle old = native::parse_bundle(current);
  old.release = "0.0.1";
  write("old.bundle", encode(old));
  EXPECT_EQ(probe("bundle old.bundle small 1").count("warning"), 0);
  const Outcome run = probe("bundle old.bundle small 1 small 2 small 3");
  EXPECT_EQ(run["native"], 1);
  EXPECT_EQ(run.count("warning: the bundle old.bundle is from sinter 0.0.1 and lacks kernels"), 1);
  EXPECT_THAT(run, Ends(0, "rebuild it with `sinter bundle OLD.bundle"));
}

TEST_F(Bundles, ThatAreDamagedAreAClearError) {
  make();
  Bytes bytes = read("app.bundle");
  write("cut.bundle", ByteSpan(bytes).first(bytes.size() / 2));
  bytes[bytes.size() / 2] ^= 1;
  write("flipped.bundle", bytes);
  const std::pair<std::string, std::string> cases[] = {
      {"cut.bundle", "cut.bundle: it is cut short"},
      {"flipped.bundle", "flipped.bundle: it is damaged"},
      {"app.kernels", "app.kernels: it is not a sinter bundle"},
      {"missing.bundle", "missing.bundle: No such file"}};
  for (const auto& [path, message] : cases) {
    EXPECT_THAT(probe("bundle " + path), Ends(1, message));
    EXPECT_THAT(probe("small 1", "SINTER_BUNDLE=" + path), Ends(1, message));
  }
}

using Command = Bundles;

TEST_F(Command, BundleShowsProgressUnlessQuiet) {
  EXPECT_THAT(sinter("bundle app.kernels -o app.bundle").output, ContainsRegex("\\[1/[0-9]+\\] "));
  EXPECT_EQ(sinter("bundle app.kernels -o app.bundle --quiet").output, "");
}

TEST_F(Command, BadArgumentsGetOneLineAndSpoilNothing) {
  const Bytes recording = read("app.kernels");
  write("notes.txt", as_bytes("my notes"));
  write("odd.kernels", frame(native::kRecordFormat, Bytes{1, 3, 1, 0, 0}));
  const std::pair<std::string, std::string> cases[] = {
      {"bundle odd.kernels -o out", "cannot use odd.kernels: a problem has 0 nodes"},
      {"bundle missing.kernels -o out", "cannot open missing.kernels"},
      {"bundle notes.txt -o out", "cannot use notes.txt: it is not a sinter recording"},
      {"bundle app.kernels --cpu z80 -o out", "cannot compile for 'z80'; use x86-64-v2"},
      {"bundle app.kernels -o app.kernels", "app.kernels is a recording, and would be lost"},
      {"bundle app.kernels -q -o missing/out", "No such file or directory"},
      {"embed app.kernels -o out", "it is not a sinter bundle"},
      {"show xyz app.kernels", "0 kernels in app.kernels have a name that begins with 'xyz'"},
      {"cache prune --size lots", "'lots' is not a size"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome run = sinter(arguments);
    EXPECT_THAT(run, Ends(1, message));
    EXPECT_EQ(run.count("\n"), 1) << run.output;
  }
  EXPECT_EQ(read("app.kernels"), recording);
  EXPECT_THAT(files_in("."), SizeIs(3));
}

TEST_F(Command, ShowPrintsTheProgramTheIrAndTheAssembly) {
  const std::string show = format("show {} app.kernels ", first_kernel());
  EXPECT_THAT(sinter(show), Ends(0, "vector_loop"));
  EXPECT_THAT(sinter(show + "--ir"), Ends(0, "fmul <"));
  EXPECT_THAT(sinter(show + "--asm --cpu x86-64-v4"), Ends(0, "zmm"));
  EXPECT_THAT(sinter(show + "--asm --cpu aarch64"), Ends(0, ".4s"));
}

TEST_F(Command, InfoSaysWhatWorksAndWhyNot) {
  EXPECT_THAT(sinter("info"), Ends(0, "LLVM "));
  EXPECT_THAT(sinter("info", "SINTER_JIT_PLUGIN=/no/such.so"),
              Ends(0, "unavailable: the JIT plugin /no/such.so is missing"));
  EXPECT_THAT(shell(format("mkdir -m 777 cache; '{}' info", COMMAND)), Ends(0, "is not trusted"));
}

TEST_F(Command, ListsPrunesAndClearsTheCache) {
  ASSERT_EQ(probe("jit small 1 small 2 small 3")["compiled"], 3);
  write(files_in("cache").at(0), as_bytes("junk"));
  write("cache/notes.kernel", as_bytes("not the cache's own"));
  const Outcome listed = sinter("cache list");
  EXPECT_EQ(listed.count("f32 -> f32"), 2) << listed.output;
  EXPECT_EQ(listed.count("damaged"), 1);
  EXPECT_THAT(sinter("cache prune"), Ends(0, "removed 1 kernel,"));
  EXPECT_THAT(sinter("cache clear"), Ends(0, "removed 2 kernels,"));
  EXPECT_THAT(files_in("cache"), SizeIs(1));
}

}  // namespace
}  // namespace sinter::test
