#include "wire/decoder.h"

#include <gmock/gmock.h>

#include <random>

#include "takens/v1/takens.pb.h"
#include "text/duration.h"
#include "text/number.h"
#include "text/printable.h"
#include "unit/wire/lone_decoder.h"

namespace takens {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string Decoded(const PayloadOptions& options, std::string_view topic, std::string_view payload) {
  return Show(LoneDecoder(options).Decode(topic, payload, 1000));
}

auto IsRefusedFor(const char* cause) { return testing::AllOf(testing::StartsWith(" ! "), HasSubstr(cause)); }

std::string Batch(const std::string& stream, const std::vector<double>& values,
                  const std::vector<int64_t>& times_ns = {}) {
  v1::SampleBatch batch;
  v1::Samples& samples = *batch.add_streams();
  samples.set_stream(stream);
  samples.mutable_values()->Add(values.begin(), values.end());
  samples.mutable_times_ns()->Add(times_ns.begin(), times_ns.end());
  return batch.SerializeAsString();
}

template <class Number>
std::string Raw(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

const PayloadOptions kText{.format = Format::kText};
const PayloadOptions kJson{.format = Format::kJson};

TEST(Protobuf, ReadsEachSamplesAndIgnoresTheTopic) {
  EXPECT_EQ(Decoded({}, "topic", Batch("a", {0, 1.5}, {0, -7}) + Batch("b", {2})), "a: 0 1.5 @ 0 -7; b: 2");
}

TEST(Protobuf, CarriesResetAndBackfill) {
  v1::SampleBatch message;
  message.ParseFromString(Batch("a", {}) + Batch("b", {1}) + Batch("nothing", {}));
  message.mutable_streams(0)->set_reset(true);
  message.mutable_streams(1)->set_backfill_id(9);
  LoneDecoder decoder({});
  const DecodedBatch& batch = decoder.Decode("", message.SerializeAsString(), 0);
  ASSERT_EQ(Show(batch), "a:; b: 1");
  EXPECT_TRUE(batch[0].samples.reset);
  EXPECT_EQ(batch[0].kind, InputKind::kSamples);
  EXPECT_FALSE(batch[1].samples.reset);
  EXPECT_EQ(batch[1].kind, InputKind::kBackfill);
  EXPECT_EQ(batch[1].backfill_id, 9U);
}

TEST(Protobuf, AgreesWithTheLibraryOnWhichUnknownFieldsAreWellFormed) {
  // Field 2 in each of the eight wire types, the two ends of a group in field 3, and a field numbered 0.
  constexpr std::string_view kBytes = "\x10\x11\x12\x13\x14\x15\x16\x17\x1b\x1c\x01";
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string payload = Batch("a", {1});
    for (size_t size = random() % 10; size > 0; --size) payload += kBytes[random() % kBytes.size()];
    const bool parses = v1::SampleBatch().ParseFromString(payload);
    ASSERT_EQ(Decoded({}, "", payload) == "a: 1", parses) << Quoted(payload);
    accepted += parses;
  }
  EXPECT_GT(accepted, 2000);
  const std::string deep_groups = std::string(1'000'000, '\x13') + std::string(1'000'000, '\x14');
  EXPECT_THAT(Decoded({}, "", Batch("a", {1}) + deep_groups), IsRefusedFor("not a SampleBatch"));
}

TEST(Protobuf, SkipsFieldsOfALaterVersion) {
  EXPECT_EQ(Decoded({}, "", "\x10\x05" + Batch("a", {1}) + "\x1a\x02hi"), "a: 1");
}

TEST(Protobuf, OneBadSamplesCostsOnlyItself) {
  std::string bad_name = Batch("?", {2});
  bad_name[bad_name.find('?')] = '\xff';
  EXPECT_THAT(Decoded({}, "", Batch("a", {1}) + bad_name + Batch("", {3}) + Batch("b", {4})),
              testing::MatchesRegex("a: 1; b: 4 ! .*not UTF-8"));
}

TEST(Protobuf, AMessageCutAnywhereInsideASamplesIsRefusedWhole) {
  const std::string first = Batch("a", {1});
  const std::string both = first + Batch("b", {2, 3}, {4, 5});
  for (size_t size = first.size() + 1; size < both.size(); ++size) {
    EXPECT_THAT(Decoded({}, "", both.substr(0, size)), IsRefusedFor("not a SampleBatch"));
  }
}

TEST(Text, ReadsEveryFormOfLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"21.5", "sensor: 21.5"},
      {"a/b +21.5\r\n", "a/b: 21.5"},
      {"21.5 1798761600", "sensor: 21.5 @ 1798761600000000000"},
      {"10001 21.5 1798761600123", "10001: 21.5 @ 1798761600123000000"},
      {" a\t-1e3  1798761600.123456789 ", "a: -1000 @ 1798761600123456789"},
      {"a 1 2027-01-01 01:00:00+01:00", "a: 1 @ 1798761600000000000"},
      {"a N/A", "a: nan"},
      {"a 1\0"s, "a: 1"},
      {"a 1\na 2\n\nb 3\nb 4 5", "a: 1 2; b: 3; b: 4 @ 5000000000"},
  };
  for (const auto& [payload, expected] : cases) EXPECT_EQ(Decoded(kText, "", payload), expected);
}

TEST(Text, RefusesTheWholeMessageForOneBadLine) {
  for (const char* payload :
       {"a", "a 1,5", "a 1.5kW", "a 1 soon", "a 1 01/02/2024", "a 1\nb", "{\"value\": 1}"}) {
    EXPECT_THAT(Decoded(kText, "", payload), IsRefusedFor("[NAME] VALUE [TIME]")) << payload;
  }
  EXPECT_THAT(Decoded(kText, "", " \n"), IsRefusedFor("blank"));
}

TEST(Text, TakesItsTimeUnitAndZone) {
  const PayloadOptions options{
      .format = Format::kText, .time_unit_ns = kMillisecondNs, .timezone = "Europe/Berlin"};
  EXPECT_EQ(Decoded(options, "a", "1 5\n2 2027-01-01T01:00"), "a: 1 2 @ 5000000 1798761600000000000");
}

TEST(Names, ComeFromTheTopicUnlessAPatternSaysOtherwise) {
  EXPECT_EQ(Decoded(kText, "plant\0"s, "temp 1"), "plant: 1");
  EXPECT_EQ(Decoded({.format = Format::kText, .stream = "{topic}/{name}"}, "plant", "temp 1"),
            "plant/temp: 1");
  EXPECT_EQ(Decoded({.format = Format::kText, .stream = "{name}"}, "{topic}", "1"), "{topic}: 1");
  EXPECT_THAT(Decoded(kText, "\xc3", "1"), IsRefusedFor("not UTF-8"));
  EXPECT_THAT(Decoded(kText, std::string(256, 'a'), "1"), IsRefusedFor("255"));
}

TEST(Json, NeedsNoMappingForABareNumberOrAValueKey) {
  const std::pair<std::string, std::string> cases[] = {
      {"21.5", "t: 21.5"},
      {"[1, 2, null]", "t: 1 2 nan"},
      {R"({"note": "\"\\", "value": [NaN, -Infinity, "Infinity", 1]})", "t: nan nan inf 1"},
      {R"({"unit": "C", "more": {"value": 9}, "value": 0})", "t: 0"},
      {R"({"value": "21.5", "timestamp": "2027-01-01T00:00:00Z"})", "t: 21.5 @ 1798761600000000000"},
      {R"({"ts": 2, "time": 3, "value": true})", "t: 1 @ 2000000000"},
      {R"({"value": [1, 2], "time": [3, 4]})", "t: 1 2 @ 3000000000 4000000000"},
  };
  for (const auto& [payload, expected] : cases) EXPECT_EQ(Decoded(kJson, "t", payload), expected);
  EXPECT_EQ(Decoded(kJson, "", R"(a/b {"value": 1})"), "a/b: 1");
}

TEST(Json, KeepsEveryDigit) {
  std::mt19937_64 random(1);
  LoneDecoder decoder(kJson);
  for (int i = 0; i < 2000; ++i) {
    const double value = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), i % 400 - 200);
    std::string digits;
    AppendNumber(digits, value);
    const std::string payload = R"({"ts": 1798761600.123456789, "value": )" + digits + "}";
    ASSERT_EQ(Show(decoder.Decode("a", payload, 0)), "a: " + digits + " @ 1798761600123456789");
  }
}

TEST(Json, FollowsPointersThroughArraysAndEscapes) {
  const PayloadOptions options{.format = Format::kJson,
                               .fields = {{"/a~1b/~0", "{topic}/x"}, {"/list/1/v", "y"}, {"/absent", "z"}},
                               .time_pointers = {"/list/2"},
                               .time_required = true,
                               .time_unit_ns = 1};
  EXPECT_EQ(Decoded(options, "t", R"({"list": [{"v": 1}, {"v": 2}, 7], "a\/b": {"~": 3}})"),
            "t/x: 3 @ 7; y: 2 @ 7");
  EXPECT_EQ(Decoded(options, "t", R"({"list": [0, {"v": "off"}, 7], "a/b": {"~": 3}})"),
            R"(t/x: 3 @ 7 ! "off" at "/list/1/v" is not a number)");
  EXPECT_THAT(Decoded(options, "t", R"({"absent": 1})"), IsRefusedFor("no time at \"/list/2\""));
}

TEST(Json, RefusesWithTheCauseAndThenReadsTheNextMessage) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"value": 1)", "not JSON"},
      {R"({"value": 1} 2)", "not JSON"},
      {"21.5 1798761600", "not JSON"},
      {R"({"level": 1})", "--map"},
      {R"({"value": 1, "ts": "noon"})", "not a time"},
      {R"({"value": [1, 2], "ts": 5})", "2 value(s)"},
      {std::string(33, '[') + std::string(33, ']'), "32 deep"},
  };
  LoneDecoder decoder(kJson);
  for (const auto& [payload, cause] : cases) {
    EXPECT_THAT(Show(decoder.Decode("a", payload, 0)), IsRefusedFor(cause)) << payload;
    EXPECT_EQ(Show(decoder.Decode("a", R"({"value": 4})", 0)), "a: 4");
  }
}

TEST(Arrays, AreSplitIntoChannels) {
  EXPECT_EQ(Decoded({.format = Format::kF64}, "", Raw<double>({0.1, -2})), "sensor: 0.1 -2");
  const PayloadOptions stereo{.format = Format::kF32, .channels = 2};
  EXPECT_EQ(Decoded(stereo, "iq", Raw<float>({1, 2, 3, 4.5})), "iq/0: 1 3; iq/1: 2 4.5");
  EXPECT_THAT(Decoded(stereo, "iq", Raw<float>({1, 2, 3})), IsRefusedFor("not a multiple of 8"));
}

TEST(Decoder, StampsOnlySamplesThatHaveNoTime) {
  EXPECT_EQ(Decoded({.stamp = true}, "", Batch("a", {1}) + Batch("b", {2}, {5})), "a: 1 @ 1000; b: 2 @ 5");
}

TEST(Decoder, TakesASampleBatchBesideAnotherFormatIfAsked) {
  const PayloadOptions options{.format = Format::kText, .also_protobuf = true};
  EXPECT_EQ(Decoded(options, "", Batch("a", {1})), "a: 1");
  EXPECT_EQ(Decoded(options, "", "\nb 2"), "b: 2");
}

TEST(Decoder, RefusesTooManyRuns) {
  std::string payload;
  for (size_t i = 0; i <= kMaxPartsPerMessage / 2; ++i) payload += "a 1\nb 1\n";
  EXPECT_THAT(Decoded(kText, "", payload), IsRefusedFor("runs of samples"));
}

TEST(Decoder, AnyDamageGivesSamplesOrAPrintableCause) {
  const std::pair<Format, std::string> seeds[] = {{Format::kProtobuf, Batch("é", {1, 2}, {3, 4})},
                                                  {Format::kText, "é 1 2027-01-01T00:00Z\n2 3"},
                                                  {Format::kJson, R"(é {"value": [1, "2"], "ts": [3, 4e0]})"},
                                                  {Format::kF32, Raw<float>({1, 2})}};
  std::mt19937 random(2);
  for (const auto& [format, seed] : seeds) {
    LoneDecoder decoder({.format = format, .also_protobuf = true, .sample_rate_hz = 3});
    for (int i = 0; i < 5000; ++i) {
      std::string payload = seed.substr(0, seed.size() - random() % 2);
      for (int edits = 1 + i % 4; edits > 0; --edits)
        payload[random() % payload.size()] = static_cast<char>(random());
      const DecodedBatch& batch = decoder.Decode("", payload, i);
      ASSERT_EQ(Printable(batch.error()), batch.error());
      if (format != Format::kProtobuf) {
        ASSERT_TRUE(batch.size() > 0 || !batch.error().empty());
      }
    }
  }
}

}  // namespace
}  // namespace takens
