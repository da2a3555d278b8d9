#include "unit/table/read_table.h"

namespace takens {
namespace {

constexpr const char* kThreeHours =
    "2024-01-31T22:00:00Z=1.5 2024-01-31T23:00:00Z=-2 2024-02-01T00:00:00Z=3.25";

// Writes the three hours under `head`. In `row`, @ is the time, % the value, ~ the value with a decimal comma
// and & the row's number.
std::string Saved(std::string head, std::string_view row, std::string_view foot = "") {
  const std::vector<std::vector<std::string>> rows = {{"2024-01-31 22:00:00", "1.5", "1,5", "1"},
                                                      {"2024-01-31 23:00:00", "-2", "-2", "2"},
                                                      {"2024-02-01 00:00:00", "3.25", "3,25", "3"}};
  for (const auto& cells : rows) {
    for (const char c : row) {
      const size_t cell = std::string_view("@%~&").find(c);
      head += cell == std::string_view::npos ? std::string(1, c) : cells[cell];
    }
  }
  return head.append(foot);
}

TEST(TableLayout, EveryWayOfSavingGivesTheSameSeries) {
  for (const std::string& text : {
           Saved("time,temp\n", "@,%\n"),
           Saved("", "@,%\n"),
           Saved("\ufeffTIME;TEMP\r\n", "@;~\r\n"),
           Saved("time\ttemp\r", "@\t~\r"),
           Saved("time|temp\n", "@ | %\n"),
           Saved("time, temp\n", "@,\t%\n"),
           Saved("time   temp\n", "  @   %\n"),
           Saved("date time temp\n", "@ ~\n"),
           Saved("\"time\",\"temp\"\n", "\"@\",\"~\"\n"),
           Saved("temp,time\n", "%,@\n"),
           Saved("time,temp,\n", "@,%,\n\n  \n", ",,\n,,\n"),
           Saved("sep=;\ntime;temp\n", "@;%\n"),
           Saved("Boiler report\n\nSerial,20481\nInterval,3600\ntime,temp\nUTC,degC\n", "@,%\n"),
           Saved("# Exported 2024-02-02, by \"me\n# time,temp\n", "@,%\n# a remark\n"),
           Saved("\"TOA5\",\"31\",\"CR1000\",\"31\",\"Std.05\"\n\"TIMESTAMP\",\"RECORD\",\"temp\"\n\"TS\","
                 "\"RN\",\"C\"\n\"\",\"\",\"Smp\"\n",
                 "\"@\",&,%\n"),
           Saved("\"time\",\"temp\"\n", "\"&\",\"@\",%\n"),
           Saved("\"temp\"\n", "\"@\",%\n"),
           Saved(",time,temp\n", "&,@,%\n"),
           Saved("#,time,temp\n", "&,@,%\n"),
           Saved("time,sensor_id,temp,remark\n", "@,7,%,\"one; two,\nthree\"\n"),
           Saved("time,temp\n", "@,%,unheaded remark\n"),
           Saved("time,temp\n", "@,%\n", "Total,2.75"),
           Saved("time,temp\n", "@,%\n\ufefftime,temp\n"),
           Saved("time,101\n", "@,%\n"),
           Saved("2024-02-02\ntime,temp\n", "@,%\n"),
           Saved("```csv\ntime,temp\n", "@,%\n", "```\n"),
           Saved("\"time\",\"temp\",\"spare\"\n", "\"&\",\"@\",%,\n"),
       }) {
    EXPECT_EQ(ReadTable(text), kThreeHours) << text;
    if (text.find("temp") != std::string::npos) {
      EXPECT_EQ(ReadTable(text, {.column = "Temp"}), kThreeHours) << text;
    }
  }
}

TEST(TableLayout, TablesWithoutTimes) {
  for (const std::string& text :
       {Saved("", "%\n"), Saved("value\n", "%\n\n"), Saved("value\n", "~\n"), Saved("", "~\n"),
        Saved("n,value\n", "&,%\n"), Saved("value\n-\n", "%\n"), Saved("Report\n\"\"\nvalue\n", "%\n"),
        Saved(",0\n", "&,%\n"), Saved("# x\n", "%\n"), Saved("", "& %\n")}) {
    EXPECT_EQ(ReadTable(text), "1.5 -2 3.25") << text;
  }
  EXPECT_EQ(ReadTable("7"), "7");
  EXPECT_EQ(ReadTable("Report\nsensor 1\n7\n8\n9\n", {.column = "sensor 1"}), "7 8 9");
  EXPECT_EQ(ReadTable("v\nNA\n# restarted\n7\n8\n"), "nan 7 8");
  EXPECT_EQ(ReadTable("2m temperature\n7\n8\n"), "7 8");
}

TEST(TableLayout, FindsAColumnByNameOrNumber) {
  const std::string text = Saved("time,Flow Rate (l/s),flow,FLOW\n", "@,%,&,0\n");
  for (const char* column : {"2", "Flow Rate (l/s)", "flow_rate", " flowRate "})
    EXPECT_EQ(ReadTable(text, {.column = column}), kThreeHours) << column;
  EXPECT_THAT(ReadTable(text, {.column = "flow"}), testing::EndsWith("=3"));
  EXPECT_THAT(ReadTable(text, {.column = "Flow"}), Refusal("matches the columns"));
  EXPECT_THAT(ReadTable(text, {.column = "level"}), Refusal("level", "2 \"Flow Rate (l/s)\""));
  EXPECT_THAT(ReadTable(text, {.column = "5"}), Refusal("matches no column"));
}

TEST(TableLayout, DoubtNamesTheFlagThatSettlesIt) {
  EXPECT_THAT(ReadTable(Saved("time,a,b\n", "@,%,&\n")), Refusal("2 \"a\", 3 \"b\"", "--column"));
  EXPECT_THAT(ReadTable(Saved("time,a,b\n", "@,% kW,&\n")), Refusal("--column"));
  const std::string two_times =
      "start,end,v\n2024-01-01 00:00,2024-01-01 01:00,5\n2024-01-01 01:00,2024-01-01 02:00,6\n";
  EXPECT_THAT(ReadTable(two_times), Refusal("--time-column"));
  EXPECT_EQ(ReadTable(two_times, {.time_columns = {"end"}}), "2024-01-01T01:00:00Z=5 2024-01-01T02:00:00Z=6");
  EXPECT_EQ(ReadTable(two_times, {.time_columns = {"none"}}), "5 6");
  EXPECT_THAT(ReadTable("1,5\n7,25\n"), Refusal("--column", "--decimal"));
  EXPECT_EQ(ReadTable("1,5\n7,25\n", {.decimal_mark = ','}), "1.5 7.25");
}

TEST(TableLayout, SeveralSensorsInOneTableAreNotMixed) {
  const std::string text = Saved("time,sensor,v\n", "@,pump,%\n@,fan,&\n");
  EXPECT_THAT(ReadTable(text), Refusal("\"sensor\"", "--where \"2=pump\""));
  EXPECT_EQ(ReadTable(text, {.where = {{"sensor", "pump"}}}), kThreeHours);
  EXPECT_THAT(ReadTable(text, {.where = {{"sensor", "valve"}}}), Refusal("valve"));
  EXPECT_EQ(ParseTable(Saved("time,sensor,v\n", "@,pump,%\n@,pump,&\n")).values.size(), 6);
}

TEST(TableLayout, SensorsWithTimesOfTheirOwnAreNotMixed) {
  // Longer than the head from which the layout is worked out.
  const auto rows = [](const std::string& sensor, int first_second, int step) {
    std::string text;
    for (int i = 0; i < 600; ++i) text += sensor + ",7," + std::to_string(first_second + i * step) + '\n';
    return text;
  };
  const std::string header = "entity_id,state,time\n";
  const auto refusal = Refusal("entity_id", "--where \"1=a\"");
  EXPECT_THAT(ReadTable(header + rows("a", 0, 10) + rows("b", 3, 10)), refusal);
  EXPECT_THAT(ReadTable(header + rows("a", 6000, -10) + rows("b", 6003, -10)), refusal);
  EXPECT_THAT(ReadTable(header + "a,7,1\nb,9,2\nb,8,5\na,6,7\n"), refusal);
  EXPECT_THAT(ReadTable("entity_id,state\na,7\nb,9\na,6\nb,8\n"), refusal);
  // One sensor has replaced another, and the logger has repeated its heading.
  EXPECT_EQ(ParseTable(header + rows("a", 0, 10) + header + rows("b", 6000, 10)).values.size(), 1200);
  EXPECT_EQ(ParseTable("status,v,time\nok,7,1\nlow,9,2\nok,8,5\nok,6,7\n").values.size(), 4);
}

TEST(TableLayout, AFaultyRowIsNeverPassedOver) {
  EXPECT_THAT(ReadTable(Saved("time,v\n2024-01-31 21:00,about 5\n", "@,%\n")), Refusal("line 2", "about 5"));
  EXPECT_THAT(ReadTable(Saved("time,v\n2024-01-41 21:00,5\n", "@,%\n")), Refusal("line 2", "2024-01-41"));
  EXPECT_THAT(ReadTable(Saved("v\nabout 5\n", "%\n")), Refusal("line 2"));
  EXPECT_THAT(ReadTable("a,b\n7,5,1\n3,25,2\n", {.column = "a"}), Refusal("line 2", "3 fields"));
  EXPECT_THAT(ReadTable("5\nERR\n6\n7\n"), Refusal("line 2", "--missing"));
  EXPECT_THAT(ReadTable(Saved("time,v\n", "@,~\n")), Refusal("line 2", "3 fields"));
  EXPECT_THAT(ReadTable(Saved("time,v\r\n", "@,%\r\n", ",7\r\n")), Refusal("line 5", "no time"));
  EXPECT_THAT(ReadTable(Saved("a b c\n", "& % 9\n", "4 9\n"), {.column = "b"}),
              Refusal("line 5", "2 fields"));
}

TEST(TableLayout, AStrayQuoteSwallowsNoRows) {
  EXPECT_THAT(ReadTable("v,note\n1,ok\n2,\"oops\n3,ok\n"), Refusal("line 3", "quote"));
  EXPECT_THAT(ReadTable("v,note\n1,ok\n2,\"oops\n3,\"ok\"\n4,ok\n"), Refusal("line 3", "quote"));
  EXPECT_EQ(ReadTable("v,note\n5,3\" pipe\n2,ok\n"), "5 2");
}

TEST(TableLayout, WhatIsNoTableIsRefused) {
  EXPECT_THAT(ReadTable(""), Refusal("empty"));
  EXPECT_THAT(ReadTable("time,value\n"), Refusal("no row of numbers"));
  EXPECT_THAT(ReadTable("v\nnan\nNA\n"), Refusal("every reading is missing"));
  EXPECT_THAT(ReadTable(std::string("\xff\xfev\0\n\0", 6)), Refusal("UTF-8"));
  EXPECT_THAT(ReadTable("1\n2\n" + std::string(300'000, '3')), Refusal("line 3", "limit"));
}

}  // namespace
}  // namespace takens
