// Which BLAS and which libzip a process takes, and how it says so.
#include "native/sandbox.hpp"

namespace sinter::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Libraries : public Sandbox {
 protected:
  // Runs a copy of the probe, whose run path then has the folder `root/private`.
  Outcome probe_here(const std::string& steps, const std::string& settings = "") const {
    return shell(format("cp '{}' probe; env SINTER_LOG=1 {} ./probe {}", PROBE, settings, steps));
  }

  std::string put(const std::string& library, const std::string& path) const {
    fs::create_directories((root / path).parent_path());
    fs::copy_file(library, root / path);
    return fs::canonical(root / path);
  }

  static std::string naming(const std::string& files) { return format("SINTER_BLAS='{}'", files); }
};

TEST_F(Libraries, LibzipIsFoundOnTheProgramsRunPath) {
  EXPECT_THAT(probe_here("npz"), Ends(0, "libzip.so"));
  const std::string path = put(OTHER_BLAS, "private/libzip.so.5");
  EXPECT_THAT(probe_here("npz"), AllOf(Ends(1, "loaded " + path), Ends(1, "libzip 1.6 or later")));
}

#ifdef MOCK_OPENBLAS
TEST_F(Libraries, OpenBlasIsFoundOnTheProgramsRunPathAfterTheUsersOwn) {
  const std::string programs = put(MOCK_OPENBLAS, "private/libopenblas.so.0");
  const Outcome found = probe_here("multiply");
  EXPECT_THAT(found, Ends(0, format("loaded {} (MAX_THREADS=4), without LAPACK", programs)));
  EXPECT_EQ(found["right"], 1);
  put(MOCK_OPENBLAS, "users/libopenblas.so.0");
  EXPECT_THAT(probe_here("multiply", "LD_LIBRARY_PATH=users:$LD_LIBRARY_PATH"),
              Ends(0, "loaded users/libopenblas.so.0"));
}

TEST_F(Libraries, AnotherBlasIsNamedByItsPathOrItsName) {
  const std::string path = put(OTHER_BLAS, "private/libother.so");
  for (const std::string& name : {path, std::string("libother.so"), "libm.so.6:" + path + ":"}) {
    const Outcome named = probe_here("multiply", naming(name));
    EXPECT_THAT(named, Ends(0, path + ", without LAPACK")) << name;
    EXPECT_EQ(named["blas"], 1);
    EXPECT_EQ(named["right"], 1);
  }
}

TEST_F(Libraries, ASharedBlasKeepsTheProgramsOwnThreadCount) {
  const Outcome shared = probe("multiply-beside-mkl", naming(OTHER_BLAS));
  EXPECT_EQ(shared["blas"], 1);
  EXPECT_EQ(shared["mkl_threads"], 5);
}

TEST_F(Libraries, OpenBlasIsKnownUnderAnyName) {
  const Outcome renamed = probe_here("multiply", naming(put(MOCK_OPENBLAS, "libblas.so.3")));
  EXPECT_THAT(renamed, Ends(0, "libblas.so.3 (MAX_THREADS=4)"));
  EXPECT_EQ(renamed["right"], 1);
}

TEST_F(Libraries, ANamedBlasThatCannotServeGetsOneWarningAndOurOwnProduct) {
  const std::pair<std::string, const char*> cases[] = {
      {naming("/no/such.so"), "/no/such.so: cannot open"},
      {naming("libm.so.6"), "lacks cblas_sgemm"},
      {naming(OTHER_BLAS) + " MOCK_HAS_WIDE_INTEGERS=1", "has 64-bit integers"}};
  for (const auto& [settings, cause] : cases) {
    const Outcome refused = probe("multiply multiply", settings);
    EXPECT_THAT(refused, Ends(0, cause));
    EXPECT_EQ(refused.count("warning: SINTER_BLAS"), 1);
    EXPECT_EQ(refused["blas"], 0);
    EXPECT_EQ(refused["right"], 1);
  }
  EXPECT_EQ(probe("multiply", naming("off")).output, "blas=0 right=1\n");
}

TEST_F(Libraries, InfoSaysWhichWereTakenOrWhyNoneWas) {
  if (!*COMMAND) GTEST_SKIP() << "needs the sinter command";
  EXPECT_THAT(sinter("info", naming(OTHER_BLAS)).output,
              AllOf(HasSubstr("BLAS        " OTHER_BLAS), HasSubstr("libzip"),
                    HasSubstr("\nthreads     ")));
  EXPECT_THAT(sinter("info", naming("off")), Ends(0, "unavailable: SINTER_BLAS is off"));
}
#endif

}  // namespace
}  // namespace sinter::test
