// Tables of events whose times are made up.
#include "profile/table.hpp"

#include "profile/rows.hpp"

namespace sinter::profile {
namespace {

using namespace std::chrono_literals;

TEST(Table, PutsTheSlowestFirstAndLeavesOutNestedTime) {
  Table table;
  const Label kernel{{Kind::Native, "exp", "0123456789ab ba9876543210"}, " on Float32 [8]"};
  table.add({{{Kind::Library, "sort"}}, {}, 10ms, 9ms});
  table.add({kernel, {}, 4ms});
  table.add({kernel, {}, 5ms});
  EXPECT_THAT(table.text(),
              ::testing::StartsWith(
                  "   time   share     calls  per call  kind         kernel        what ran\n"
                  "9.00 ms   90.0%         2   4.50 ms  native       0123456789ab  exp on Float32 "
                  "[8] (with ba9876543210)\n"
                  "1.00 ms   10.0%         1   1.00 ms  library                    sort\n"
                  "10.0 ms in these rows, and "));
}

TEST(Table, RoundsIntoTheNextUnit) {
  Table table;
  table.add({{{.name = "work"}}, {}, 999'900ns});
  EXPECT_THAT(table.text(), ::testing::HasSubstr("1.00 ms  100.0%"));
}

TEST(Table, HasABoundedNumberOfRowsThatMissNoCall) {
  Table table;
  for (size_t i = 0; i < Table::kMaxRows + 10; ++i)
    table.add({{{.name = "work " + std::to_string(i)}}});
  const std::vector<test::Row> rows = test::all_rows(table.text());
  EXPECT_EQ(rows.size(), Table::kMaxRows + 1);
  EXPECT_THAT(rows, ::testing::Contains(test::Ran(10, "all that found no room")));
}

}  // namespace
}  // namespace sinter::profile
