#include <algorithm>

#include "text/duration.h"
#include "unit/table/read_table.h"

namespace takens {
namespace {

constexpr const char* kTwoTimes = "2024-01-31T23:30:00Z=1 2024-02-01T00:00:00Z=2";

TEST(TableTimes, EverySpellingGivesTheSameTimes) {
  for (const char* text : {
           "t,v\n31/01/2024 23:30,1\n01/02/2024 00:00,2\n",
           "t,v\n1/31/2024 11:30 PM,1\n2/1/2024,2\n",
           "t,v\n1/31/24 23:30,1\n2/1/24 0:00,2\n",
           "t;v\n31.01.2024 23:30;1\n01.02.2024 00:00;2\n",
           "t,v\n\"Jan 31, 2024 23:30\",1\n\"Feb 1, 2024 00:00\",2\n",
           "Date,Time,v\n2024-01-31,23:30:00,1\n2024-02-01,00:00:00,2\n",
           "Date,Time,v\n20240131,23:30,1\n20240201,00:00,2\n",
           "date,v\n202401312330,1\n202402010000,2\n",
           "ts,v\n1706743800,1\n1706745600,2\n",
           "1706743800000,1\n1706745600000,2\n",
           "v;created_time\n1;1706743800,0\n2;1706745600,0\n",
           "time,timestamp,v\n2024-01-31T23:30:00Z,1706743800,1\n2024-02-01T00:00:00Z,1706745600,2\n",
           "local,utc,v\n2024-02-01 00:30,2024-01-31T23:30Z,1\n2024-02-01 01:00,2024-02-01T00:00Z,2\n",
           "t,v\n2024-02-01T01:00:00+01:00,2\n2024-01-31T18:30:00-05:00,1\n",
       }) {
    EXPECT_EQ(ReadTable(text), kTwoTimes) << text;
  }
}

TEST(TableTimes, FlagsDescribeTheRest) {
  EXPECT_EQ(ReadTable("31/01/2024;23.30.00;1\n01/02/2024;00.00.00;2\n",
                      {.time_columns = {"1", "2"}, .time_format = "%d/%m/%Y %H.%M.%S"}),
            kTwoTimes);
  EXPECT_EQ(ReadTable("y,m,d,h,n,v\n2024,1,31,23,30,1\n2024,2,1,0,0,2\n",
                      {.time_columns = {"y", "m", "d", "h", "n"}, .time_format = "%Y %m %d %H %M"}),
            kTwoTimes);
  EXPECT_EQ(
      ReadTable("\"Time, GMT\",v\n2024-01-31 23:30,1\n2024-02-01,2\n", {.time_columns = {"Time", " GMT"}}),
      kTwoTimes);
  EXPECT_THAT(ReadTable("t,v\n2024-01-31,1\n", {.time_format = "%H"}), Refusal("line 2", "--time-format"));
  EXPECT_THAT(ReadTable("t,v\n2024-01-31,1\n", {.time_format = "YYYY-MM-DD"}), testing::StartsWith("usage"));
}

TEST(TableTimes, AmbiguousDatesNeedTheFlag) {
  const char* text = "t,v\n01/02/2024,1\n01/03/2024,2\n";
  EXPECT_THAT(ReadTable(text), Refusal("01/02/2024", "--time-format dmy", "--time-format mdy"));
  EXPECT_EQ(ReadTable(text, {.time_format = "dmy"}), "2024-02-01T00:00:00Z=1 2024-03-01T00:00:00Z=2");
  EXPECT_EQ(ReadTable(text, {.time_format = "mdy"}), "2024-01-02T00:00:00Z=1 2024-01-03T00:00:00Z=2");
  EXPECT_THAT(ReadTable("t,v\n21.04.08 10:00,1\n21.04.08 11:00,2\n"), Refusal("dmy", "ymd"));
  EXPECT_THAT(ReadTable("t,v\n13/01/2024,1\n01/14/2024,2\n"), Refusal("line 3"));
}

TEST(TableTimes, ALateDateSettlesTheOrder) {
  std::string text = "t,v\n";
  for (int i = 0; i < 100'000; ++i) text += "01/02/2024,1\n";
  EXPECT_EQ(ParseTable(text + "01/13/2024,2\n").times_ns.front(), ParseTime("2024-01-02"));
  EXPECT_EQ(ParseTable(text + "13/02/2024,2\n").times_ns.front(), ParseTime("2024-02-01"));
}

TEST(TableTimes, SpreadsheetDaysNeedTheFlag) {
  const char* text = "time,v\n45322.97916667,1\n45323,2\n";
  EXPECT_THAT(ReadTable(text), Refusal("--time-format excel"));
  EXPECT_EQ(ReadTable(text, {.time_format = "excel"}), kTwoTimes);
}

TEST(TableTimes, ElapsedTimesTakeTheirUnitFromTheHeader) {
  for (const char* text : {"t,v\n0,7\n0.5,9\n", "Time (ms),v\n0,7\n500,9\n", "time,v\nms,V\n0,7\n500,9\n",
                           "millis,v\n0,7\n500,9\n"}) {
    EXPECT_EQ(ReadTable(text), "1970-01-01T00:00:00Z=7 1970-01-01T00:00:00.500Z=9") << text;
  }
  EXPECT_EQ(ReadTable("time,v\n23:59:59,1\n00:00:00,2\n"), "1970-01-01T23:59:59Z=1 1970-01-02T00:00:00Z=2");
}

std::string Counted(const std::string& name, int64_t first, int64_t step, int jitter = 0) {
  std::string text = name + ",v\n";
  for (int64_t i = 0; i < 40; ++i) text += std::to_string(first + i * step + i % 3 * jitter) + ",7.5\n";
  return text;
}

TEST(TableTimes, AnUptimeInMillisecondsDoesNotPassForSeconds) {
  for (const std::string& text :
       {Counted("time", 0, 1000), Counted("t", 1234, 100), Counted("timestamp", 2017, 1003, 2),
        Counted("time", 0, 20), Counted("time", 5210, 10), Counted("time", 0, 60'000),
        Counted("time", 81'234'567, 250), Counted("timestamp", 1'500'000'123, 2000), Counted("uptime", 0, 5),
        Counted("time", 90'000, -1000), Counted("time", 5000, 90'000), Counted("time", 5000, 180'000),
        Counted("time", 5000, 900'000), Counted("time", 5000, 3'600'000)}) {
    EXPECT_THAT(ReadTable(text), Refusal("--time-format s, ms")) << text;
  }
  for (const Recording& series : {ParseTable(Counted("time", 0, 1000), {.time_format = "ms"}),
                                  ParseTable(Counted("uptime_ms", 0, 1000))}) {
    EXPECT_EQ(series.times_ns.back(), 39 * kSecondNs);
  }
}

TEST(TableTimes, CountsAtThePaceOfSecondsNeedNoFlag) {
  for (const int64_t first : {0, 1'706'745'600}) {
    for (const int64_t step : {1, 5, 10, 30, 60, 300, 900, 3600, 86'400, 30 * 86'400})
      EXPECT_EQ(ParseTable(Counted("time", first, step)).times_ns[1], (first + step) * kSecondNs);
  }
  EXPECT_EQ(ParseTable(Counted("time", 1'706'745'600, 47, 9)).values.size(), 40);
}

TEST(TableTimes, OnAPipeTheSecondRowShowsThePace) {
  TableParser parser({});
  parser.Feed("time,v\n1500,1\n");
  parser.TakeReady(/*paused=*/true);
  parser.Feed("2500,2\n");
  EXPECT_THROW(parser.TakeReady(/*paused=*/true), TableError);
}

TEST(TableTimes, AMeasurementIsNotTakenForTheTime) {
  EXPECT_EQ(ReadTable("T,rh\n20.5,1\n20.1,2\n20.7,3\n20.2,4\n", {.column = "rh"}), "1 2 3 4");
  EXPECT_EQ(ReadTable("rpm,response time\n7,10\n9,11\n8,12\n", {.column = "rpm"}), "7 9 8");
}

TEST(TableTimes, UnreadableTimesAreNotDropped) {
  EXPECT_THAT(ReadTable("when,v\n2024-01-31 23:30 CST,1\n2024-02-01 00:00 CST,2\n"),
              Refusal("line 2", "--time-format"));
  EXPECT_THAT(ReadTable("date,v\n2024Q1,1\n2024Q2,2\n"), Refusal("line 2", "--time-column none"));
}

TEST(TableTimes, RowsComeOutOldestFirstWithRepeatsInOrder) {
  EXPECT_EQ(ParseTable("time,v\n1,1\n3,4\n2,2\n2,3\n4,5\n").values, (std::vector<double>{1, 2, 3, 4, 5}));
  EXPECT_EQ(ParseTable("time,v\n4,5\n3,4\n2,3\n2,2\n1,1\n").values, (std::vector<double>{1, 2, 3, 4, 5}));
}

TEST(TableTimes, RowsAfterARebootAreNotMixedIntoThoseBefore) {
  std::string text = "time,v\n";
  for (int i = 0; i < 40; ++i) text += std::to_string(i % 20) + "," + std::to_string(i) + "\n";
  EXPECT_TRUE(std::ranges::is_sorted(ParseTable(text).values));
}

TEST(TableTimes, LocalTimesAcrossBothChangesGiveAnEvenGrid) {
  const int64_t spring_ns = *ParseTime("2024-03-31T01:00Z");
  const int64_t autumn_ns = *ParseTime("2024-10-27T01:00Z");
  for (const int64_t step_ns : {10 * kMinuteNs, 30 * kMinuteNs, kHourNs}) {
    std::vector<int64_t> grid;
    std::vector<std::string> rows;
    for (int64_t ns = spring_ns - kDayNs; ns < autumn_ns + kDayNs; ns += step_ns) {
      grid.push_back(ns);
      const int64_t offset_ns = ns >= spring_ns && ns < autumn_ns ? 2 * kHourNs : kHourNs;
      rows.push_back(FormatTime(ns + offset_ns).substr(0, 16) + "," + std::to_string(rows.size()) + "\n");
    }
    for (int direction = 0; direction < 2; ++direction, std::ranges::reverse(rows)) {
      std::string text;
      for (const std::string& row : rows) text += row;
      const Recording series = ParseTable(text, {.zone = TimeZone::Load("Europe/Berlin")});
      EXPECT_EQ(series.times_ns, grid);
      EXPECT_TRUE(std::ranges::is_sorted(series.values));
    }
  }
}

TEST(TableTimes, ATimeThatTheZoneSkippedShowsTheZoneIsWrong) {
  EXPECT_THAT(
      ReadTable("2024-03-31 01:30,1\n2024-03-31 02:30,2\n", {.zone = TimeZone::Load("Europe/Berlin")}),
      Refusal("02:30", "fixed offset"));
}

TEST(TableTimes, AZoneCanBeDemanded) {
  EXPECT_THAT(ReadTable("2024-01-31 23:30,1\n", {.zone_required = true}), Refusal("--timezone"));
  EXPECT_EQ(ReadTable("2024-01-31 23:30Z,1\n2024-02-01 00:00Z,2\n", {.zone_required = true}), kTwoTimes);
}

}  // namespace
}  // namespace takens
