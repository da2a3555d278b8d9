#include <random>

#include "unit/table/read_table.h"

namespace takens {
namespace {

std::string FeedAndTake(TableParser& parser, std::string_view bytes, bool paused = false) {
  parser.Feed(bytes);
  return Spelled(parser.TakeReady(paused));
}

TEST(TablePipe, EachRowComesOutWhenItsLineEnds) {
  TableParser parser({});
  EXPECT_EQ(FeedAndTake(parser, "level\r\n"), "");
  EXPECT_EQ(FeedAndTake(parser, "1"), "");
  EXPECT_EQ(FeedAndTake(parser, "2.5\r"), "12.5");
  EXPECT_EQ(FeedAndTake(parser, "\n13\r\n14"), "13");
  EXPECT_EQ(Spelled(parser.Finish()), "14");
}

TEST(TablePipe, OneRowShowsTheLayout) {
  for (const char* row :
       {"2024-02-01T00:00:00Z,7.5\n", "1706745600 7.5\n", "time;v\n2024-02-01;7,5\n", "7.5 1706745600\n"}) {
    TableParser parser({});
    EXPECT_EQ(FeedAndTake(parser, row), "2024-02-01T00:00:00Z=7.5") << row;
  }
}

TEST(TablePipe, NewestFirstIsHeldToTheEnd) {
  TableParser parser({});
  EXPECT_EQ(FeedAndTake(parser, "time,v\n3,30\n2,20\n", /*paused=*/true), "");
  parser.Feed("1,10\n");
  EXPECT_EQ(parser.Finish().values, (std::vector<double>{10, 20, 30}));
}

TEST(TablePipe, AmbiguityWaitsOnlyWhileRowsFlow) {
  TableParser settled({});
  EXPECT_EQ(FeedAndTake(settled, "12/02/2024,1\n"), "");
  EXPECT_EQ(FeedAndTake(settled, "13/02/2024,2\n"), "2024-02-12T00:00:00Z=1 2024-02-13T00:00:00Z=2");
  TableParser stalled({});
  EXPECT_THROW(FeedAndTake(stalled, "12/02/2024,1\n", /*paused=*/true), TableError);
}

TEST(TablePipe, ABadRowCanBeReportedAndPassed) {
  std::vector<std::string> problems;
  const TableOptions options{.on_bad_row = [&](const std::string& problem) { problems.push_back(problem); }};
  EXPECT_EQ(ReadTable("1\n2\nx\n4\n", options), "1 2 nan 4");
  EXPECT_EQ(ParseTable("time,v\n1,1.5\nx,1.234\n3,x\n4,4.5\n5,5.5\n", options).values,
            (std::vector<double>{1.5, 4.5, 5.5}));
  EXPECT_THAT(problems, testing::ElementsAre(testing::StartsWith("line 3"), testing::StartsWith("line 3"),
                                             testing::StartsWith("line 4")));
}

TEST(TablePipe, ChunkingChangesNothing) {
  std::string text = "\ufeffLog\r\n\r\n\"time\";\"v\";\"note\"\r\n";
  for (int i = 10; i < 60; ++i)
    text += "2024-02-01 00:" + std::to_string(i) + ";" + std::to_string(i) + ",5;\"a\r\nb\"\r\n";
  const Recording whole = ParseTable(text);
  ASSERT_EQ(whole.values.size(), 50);
  std::mt19937 random(4);
  for (int trial = 0; trial < 50; ++trial) {
    TableParser parser({});
    Recording joined;
    for (size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % 40;
      parser.Feed(std::string_view(text).substr(at, size));
      const Recording part = parser.TakeReady(/*paused=*/false);
      joined.values.insert(joined.values.end(), part.values.begin(), part.values.end());
      joined.times_ns.insert(joined.times_ns.end(), part.times_ns.begin(), part.times_ns.end());
    }
    ASSERT_EQ(Spelled(joined), Spelled(whole));
  }
}

}  // namespace
}  // namespace takens
