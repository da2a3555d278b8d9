#include "text/printable.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1b[2J\nb\u009b\u202e"), "a\\x1b[2J\\nb\\x9b\\u202e");
  EXPECT_EQ(Printable(std::string("\0\xff", 2)), "\\x00\\xff");
}

TEST(Printable, LeavesOrdinaryTextAlone) {
  for (const char* text : {"plant/tank 1", "Temp, \u00b0C \u6e29\u5ea6", R"(say "hi" C:\new)"})
    EXPECT_EQ(Printable(text), text);
  EXPECT_EQ(Printable(Printable("a\nb")), "a\\nb");
}

TEST(Printable, QuotedIsCutShort) {
  EXPECT_EQ(Quoted("a\"b"), R"("a\"b")");
  EXPECT_LT(Quoted(std::string(100000, 'x')).size(), 130);
}

TEST(Printable, CsvFieldIsNeverAFormulaOrTwoFields) {
  EXPECT_EQ(CsvField("tank"), "tank");
  EXPECT_EQ(CsvField("=A1"), "'=A1");
  EXPECT_EQ(CsvField("a,\"b\"\n"), R"("a,""b""\n")");
}

}  // namespace
}  // namespace takens
