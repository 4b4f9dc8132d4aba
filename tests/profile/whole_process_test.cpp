// SINTER_PROFILE.
#include <nlohmann/json.hpp>

#include "native/sandbox.hpp"
#include "profile/rows.hpp"
#include "profile/trace.hpp"

namespace sinter::test {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class WholeProcess : public Sandbox {
 protected:
  Outcome profiled(const std::string& value, const std::string& steps) const {
    const Outcome outcome = probe(steps, "SINTER_CACHE_DIR=off SINTER_PROFILE=" + value);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome;
  }

  /// Without overhead.
  std::vector<Json> events_in(const fs::path& path) const {
    std::vector<Json> events = Json::parse(read(path)).at("traceEvents");
    std::erase_if(events, [](const Json& event) { return event.at("cat") == "overhead"; });
    return events;
  }
};

MATCHER_P(Named, name, "") { return arg.at("name") == name; }

TEST_F(WholeProcess, TheTableHasAllThreadsAndTheDestructorsOfStatics) {
  EXPECT_THAT(rows_of(profiled("1", "exp thread sort static").output),
              UnorderedElementsAre(Ran(2, "exp"), Ran(1, "sort"), Ran(1, "tanh")));
}

TEST_F(WholeProcess, KernelsHaveTheNamesThatTheLogUses) {
  const Outcome outcome = profiled("1 SINTER_LOG=1", "exp");
  EXPECT_EQ(outcome.count(format("kernel {}: interpreted", rows_of(outcome.output).at(0).kernel)),
            1);
}

TEST_F(WholeProcess, CanBeOff) {
  for (const char* value : {"", "0", "off"}) EXPECT_EQ(profiled(value, "exp").output, "");
  EXPECT_THAT(files_in("."), IsEmpty());
}

TEST_F(WholeProcess, AnUnknownValueGetsAWarning) {
  EXPECT_EQ(profiled("yes", "exp").output,
            "sinter: warning: SINTER_PROFILE: 'yes' is unknown; use 1 for a table, FILE.json for a "
            "trace, or off\n");
}

TEST_F(WholeProcess, TheTraceHasAnEventForEachCall) {
  EXPECT_EQ(profiled("t.json", "exp leave thread sort").output, "");
  const std::vector<Json> events = events_in("t.json");
  ASSERT_THAT(events, ElementsAre(Named("exp"), Named("exp"), Named("sort on Float32")));
  EXPECT_EQ(events[0].at("ph"), "X");
  EXPECT_EQ(events[0].at("cat"), "interpreted");
  EXPECT_EQ(events[0].at("args").at("what"), "exp on Float32 [3], giving Float32 [3]");
  EXPECT_TRUE(events[0].at("ts").is_number() && events[0].at("dur").is_number());
  EXPECT_NE(events[0].at("tid"), events[1].at("tid"));
}

TEST_F(WholeProcess, ATraceOfNothingIsValid) {
  profiled("t.json", "");
  EXPECT_THAT(events_in("t.json"), IsEmpty());
}

TEST_F(WholeProcess, TextInATraceIsEscaped) {
  profile::Trace trace;
  trace.add({{{profile::Kind::Library, "\"{}\\\n\xff"}}});
  os::Output output(root / "t.json");
  trace.write_json(output);
  EXPECT_THAT(events_in("t.json"), ElementsAre(Named("\"{}\\\n\uFFFD")));
}

TEST_F(WholeProcess, ALongTraceIsCutAndSaysSo) {
  EXPECT_EQ(profiled("t.json", "often").count("has the first 250000 events and lacks"), 1);
  EXPECT_EQ(
      shell(R"(grep -c '"ph"' t.json; grep -c '"dropped_events":[1-9]' t.json; tail -1 t.json)")
          .output,
      "250000\n1\n]}\n");
}

TEST_F(WholeProcess, AnUnwritablePathGetsOneWarning) {
  fs::create_directory(root / "folder.json");
  for (const char* path : {"missing/t.json", "folder.json"}) {
    const Outcome outcome = profiled(path, "exp exp");
    EXPECT_EQ(outcome.count("\n"), 1);
    EXPECT_EQ(outcome.count(format("{}: cannot", path)), 1) << outcome.output;
  }
}

TEST_F(WholeProcess, AChildPrintsOnlyItsOwnRows) {
  const Outcome outcome = profiled("1", "exp fork sort");
  EXPECT_EQ(outcome.count("the profile of process"), 2);
  EXPECT_THAT(rows_of(outcome.output), ElementsAre(Ran(1, "sort"), Ran(1, "exp")));
  EXPECT_EQ(profiled("1", "exp fork").count("the profile of process"), 1);
}

TEST_F(WholeProcess, AChildWritesATraceOfItsOwn) {
  profiled("t.json", "exp fork sort");
  EXPECT_THAT(events_in("t.json"), ElementsAre(Named("exp")));
  fs::remove(root / "t.json");
  const std::vector<fs::path> files = files_in(".");
  ASSERT_EQ(files.size(), 1);
  const std::vector<Json> events = events_in(files[0]);
  ASSERT_THAT(events, ElementsAre(Named("sort on Float32")));
  EXPECT_EQ(files[0].filename(), format("t.{}.json", events[0].at("pid").get<int>()));
}

}  // namespace
}  // namespace sinter::test
