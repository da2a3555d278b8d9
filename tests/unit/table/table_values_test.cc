#include "unit/table/read_table.h"

namespace takens {
namespace {

TEST(TableValues, MissingReadingsKeepTheirSteps) {
  EXPECT_EQ(ReadTable("v\nNA\n1\nn/a\n#N/A\n#DIV/0!\n\"\"\n-inf\nNaN\n2\n"),
            "nan 1 nan nan nan nan nan nan 2");
  EXPECT_EQ(ReadTable("n,v\n1,\n2,5\n3\n4,6\n"), "nan 5 nan 6");
}

TEST(TableValues, MissingCodesMatchAsTextOrAsNumbers) {
  EXPECT_EQ(ReadTable("v;x\nerr;a\n1,5;a\n-200,0;a\n-200;a\n", {.missing = {"-200", "ERR"}}),
            "nan 1.5 nan nan");
}

TEST(TableValues, TheRestOfTheColumnSaysWhatAMarkMeans) {
  EXPECT_EQ(ReadTable("v\tx\n1,234\ta\n0,5\ta\n"), "1.234 0.5");
  EXPECT_EQ(ReadTable("v\tx\n1,234\ta\n1,000.5\ta\n"), "1234 1000.5");
  EXPECT_EQ(ReadTable("v;x\n1.234;a\n7,5;a\n"), "1234 7.5");
  EXPECT_EQ(ReadTable("v\n1 234,5\n2 000\n"), "1234.5 2000");
}

TEST(TableValues, EvidenceCountsHoweverLateItComes) {
  std::string text = "v;x\n";
  for (int i = 0; i < 200'000; ++i) text += "1.234;a\n";
  EXPECT_EQ(ParseTable(text).values.front(), 1.234);
  EXPECT_EQ(ParseTable(text + "7,5;a\n").values.front(), 1234);
}

TEST(TableValues, CustomDecidesWhereNothingSpeaksAgainstIt) {
  EXPECT_EQ(ReadTable("v,x\n18.771,a\n18.200,a\n"), "18.771 18.2");
  EXPECT_EQ(ReadTable("v;x\n120.771;a\n120;a\n"), "120.771 120");
  EXPECT_EQ(ReadTable("v;x\n18,771;a\n18,200;a\n"), "18.771 18.2");
}

TEST(TableValues, ADoubtfulMarkNeedsTheFlag) {
  for (const char* text : {"v,x\n\"1,234\",a\n", "v;x\n987;a\n1,234;a\n", "v\n1,234\n", "v;x\n1,234;0.5\n"}) {
    EXPECT_THAT(ReadTable(text, {.column = "v"}), Refusal("1,234", "--decimal")) << text;
    EXPECT_THAT(ReadTable(text, {.column = "v", .decimal_mark = '.'}), testing::EndsWith("1234")) << text;
    EXPECT_THAT(ReadTable(text, {.column = "v", .decimal_mark = ','}), testing::EndsWith("1.234")) << text;
  }
  EXPECT_THAT(ReadTable("v\n1.5\n", {.decimal_mark = ','}), Refusal("line 2", "--decimal"));
}

TEST(TableValues, AUnitInACellIsNotCutOffInSilence) {
  EXPECT_THAT(ReadTable("v,x\n1,a\n1.5kW,a\n2,a\n"), Refusal("line 3", "1.5kW"));
}

}  // namespace
}  // namespace takens
