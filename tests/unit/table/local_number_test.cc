#include "table/local_number.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

TEST(LocalNumber, ReadsEachCountrysSpelling) {
  for (const char* text :
       {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1\u00a0234,5", "1'234.5", "1,2345e3"}) {
    const auto number = ParseLocalNumber(text);
    ASSERT_TRUE(number) << text;
    EXPECT_EQ(number->value, 1234.5) << text;
    EXPECT_FALSE(number->doubtful) << text;
  }
  EXPECT_EQ(ParseLocalNumber("-1,234,567")->value, -1234567);
  for (const char* text : {"1,23,4", "1.2.3", "12 34", "1,", "1,234.5.6", "0,123,456"})
    EXPECT_FALSE(ParseLocalNumber(text)) << text;
}

TEST(LocalNumber, OnlyAPossibleGroupIsDoubtful) {
  EXPECT_TRUE(ParseLocalNumber("-12,345")->doubtful);
  for (const char* text : {"0,123", "1234,567", "1,23", "1,2345"})
    EXPECT_FALSE(ParseLocalNumber(text)->doubtful) << text;
}

}  // namespace
}  // namespace takens
