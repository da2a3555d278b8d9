#include "service_config/source_settings.h"

#include <gmock/gmock.h>

namespace takens {
namespace {

SourceSettings Filtered(const PayloadOptions& payload, Words topics, Words excluded = {}) {
  return {.payload = payload, .topics = GlobSet(std::move(topics)), .excluded = GlobSet(std::move(excluded))};
}

TEST(GlobSet, MatchesShellPatternsAcrossSlashes) {
  const GlobSet globs({"plant/*", "temp?", "t[12]", "boiler"});
  for (const char* name : {"plant/a/b", "temp1", "t2", "t[12]", "boiler"})
    EXPECT_TRUE(globs.Matches(name)) << name;
  for (const char* name : {"plant", "temp10", "t3", "boiler2", ""}) EXPECT_FALSE(globs.Matches(name)) << name;
}

TEST(SourceSettings, APatternFitsTheNameOrOutsideProtobufTheTopic) {
  const SourceSettings json = Filtered({.format = Format::kJson}, {"plant/*"}, {"*/debug"});
  EXPECT_TRUE(json.Takes("plant/a", ""));
  EXPECT_TRUE(json.Takes("cellar", "plant/a"));
  EXPECT_FALSE(json.Takes("plant/a/debug", "plant/a"));
  EXPECT_FALSE(json.Takes("cellar", "office"));
  EXPECT_FALSE(Filtered({}, {"plant/*"}).Takes("cellar", "plant/a"));
}

TEST(SourceSettings, FiltersAtTheSocketOnlyWhereNoWantedStreamIsLost) {
  const Words topics = {"plant/*/level", "boiler"};
  EXPECT_EQ(Filtered({.format = Format::kText}, topics).SocketPrefixes(), (Words{"boiler", "plant/"}));
  const PayloadOptions others[] = {{.format = Format::kProtobuf},
                                   {.format = Format::kText, .stream = "{name}"},
                                   {.format = Format::kText, .fallback_stream = "boiler"},
                                   {.format = Format::kJson, .fields = {{"/a", "boiler"}}},
                                   {.format = Format::kF32, .channels = 2}};
  for (const PayloadOptions& payload : others)
    EXPECT_EQ(Filtered(payload, topics).SocketPrefixes(), Words{""});
}

}  // namespace
}  // namespace takens
