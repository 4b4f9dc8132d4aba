// The tiers and the disk cache, seen from fresh processes.
#include <unistd.h>

#include "native/sandbox.hpp"
#include "support/isa.hpp"

namespace sinter::test {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;

std::string fake_jit(const char* behaviour) {
  return format("SINTER_JIT_PLUGIN='{}' FAKE_JIT={}", FAKE_JIT, behaviour);
}

using Tiers = JitSandbox;

TEST_F(Tiers, SmallExpressionsLoadNoCompilerAndLeaveNoFiles) {
  const Outcome run = probe("small 1 small 2 run 3 1000 10 wait");
  EXPECT_EQ(run["interpreted"], 12);
  EXPECT_EQ(run["llvm"], 0);
  EXPECT_FALSE(fs::exists(root / "cache"));
}

TEST_F(Tiers, AHotKernelStartsInterpretedAndChangesOver) {
  EXPECT_GT(probe("hot 1", "SINTER_CACHE_DIR=off")["interpreted"], 0);
  const Outcome run = probe("hot 1 wait reset run 1 65536 5");
  EXPECT_EQ(run["native"], 5);
  EXPECT_EQ(run["interpreted"], 0);
}

TEST_F(Tiers, AKernelThatIsHotAtExitIsCached) {
  EXPECT_EQ(probe("run 1 8000000 1")["disk"], 0);
  const Outcome next = probe("small 1");
  EXPECT_EQ(next["disk"], 1);
  EXPECT_EQ(next["llvm"], 0);
}

TEST_F(Tiers, ShortRunsAddUpToACompile) {
  EXPECT_EQ(probe("run 1 65536 30 wait")["llvm"], 0);
  int runs = 1;
  while (runs < 20 && probe("run 1 65536 30")["disk"] == 0) ++runs;
  EXPECT_LT(runs, 20);
  EXPECT_THAT(files_in("cache"), SizeIs(1));
}

TEST_F(Tiers, PrecompiledUsesTheCacheButNeverCompiles) {
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  const Outcome run = probe("small 1 hot 2", "SINTER_BACKEND=precompiled");
  EXPECT_EQ(run["native"], 1);
  EXPECT_EQ(run["llvm"], 0);
  EXPECT_EQ(run["threads"], 1);
  EXPECT_THAT(files_in("cache"), SizeIs(1));
}

TEST_F(Tiers, TheInterpreterNeverRunsNativeCode) {
  EXPECT_EQ(probe("jit small 1 reset interpreter small 1")["native"], 0);
  EXPECT_EQ(probe("small 1", "SINTER_BACKEND=interpreter")["native"], 0);
}

TEST_F(Tiers, AThreadThatWasAloneIsJoinedByOthers) {
  for (int run = 0; run < 10; ++run) EXPECT_EQ(probe("newcomers").status, 0);
}

TEST_F(Tiers, AnUnknownBackendIsAnError) {
  EXPECT_THAT(probe("small 1", "SINTER_BACKEND=fast"),
              Ends(1, "SINTER_BACKEND: 'fast' is unknown; use auto, jit"));
}

TEST_F(Tiers, ScalarsCauseNoCompiles) {
  EXPECT_LE(probe("jit scalars")["compiled"], 2);
  EXPECT_LE(files_in("cache").size(), 2u);
}

TEST_F(Tiers, ThreadsThatWantOneKernelCompileItOnce) {
  const Outcome run = probe("jit threads 1");
  EXPECT_EQ(run["compiled"], 1);
  EXPECT_EQ(run["native"], 8);
}

TEST_F(Tiers, ABrokenCompilerLeavesTheInterpreterAndSaysWhy) {
  const std::pair<std::string, std::string> cases[] = {
      {"SINTER_JIT_PLUGIN=/no/such.so", "the JIT plugin /no/such.so is missing"},
      {"SINTER_JIT_PLUGIN=./junk.so", "the JIT plugin cannot be loaded"},
      {fake_jit("old"), "is code generator version 0, and this library needs"},
      {fake_jit("fails"), "the compiler failed: out of registers"}};
  write("junk.so", as_bytes("junk"));
  for (const auto& [settings, reason] : cases) {
    const Outcome run = probe("hot 1 wait hot 1", settings + " SINTER_LOG=1");
    EXPECT_EQ(run["native"], 0);
    EXPECT_EQ(run.count(reason), 1) << run.output;
    EXPECT_THAT(probe("jit small 1", settings), Ends(1, reason));
  }
}

TEST_F(Tiers, WithoutExecutableMemoryKernelsAreInterpreted) {
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  const Outcome run = probe("no-exec small 1 hot 2 wait small 2");
  EXPECT_EQ(run["native"], 0);
  EXPECT_EQ(run["llvm"], 0);
  EXPECT_THAT(probe("no-exec jit small 1"), Ends(1, "no executable memory (Permission denied)"));
}

TEST_F(Tiers, ShortOfMemoryKernelsAreInterpretedOnOneThread) {
  if (*SANITIZERS) GTEST_SKIP() << "a sanitizer's own allocations would fail first";
  for (const int megabytes : {3, 12, 45, 60})
    EXPECT_EQ(probe(format("pool 2 headroom {} run 1 100000 500 wait", megabytes))["native"], 0);
  EXPECT_THAT(probe("jit headroom 45 small 1"), Ends(1, "out of memory: loading the compiler"));
  EXPECT_THAT(probe("jit small 1 headroom 1 small 2"), Ends(1, "out of memory: compiling"));
}

TEST_F(Tiers, ExitIsCleanDuringACompileAndWithTensorsInStatics) {
  for (const char* settings : {"SINTER_CACHE_DIR=off", "SINTER_CACHE_DIR=cache"}) {
    const Outcome run = probe("static run 1 8000000 1 run 2 8000000 1 run 3 8000000 1", settings);
    EXPECT_EQ(run["interpreted"] + run["native"], 3);
  }
  EXPECT_EQ(probe("static jit small 1")["native"], 1);
}

TEST_F(Tiers, ExitDoesNotHangOnACompileThatNeverEnds) {
  EXPECT_EQ(probe("hot 1", fake_jit("hangs"))["native"], 0);
}

TEST_F(Tiers, TheCompileThreadTakesNoSignals) {
  EXPECT_GE(probe("hot 1 signal", fake_jit("hangs") + " SINTER_CACHE_DIR=off")["threads"], 2);
}

TEST_F(Tiers, AChildForkedDuringACompileCompilesToo) {
  const Outcome run = probe(
      "run 1 8000000 1 run 2 8000000 1 run 3 8000000 1 fork hot 3 wait reset small 3 jit small 4",
      "SINTER_CACHE_DIR=off TSAN_OPTIONS=die_after_fork=0");
  EXPECT_EQ(run["native"], 2);
}

TEST_F(Tiers, WorksBesideAnotherLlvm) {
  for (const char* steps : {"other-llvm jit small 1 small 2", "jit small 1 other-llvm small 2"}) {
    const Outcome run = probe(steps, "SINTER_CACHE_DIR=off");
    if (run.status == 77) GTEST_SKIP() << "needs libLLVM-19.so";
    EXPECT_EQ(run["compiled"], 2);
  }
}

#ifdef LIBRARY
TEST_F(Tiers, AMovedLibraryUsesThePluginBesideItOrNone) {
  const fs::path library = LIBRARY;
  const std::string moved = "LD_LIBRARY_PATH=. SINTER_LOG=1";
  fs::copy_file(library, root / library.filename());
  EXPECT_THAT(probe("jit small 1", moved), Ends(1, "/libsinter_jit.so is missing"));
  fs::create_symlink(library.parent_path() / "libsinter_jit.so", root / "libsinter_jit.so");
  EXPECT_EQ(probe("jit small 1", moved)["compiled"], 1);
}
#endif

TEST_F(Tiers, TheLogTellsEachCompileHitAndFallback) {
  const Outcome first = probe("small 1 jit small 1", "SINTER_LOG=1");
  EXPECT_THAT(first, Ends(0, "interpreted, as it is not compiled yet (f32 -> f32"));
  EXPECT_THAT(first, Ends(0, format("compiled for {} in ", isa_name(hardware_isa()))));
  EXPECT_THAT(probe("small 1", "SINTER_LOG=1"), Ends(0, "disk cache hit"));
  EXPECT_EQ(probe("small 1").count("sinter:"), 0);
}

TEST_F(Tiers, PerfCanNameKernels) {
  const Outcome run = shell(format(
      "SINTER_PERF_MAP=1 '{}' jit small 1 & wait $!; cat /tmp/perf-$!.map; rm /tmp/perf-$!.map",
      PROBE));
  EXPECT_THAT(run.output, ::testing::ContainsRegex("\n[0-9a-f]+ [0-9a-f]+ sinter kernel .*f32"));
}

using Disk = JitSandbox;

TEST_F(Disk, ASecondProcessCompilesNothingAndLoadsNoCompiler) {
  EXPECT_EQ(probe("jit small 1 small 2")["compiled"], 2);
  for (const char* steps : {"small 1 small 2", "jit small 1 small 2"}) {
    const Outcome run = probe(steps);
    EXPECT_EQ(run["disk"], 2);
    EXPECT_EQ(run["native"], 2);
    EXPECT_EQ(run["llvm"], 0);
  }
  EXPECT_EQ(fs::status(root / "cache").permissions(), fs::perms::owner_all);
}

TEST_F(Disk, EightProcessesShareAnEmptyCache) {
  const Outcome all = shell(format("for i in 1 2 3 4 5 6 7 8; do {} & done; wait",
                                   probe_line("jit small 1 small 2 small 3")));
  EXPECT_EQ(all.count("native=3 interpreted=0"), 8) << all.output;
  EXPECT_THAT(files_in("cache"), SizeIs(3));
  EXPECT_EQ(probe("small 1 small 2 small 3")["disk"], 3);
}

TEST_F(Disk, ADamagedEntryIsAMissAndIsRewritten) {
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  const fs::path entry = files_in("cache").at(0);
  const Bytes whole = read(entry);
  Bytes flipped = whole;
  flipped[whole.size() - 20] ^= 1;
  for (const ByteSpan damaged : {ByteSpan(), ByteSpan(whole).first(100), ByteSpan(flipped)}) {
    for (const char* steps : {"jit small 1", "small 1"}) {
      write(entry, damaged);
      EXPECT_EQ(probe(steps)["disk"], 0);
      EXPECT_EQ(read(entry), whole);
    }
  }
}

TEST_F(Disk, AnEntryUnderAnotherKernelsNameIsNotRun) {
  ASSERT_EQ(probe("jit small 1 small 2")["compiled"], 2);
  write(files_in("cache").at(0), read(files_in("cache").at(1)));
  EXPECT_EQ(probe("jit small 1 small 2")["compiled"], 1);
}

TEST_F(Disk, CodeForOtherFeaturesIsNeverRun) {
  if (!runs_on(Isa::X86V3, hardware_isa())) GTEST_SKIP() << "needs two instruction sets";
  const std::string lesser = "SINTER_CPU=x86-64-v2";
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  const Bytes for_host = read(files_in("cache").at(0));
  EXPECT_EQ(probe("jit small 1", lesser)["compiled"], 1);
  EXPECT_EQ(probe("small 1", lesser)["disk"], 1);
  for (const fs::path& entry : files_in("cache")) write(entry, for_host);
  EXPECT_EQ(probe("precompiled small 1", lesser)["native"], 0);
  EXPECT_EQ(probe("small 1")["disk"], 1);
}

TEST_F(Disk, WhatOthersCanWriteIsNotTrusted) {
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  for (const fs::path& path : {root / "cache", files_in("cache").at(0)}) {
    for (const fs::perms write : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, write, fs::perm_options::add);
      const Outcome run = probe("small 1", "SINTER_LOG=1");
      EXPECT_EQ(run["native"], 0);
      EXPECT_THAT(run, Ends(0, "is not trusted, since others can write to it"));
      fs::permissions(path, write, fs::perm_options::remove);
    }
  }
  if (geteuid() != 0 || chown((root / "cache").c_str(), 12345, 12345) != 0) return;
  EXPECT_THAT(probe("small 1", "SINTER_LOG=1"), Ends(0, "it belongs to another user"));
}

TEST_F(Disk, EverythingWorksWithNoUsableDirectory) {
  write("file", as_bytes("not a folder"));
  fs::create_directory(root / "read-only");
  fs::permissions(root / "read-only", fs::perms::owner_read | fs::perms::owner_exec);
  for (const char* settings :
       {"-u SINTER_CACHE_DIR -u HOME", "-u SINTER_CACHE_DIR HOME=$PWD/missing",
        "-u SINTER_CACHE_DIR HOME=$PWD/read-only", "-u SINTER_CACHE_DIR HOME=$PWD/file",
        "SINTER_CACHE_DIR=file", "SINTER_CACHE_DIR=file/cache", "SINTER_CACHE_DIR=off"}) {
    const Outcome run = probe("jit small 1", settings);
    EXPECT_EQ(run["native"], 1) << settings;
    EXPECT_EQ(run.count("sinter:"), 0) << settings;
  }
  EXPECT_THAT(files_in("."), SizeIs(2));
}

TEST_F(Disk, IsWhereTheSettingsSay) {
  probe("jit small 1", "-u SINTER_CACHE_DIR HOME=$PWD");
  EXPECT_THAT(files_in(".cache/sinter"), SizeIs(1));
  probe("jit small 1", "-u SINTER_CACHE_DIR HOME=$PWD XDG_CACHE_HOME=$PWD/xdg");
  EXPECT_THAT(files_in("xdg/sinter"), SizeIs(1));
  probe("cache-dir a/b jit small 1 cache-dir off small 2");
  EXPECT_THAT(files_in("a/b"), SizeIs(1));
  EXPECT_THAT(files_in("cache"), IsEmpty());
  EXPECT_EQ(probe("small 1 cache-dir a/b small 1")["native"], 1);
}

TEST_F(Disk, StaysWithinItsSize) {
  const Outcome run = probe("jit small 1 small 2 small 3 small 4 small 5 small 6 small 7 small 8",
                            "SINTER_CACHE_SIZE=24K");
  EXPECT_EQ(run["compiled"], 8);
  uint64_t size = 0;
  for (const fs::path& entry : files_in("cache")) size += fs::file_size(entry);
  EXPECT_LE(size, 24u << 10);
  EXPECT_LT(files_in("cache").size(), 8u);
  EXPECT_EQ(probe("small 8")["disk"], 1);
}

TEST_F(Disk, AFullDiskLosesNothing) {
  ASSERT_EQ(probe("jit small 1")["compiled"], 1);
  EXPECT_EQ(probe("full-disk jit small 1 small 2")["native"], 2);
  EXPECT_EQ(probe("file-size-limit 100 jit small 1 small 2")["native"], 2);
  EXPECT_THAT(files_in("cache"), SizeIs(1));
}

TEST_F(Disk, AKilledWriterLeavesNoEntry) {
  ASSERT_EQ(probe("die-writing jit small 1").status, 128 + SIGKILL);
  for (const fs::path& left : files_in("cache")) EXPECT_EQ(left.extension(), ".partial");
  EXPECT_EQ(probe("jit small 1")["compiled"], 1);
  EXPECT_EQ(probe("small 1")["disk"], 1);
}

}  // namespace
}  // namespace sinter::test
