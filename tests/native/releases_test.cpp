// The recordings and bundles of each format, as a release wrote them. They are never made again.
#include "native/sandbox.hpp"

namespace sinter::test {
namespace {

constexpr const char* kRecordAgain = "record the program again with SINTER_RECORD=NEW.kernels";

class EarlierFiles : public Sandbox {
 protected:
  void SetUp() override {
    if (!jit_available() || !*COMMAND) GTEST_SKIP() << "needs the JIT and the command";
    fs::copy(FIXTURES, root);
  }
};

TEST_F(EarlierFiles, OfTheFirstReleaseListShowAndRebuildWhole) {
  const std::pair<std::string, int> files[] = {
      {"v1.kernels", 2}, {"v1.bundle", 2}, {"v1_survey.kernels", 19}};
  for (const auto& [file, count] : files) {
    const Outcome listed = sinter("list " + file);
    ASSERT_THAT(listed, Ends(0, format("\n{} kernels", count)));
    EXPECT_THAT(sinter(format("show {} {}", listed.output.substr(0, 12), file)), Ends(0, "loop"));
    EXPECT_THAT(sinter(format("bundle {} --cpu host -o once.bundle", file)),
                Ends(0, format("keeping {} kernels that sinter 0.1 recorded", count)));
    ASSERT_EQ(sinter("bundle once.bundle -o twice.bundle").status, 0);
    EXPECT_THAT(sinter("list twice.bundle"),
                Ends(0, listed.output.substr(0, listed.output.rfind(" kernels"))));
  }
}

TEST_F(EarlierFiles, OfTheFirstReleaseFallBackWithOneWarning) {
  ASSERT_EQ(sinter("bundle v1.kernels -o rebuilt.bundle").status, 0);
  const std::pair<const char*, const char*> ways[] = {
      {"SINTER_BACKEND=auto", "interpreted"},
      {"SINTER_BACKEND=precompiled", "interpreted"},
      {"SINTER_BACKEND=jit", "compiled"},
      {"SINTER_BACKEND=jit SINTER_JIT_PLUGIN=/no/such.so", "interpreted"}};
  for (const char* bundle : {"v1.bundle", "rebuilt.bundle"})
    for (const auto& [settings, count] : ways) {
      const Outcome run = probe(
          "small 1 small 2", format("SINTER_CACHE_DIR=off SINTER_BUNDLE={} {}", bundle, settings));
      EXPECT_EQ(run[count], 2) << settings;
      EXPECT_EQ(run.count("warning"), 1) << run.output;
      EXPECT_THAT(run, Ends(0, kRecordAgain));
    }
}

TEST_F(EarlierFiles, OfTheFirstReleaseCanBeAppendedTo) {
  ASSERT_EQ(probe("small 1", "SINTER_RECORD=v1.kernels").count("warning"), 0);
  EXPECT_THAT(sinter("list v1.kernels"), Ends(0, "\n3 kernels"));
  ASSERT_EQ(sinter("bundle v1.kernels -o app.bundle").status, 0);
  EXPECT_EQ(probe("bundle app.bundle small 1")["bundled"], 1);
}

TEST_F(EarlierFiles, WithProblemsArePlannedAgain) {
  const Outcome listed = sinter("list --problems v2_survey.kernels");
  for (const char* text : {"in1: Float32 [64, 10] strides [10, 1]", "= recurrence(", "positions()",
                           "BFloat16 [64, 10]", "floor_divide(", "\n8 problems"})
    EXPECT_THAT(listed, Ends(0, text));
  EXPECT_THAT(sinter("bundle v2_survey.kernels --recorded-sizes -o app.bundle"),
              Ends(0, "planned 8 problems"));

  EXPECT_EQ(probe("bundle v2.bundle small 1").status, 0);
  ASSERT_EQ(sinter("bundle v2.bundle --cpu host -o app.bundle").status, 0);
  const Outcome run = probe("bundle app.bundle small 1 run 1 1 1");
  EXPECT_EQ(run["interpreted"], 0);
  EXPECT_EQ(run.count("warning"), 0);
}

}  // namespace
}  // namespace sinter::test
