// What the host tells of its caches, and the tuner's choices from one process to the next.
#include <algorithm>

#include "native/formats.hpp"
#include "native/host.hpp"
#include "native/sandbox.hpp"
#include "runtime/variant.hpp"
#include "support/tuning.hpp"

namespace sinter::test {
namespace {

using ::testing::FieldsAre;

class HostCaches : public Sandbox {
 protected:
  void describe(int index, const char* level, const char* size) const {
    const std::string folder = format("index{}", index);
    fs::create_directory(root / folder);
    write(folder + "/level", as_bytes(format("{}\n", level)));
    write(folder + "/size", as_bytes(format("{}\n", size)));
  }
};

TEST_F(HostCaches, AreThoseOfOneCore) {
  describe(0, "1", "48K");
  describe(1, "1", "32K");
  describe(2, "2", "1280K");
  EXPECT_THAT(native::caches_in(root), FieldsAre(1280 << 10, 1280 << 10));
  describe(3, "3", "98304K");
  EXPECT_THAT(native::caches_in(root), FieldsAre(1280 << 10, 96 << 20));
}

TEST_F(HostCaches, HaveUsualSizesWhereTheSystemIsSilent) {
  const auto usual = FieldsAre(tuning::kUsualOwnCacheBytes, tuning::kUsualSharedCacheBytes);
  EXPECT_THAT(native::caches_in(root / "missing"), usual);
  describe(0, "2", "0K");
  describe(1, "3", "unknown");
  EXPECT_THAT(native::caches_in(root), usual);
}

class Tuning : public JitSandbox {
 protected:
  // Enough launches to end a duel, whichever way it goes.
  static constexpr const char* kLong = "run 1 1000000 60";

  std::vector<fs::path> choices() const {
    std::vector<fs::path> files = files_in("cache");
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".choice"; });
    return files;
  }
  Outcome tuned(const char* backend, const char* settings = "SINTER_TUNE=on") const {
    return probe(format("{} {}", backend, kLong), settings);
  }
};

TEST_F(Tuning, LeavesItsChoiceInTheCache) {
  ASSERT_EQ(tuned("jit")["native"], 60);
  EXPECT_EQ(choices().size(), 1u);
  if (!*COMMAND) return;
  const Outcome info = sinter("info", "SINTER_TUNE=on");
  EXPECT_THAT(info, Ends(0, "on; 1 choice saved for this kind of machine"));
  EXPECT_THAT(info, Ends(0, "1 thread: "));
  EXPECT_THAT(sinter("info"), Ends(0, "off (by SINTER_TUNE)"));
}

TEST_F(Tuning, StartsFromTheSavedChoice) {
  using enum runtime::Option;
  tuned("jit");
  ASSERT_EQ(choices().size(), 1u);
  for (const runtime::Option option : {PlainStores, PrefetchedStores}) {
    write(choices()[0], native::encode(native::ChoiceNote{runtime::options(option), ~0u}));
    EXPECT_THAT(tuned("jit", "SINTER_TUNE=on SINTER_PROFILE=1"),
                Ends(0, format("[{}", runtime::name_of(option))));
  }
}

TEST_F(Tuning, DoesWithoutADamagedChoice) {
  tuned("jit");
  ASSERT_EQ(choices().size(), 1u);
  write(choices()[0], as_bytes("sinterKC and then nonsense"));
  EXPECT_EQ(tuned("jit")["native"], 60);
  EXPECT_NO_THROW(native::parse_choice_note(read(choices()[0])));
}

TEST_F(Tuning, IsTurnedOffByTheVariableAndByPrecompiled) {
  ASSERT_EQ(tuned("jit", "SINTER_TUNE=off")["native"], 60);
  ASSERT_EQ(tuned("precompiled")["native"], 60);
  EXPECT_TRUE(choices().empty());
}

TEST_F(Tuning, ChangesNoBit) {
  const std::string steps = "jit pool 4 digest";
  const int wanted = probe(steps)["digest"];
  EXPECT_EQ(probe(steps, "SINTER_TUNE=on")["digest"], wanted);
  for (const char* variant :
       {"plain-stores,prefetch-ahead,low-tiles,one-thread",
        "streaming-stores,prefetch-pages,narrow-tiles,half-the-threads", "small-tiles"})
    EXPECT_EQ(probe(steps, format("SINTER_TUNE=off,{}", variant))["digest"], wanted) << variant;
}

}  // namespace
}  // namespace sinter::test
