#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "unit/wire/lone_decoder.h"

namespace takens {
namespace {

using testing::HasSubstr;

std::string Keyed(const std::string& key, const std::string& label, double value) {
  std::string text = "{\"" + key + "\": " + label + ", \"value\": ";
  AppendNumber(text, value);
  return text + '}';
}

TEST(SensorRouter, TheFirstNameKeepsTheTopicsStreamThroughARestart) {
  LoneDecoder decoder({.format = Format::kText});
  const DecodedBatch& batch = decoder.Decode("boiler", "temp 20\npressure 1000\ntemp 21");
  EXPECT_EQ(Show(batch), "boiler: 20; boiler/pressure: 1000; boiler: 21");
  EXPECT_THAT(batch.notice(), HasSubstr("boiler/pressure"));
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("boiler", "flow 3\npressure 999\ntemp 22")),
            "boiler/flow: 3; boiler/pressure: 999; boiler: 22");
  EXPECT_EQ(decoder.Decode("boiler", "pressure 998").notice(), "");
  EXPECT_EQ(Show(decoder.Decode("other", "pressure 5")), "other: 5");
}

TEST(SensorRouter, AMalformedMessageClaimsNothing) {
  LoneDecoder decoder({.format = Format::kText});
  decoder.Decode("t", "error 5\nrebooting");
  EXPECT_EQ(Show(decoder.Decode("t", "temp 1")), "t: 1");
}

TEST(SensorRouter, ReadingsWithNoNameAreTheTopics) {
  LoneDecoder decoder({.format = Format::kText});
  EXPECT_EQ(Show(decoder.Decode("t", "20\npressure 1000\nt 21")), "t: 20; t/pressure: 1000; t: 21");
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("t", "flow 3")), "t/flow: 3");
  EXPECT_THAT(decoder.Decode("u", "temp 20\n21").notice(), HasSubstr("no name"));
}

TEST(SensorRouter, AForgottenStreamGoesToTheNextNewName) {
  LoneDecoder decoder({.format = Format::kText});
  decoder.Decode("t", "old 1\nother 2");
  decoder.sensors().Forget("t");
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("t", "other 2\nnew 1")), "t/other: 2; t: 1");
  decoder.Decode("u", "5");
  decoder.sensors().Forget("u");
  EXPECT_EQ(Show(decoder.Decode("u", "new 1")), "u: 1");
}

TEST(SensorRouter, ABranchStandsWhereTheTopicDoes) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"site/{topic}/x", "t", "site/t/x: 1; site/t/b/x: 2"},
      {"fixed", "t", "fixed: 1; fixed/b: 2"},
      {"fixed", "", "fixed: 1; fixed/b: 2"},
      {"{topic}/{name}", "t", "t/a: 1; t/b: 2"},
      {"{topic}!", "", "a!: 1; b!: 2"}};
  for (const auto& [pattern, topic, expected] : cases)
    EXPECT_EQ(Show(LoneDecoder({.format = Format::kText, .stream = pattern}).Decode(topic, "a 1\nb 2")),
              expected);
}

TEST(SensorRouter, ABranchThatCannotBeNamedCostsOnlyItself) {
  LoneDecoder decoder({.format = Format::kText, .timezone = "Europe/Berlin"});
  const std::string payload = "a 1\n" + std::string(255, 'b') + " 2 5\n\xff 3\nc 4 1970-01-01T01:00:01";
  EXPECT_THAT(Show(decoder.Decode("t", payload)),
              testing::MatchesRegex("t: 1; t/c: 4 @ 1000000000 ! .*255.*"));
}

TEST(SensorRouter, JsonNamesItsSensorBeforeTheDocumentOrUnderAUsualKey) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(a {"value": 1})", R"(7 {"value": 2})"},
      {R"({"sensor": "a", "value": 1})", R"({"value": 2, "sensor": "7"})"},
      {R"({"deviceId": 6, "value": 1})", R"({"deviceId": 7, "value": 2})"},
      {R"({"device": {"name": "a"}, "value": 1})", R"({"device": {"name": "7"}, "value": 2})"}};
  for (const auto& [first, second] : cases) {
    LoneDecoder decoder({.format = Format::kJson});
    EXPECT_EQ(Show(decoder.Decode("t", first)), "t: 1");
    EXPECT_EQ(Show(decoder.Decode("t", second)), "t/7: 2");
  }
  LoneDecoder decoder({.format = Format::kJson});
  EXPECT_EQ(Show(decoder.Decode("", R"({"probe": "n", "name": "a", "value": 1})")), "sensor: 1");
  EXPECT_EQ(Show(decoder.Decode("", R"({"name": "a", "probe": "n", "value": 2})")), "sensor: 2");
  EXPECT_EQ(Show(decoder.Decode("", R"({"name": "a", "probe": "m", "value": 3})")), "sensor/a/m: 3");
}

TEST(SensorRouter, AnyJsonKeyWhoseValuesTakeTurnsNamesTheSensor) {
  for (const auto& [key, a, b] : {std::tuple("raum", R"("a")", R"("7")"), {"id", "6", "7"}}) {
    LoneDecoder decoder({.format = Format::kJson});
    int mixed = 0;
    for (int i = 0; i < 50; ++i) {
      EXPECT_EQ(decoder.Decode("t", Keyed(key, a, 20))[0].stream, "t");
      mixed += decoder.Decode("t", Keyed(key, b, 1000))[0].stream == "t";
    }
    EXPECT_LE(mixed, 4);
    decoder.Restart();
    EXPECT_EQ(Show(decoder.Decode("t", Keyed(key, b, 1000))), "t/7: 1000");
  }
}

TEST(SensorRouter, ClearLevelsOverruleAKeysName) {
  std::mt19937 random(1);
  using Pick = std::function<bool(int)>;
  const Pick in_turn = [](int i) { return i % 2 == 1; };
  const std::tuple<const char*, const char*, const char*, Pick> cases[] = {
      {"tank", "1", "2", in_turn},
      {"idx", "7", "8", in_turn},
      {"index", R"("a")", R"("b")", in_turn},
      {"room", R"("up")", R"("down")", in_turn},
      {"host", R"("a")", R"("b")", in_turn},
      {"ch", "1", "2", [&](int) { return random() % 2 == 0; }},
      {"room", R"("a")", R"("b")", [](int i) { return i / 10 % 2 == 1; }},
      {"room", R"("a")", R"("b")", [&](int) { return random() % 12 == 0; }}};
  for (const auto& [key, a, b, pick] : cases) {
    LoneDecoder decoder({.format = Format::kJson});
    decoder.Decode("t", Keyed(key, a, 20));
    for (int i = 0; i < 300; ++i) {
      const bool second = pick(i);
      decoder.Decode("t",
                     Keyed(key, second ? b : a, (second ? 1000 : 20) + std::normal_distribution()(random)));
    }
    EXPECT_EQ(Show(decoder.Decode("t", Keyed(key, a, 20))), "t: 20") << key;
    EXPECT_NE(decoder.Decode("t", Keyed(key, b, 1000))[0].stream, "t") << key;
  }
}

TEST(SensorRouter, EachOfTwoKeysMayTellSensorsApart) {
  LoneDecoder decoder({.format = Format::kJson});
  std::map<std::string, int> sensor_of;
  for (int i = 0; i < 2000; ++i) {
    const int sensor = i % 4;
    const std::string labels = std::string(sensor / 2 == 0 ? R"("a")" : R"("b")") +
                               (sensor % 2 == 0 ? R"(, "what": "x")" : R"(, "what": "y")");
    if (i == 1990) decoder.Restart();
    const DecodedBatch& batch =
        decoder.Decode("t", Keyed("site", labels, std::array{20, 1000, 40, 1020}[sensor] + std::sin(i)));
    if (i < 1000) continue;
    ASSERT_EQ(sensor_of.emplace(batch[0].stream, sensor).first->second, sensor) << i;
  }
  EXPECT_EQ(sensor_of.size(), 4);
  EXPECT_EQ(sensor_of.at("t"), 0);
}

TEST(SensorRouter, ManyMeasurementsHideNoId) {
  std::string others;
  for (int i = 0; i < 20; ++i) others += ", \"m" + std::to_string(i) + "\": 5";
  LoneDecoder decoder({.format = Format::kJson});
  std::string stream;
  for (int i = 0; i < 50; ++i) {
    const std::string labels = "5" + others + R"(, "id": )" + std::to_string(i % 2);
    stream = decoder.Decode("t", Keyed("battery", labels, i % 2 == 0 ? 20 : 1000))[0].stream;
  }
  EXPECT_EQ(stream, "t/1");
}

TEST(SensorRouter, LevelsThatTouchAreMixedWithARareNotice) {
  std::mt19937 random(1);
  LoneDecoder decoder({.format = Format::kJson});
  std::vector<std::string> notices;
  for (int i = 0; i < 10'000; ++i) {
    const bool second = random() % 2 == 0;
    const DecodedBatch& batch = decoder.Decode(
        "t", Keyed("mac", second ? R"("b")" : R"("a")", second + std::uniform_real_distribution()(random)));
    ASSERT_EQ(batch[0].stream, "t");
    if (!batch.notice().empty()) notices.push_back(batch.notice());
  }
  EXPECT_EQ(notices.size(), 5);
  EXPECT_THAT(notices, testing::Each(testing::AllOf(HasSubstr("/mac"), HasSubstr("--name-pointer"))));
}

TEST(SensorRouter, ATopicThatIsAlsoABranchIsNoticed) {
  LoneDecoder decoder({.format = Format::kText});
  decoder.Decode("t", "a 1\nb 2");
  EXPECT_THAT(decoder.Decode("t/b", "3").notice(), HasSubstr("--stream-name"));
  decoder.Decode("u/b", "3");
  EXPECT_THAT(decoder.Decode("u", "a 1\nb 2").notice(), HasSubstr("--stream-name"));
}

TEST(SensorRouter, ErrorCodesAtRandomBesideASmoothSeriesSplitNothing) {
  std::mt19937 random(1);
  LoneDecoder decoder({.format = Format::kJson});
  for (int i = 0; i < 20'000; ++i) {
    const std::string payload = random() % 6 == 0 ? Keyed("result", R"("x")", -999)
                                                  : Keyed("result", R"("y")", 20 + std::sin(i / 30.0));
    ASSERT_EQ(decoder.Decode("t", payload)[0].stream, "t") << i;
  }
}

TEST(SensorRouter, ABusyKeyHidesNoSensorThatComesLater) {
  LoneDecoder decoder({.format = Format::kJson});
  std::string stream;
  for (int i = 0; i < 400; ++i) {
    const bool second = i > 380 && i % 2 == 1;
    const std::string labels = (second ? R"("b", "rssi": )" : R"("a", "rssi": )") + std::to_string(i % 7);
    stream = decoder.Decode("t", Keyed("room", labels, second ? 1000 : 20))[0].stream;
  }
  EXPECT_EQ(stream, "t/b");
}

TEST(SensorRouter, HowAMessageCameSplitsNothing) {
  std::mt19937 random(1);
  LoneDecoder decoder({.format = Format::kJson});
  for (int i = 0; i < 20'000; ++i) {
    const double value = std::normal_distribution(50.0, 5.0)(random);
    for (const auto& [topic, payload] :
         {std::pair("a", Keyed("gateway", i % 2 == 0 ? R"("x")" : R"("y")", value)),
          {"b", Keyed("node", random() % 2 == 0 ? R"("x")" : R"("y")", value)},
          {"c", Keyed("host", i < 200 ? R"("x")" : R"("y")", i < 250 ? value : 2 * value)},
          {"d", Keyed("rounded", std::to_string(std::lround(value)), value)},
          {"e", i % 9 == 0 ? Keyed("status", R"("x")", -999) : Keyed("status", R"("y")", value)},
          {"f", i % 12 == 0 ? Keyed("result", R"("x")", -999) : Keyed("result", R"("y")", value)}}) {
      ASSERT_EQ(decoder.Decode(topic, payload)[0].stream, topic) << i;
    }
  }
}

TEST(SensorRouter, ASensorMayGainANameUnlessItsNamelessReadingsGoOn) {
  LoneDecoder decoder({.format = Format::kJson});
  decoder.Decode("t", "20");
  EXPECT_EQ(Show(decoder.Decode("t", Keyed("device", R"("far")", 1000))), "t/far: 1000");
  EXPECT_EQ(Show(decoder.Decode("t", Keyed("device", R"("x")", 20.5))), "t: 20.5");
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("t", Keyed("device", R"("x")", 30))), "t: 30");
  EXPECT_THAT(decoder.Decode("t", "20").notice(), HasSubstr("t/x"));
  EXPECT_EQ(Show(decoder.Decode("t", Keyed("device", R"("x")", 20))), "t/x: 20");
}

TEST(SensorRouter, ANamelessSensorKeepsItsStreamThroughARestart) {
  LoneDecoder decoder({.format = Format::kText});
  decoder.Decode("t", "20");
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("t", "pressure 1000\n20")), "t/pressure: 1000; t: 20");
}

TEST(SensorRouter, AStatusOrAMessageNumberSplitsNothing) {
  std::mt19937 random(1);
  LoneDecoder decoder({.format = Format::kJson});
  for (int i = 0; i < 20'000; ++i) {
    const double value = std::normal_distribution(20.0, 1.0)(random);
    for (const auto& [topic, payload] :
         {std::pair("a", Keyed("status", i % 2 == 0 ? R"("x")" : R"("y")", i % 2)),
          {"b", Keyed("door", i % 2 == 0 ? R"("open")" : R"("closed")", i % 2)},
          {"c", Keyed("id", std::to_string(i % 256), value)},
          {"d", Keyed("wind", std::array{R"("N")", R"("E")", R"("S")"}[random() % 3], value)},
          {"e", Keyed("feel", value > 20 ? R"("warm")" : R"("cool")", value)}}) {
      ASSERT_EQ(decoder.Decode(topic, payload)[0].stream, topic) << i;
    }
  }
}

TEST(SensorRouter, APointerSaysWhereTheNameIsOrThatThereIsNone) {
  LoneDecoder stated({.format = Format::kJson, .stream = "{topic}/{name}", .name_pointer = "/status"});
  EXPECT_EQ(Show(stated.Decode("t", R"({"status": "a", "sensor": "x", "value": 1})")), "t/a: 1");
  LoneDecoder none({.format = Format::kJson, .name_pointer = ""});
  for (const char* label : {R"("a")", R"("b")"})
    EXPECT_EQ(Show(none.Decode("t", Keyed("name", label, 1))), "t: 1");
}

TEST(SensorRegister, AFloodOfNamesIsBoundedAndDisplacesNoLiveSensor) {
  SensorRegister sensors;
  size_t saved = 0;
  sensors.SaveWith([&](std::string_view, std::string_view record) { record.empty() ? --saved : ++saved; });
  for (size_t i = 0; i < 3 * kRecentNames; ++i) {
    sensors.Update(std::to_string(i), [](SensorRecord& record) { record.name = "a"; });
    ASSERT_NE(sensors.Find("0"), nullptr);
  }
  EXPECT_LE(saved, 2 * kRecentNames);
}

TEST(SensorRegister, AFloodOfNamesDisplacesOnlyTheRecordsOfStreamsThatAreGone) {
  SensorRegister sensors;
  sensors.KeepWhile([](std::string_view stream) { return stream == "asleep"; });
  const auto name = [](SensorRecord& record) { record.name = "first"; };
  for (const char* stream : {"asleep", "refused"}) sensors.Update(stream, name);
  for (size_t i = 0; i < 3 * kRecentNames; ++i) sensors.Update(std::to_string(i), name);
  EXPECT_EQ(sensors.Find("refused"), nullptr);
  ASSERT_NE(sensors.Find("asleep"), nullptr);
  EXPECT_EQ(sensors.Find("asleep")->name, "first");
}

}  // namespace
}  // namespace takens
