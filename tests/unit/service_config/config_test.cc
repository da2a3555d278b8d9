#include "service_config/config.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "config/flags.h"

namespace takens {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class ConfigTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void Write(const char* name, const std::string& text) const { std::ofstream(folder_ / name) << text; }

  Config Load(const std::string& toml, const std::string& flags = "") const {
    Write("a.toml", toml);
    CLI::App command;
    Layer layer;
    AddDaemonFlags(command, layer);
    command.parse(flags);
    return LoadConfig(folder_ / "a.toml", layer);
  }

  const std::filesystem::path folder_ = testing::TempDir() + "takens-config-" + std::to_string(getpid());
};

TEST_F(ConfigTest, TheDefaultsAreOnLoopbackAndSaveState) {
  const Config config = Load("");
  EXPECT_EQ(config.ingest.endpoint, "tcp://127.0.0.1:7570");
  EXPECT_EQ(config.daemon.startup.publish, "tcp://127.0.0.1:7571");
  EXPECT_EQ(config.daemon.startup.http, (HostPort{"127.0.0.1", 7572}));
  EXPECT_TRUE(config.daemon.startup.state_dir.is_absolute());
  EXPECT_EQ(config.streams.For("a").settings, StreamSettings());
}

TEST_F(ConfigTest, OneZoneServesTheInputsAndTheCalendars) {
  const Config config =
      Load("[[stream]]\nmatch = 'far'\ntimezone = 'Asia/Tokyo'", "--timezone Europe/Berlin");
  EXPECT_EQ(config.ingest.payload.timezone, "Europe/Berlin");
  EXPECT_EQ(config.streams.For("near").settings.civil.zone.name(), "Europe/Berlin");
  EXPECT_EQ(config.streams.For("far").settings.civil.zone.name(), "Asia/Tokyo");
  EXPECT_EQ(Load("timezone = '+02:00'").streams.For("a").settings.civil.zone.name(), "+02:00");
}

TEST_F(ConfigTest, HolidaysAreReadOnceAndAsPeopleSaveThem) {
  for (const char* text :
       {"2024-12-25\n2025-01-01\n",
        ("\xEF\xBB\xBF# Closed\r\ndate,name\r\n2025-01-01,New Year\r\n\r\n"
         "2024-12-25,\"Christmas, 1st\" # paid\r\n,\r\n"),
        "Holidays 2024\nChristmas;25.12.2024\nNew Year;01.01.2025", "12/25/2024\r1/1/2025\r1/1/2025\r",
        "Dec 25, 2024\n1 January 2025\tNew Year\n", "2024-12-25T00:00:00+01:00\n2025-01-01 00:00:00\n"}) {
    Write("days.txt", text);
    const Config config =
        Load("[[stream]]\nmatch = '*'\nholidays = 'days.txt'\n[[stream]]\nmatch = 'b'\nholidays = 'none'");
    std::filesystem::remove(folder_ / "days.txt");
    EXPECT_EQ(config.streams.For("a").settings.civil.holidays, std::vector({20082, 20089})) << text;
    EXPECT_TRUE(config.streams.For("b").settings.civil.holidays.empty());
  }
}

TEST_F(ConfigTest, AFaultInTheHolidaysIsNamedWithItsLine) {
  const auto load = [&] { Load("holidays = 'days.txt'"); };
  EXPECT_THAT(load, ThrowsMessage<ConfigError>(HasSubstr("cannot read the holidays file")));
  for (const auto& [text, fault] :
       {std::pair("2024-12-25\n\nEaster\n", "days.txt:3: \"Easter\" has no date"),
        {"2024-02-30\n2024-12-25\n", "days.txt:1: \"2024-02-30\" has no date"},
        {"01/01/2024\n01/05/2024\n", "days.txt:2: \"01/05/2024\" may have the day or the month first"}}) {
    Write("days.txt", text);
    EXPECT_THAT(load, ThrowsMessage<ConfigError>(HasSubstr(fault)));
  }
}

TEST_F(ConfigTest, AFurtherHorizonIsAStreamWithItsSensorsSettings) {
  const Config config = Load(
      "[[stream]]\nmatch = 'tank'\nhorizon = ['1m', '1d', 50]\nmin = 0\n[[stream]]\nmatch = "
      "'*@1d'\nalarm_above = 9",
      "--horizon 5,6 --horizon 7");
  EXPECT_EQ(config.streams.For("tank").settings,
            (StreamSettings{.horizon = {.duration_ns = 60'000'000'000}, .min = 0}));
  EXPECT_EQ(config.streams.For("tank").further_horizons.at(0).StreamOf("tank"), "tank@1d");
  EXPECT_EQ(config.streams.For("tank@1d").settings,
            (StreamSettings{.horizon = {.duration_ns = 86'400'000'000'000}, .min = 0, .alarm_above = 9}));
  EXPECT_TRUE(config.streams.For("tank@1d").further_horizons.empty());
  EXPECT_EQ(config.streams.For("tank@50").settings.horizon.steps, 50);
  EXPECT_EQ(config.streams.For("tank@home").settings, StreamSettings{.horizon = {7}});
  for (const auto& [toml, fault] : {std::pair("horizon = '1d,24h'", "has 24h twice"),
                                    {"horizon = '1m,'", "horizon: expected"},
                                    {"horizon = '1m,1d'\nstep = '1s'", "for the horizon 1d"}}) {
    EXPECT_THAT([&] { Load(toml); }, ThrowsMessage<ConfigError>(HasSubstr(fault)));
  }
}

TEST_F(ConfigTest, AMemoryLimitIsASizeWithItsUnit) {
  const auto bytes = [&](const std::string& value) {
    return Load("max_memory = " + value).daemon.startup.max_memory_bytes;
  };
  EXPECT_EQ(bytes("'512M'"), 512 << 20);
  EXPECT_EQ(bytes("'1.5 GiB'"), 3 << 29);
  EXPECT_EQ(bytes("'200mb'"), 200'000'000);
  EXPECT_EQ(bytes("300000000"), 300'000'000);
  EXPECT_EQ(bytes("'auto'"), std::nullopt);
  for (const char* wrong : {"512", "'-1G'", "'G'", "'1.2.3G'", "'80%'", "'9999999999T'"})
    EXPECT_THAT([&] { bytes(wrong); }, ThrowsMessage<ConfigError>(HasSubstr("such as 512M"))) << wrong;
}

TEST_F(ConfigTest, AKafkaWorkerLeavesTheSocketsToTheBridgeAndNamesItsTopics) {
  const Config config = Load("kafka = ['a', '[::1]:19092']\nkafka_group = 'plant'", "--kafka-input in");
  const StartupSettings& startup = config.daemon.startup;
  EXPECT_EQ(startup.kafka.brokers, "a:9092,[::1]:19092");
  EXPECT_EQ(startup.kafka.input_topic, "in");
  EXPECT_EQ(startup.kafka.state_topic, "plant.state");
  EXPECT_FALSE(startup.ingest || startup.publish);
  EXPECT_TRUE(LoadConfig(folder_ / "a.toml", {}, Role::kBridge).daemon.startup.ingest);

  Config without = Load("");
  EXPECT_THROW(KeepStartupSettings(config, without), ConfigError);
  for (const char* flag :
       {"--ingest ipc://a", "--subscribe ipc://a", "--sample-rate 5", "--state-dir a", "--no-state"}) {
    EXPECT_THAT([&] { Load("kafka = 'a'", flag); },
                ThrowsMessage<ConfigError>(HasSubstr("does not go with --kafka")));
  }
}

TEST_F(ConfigTest, KafkaPropertiesAreCheckedWithoutRepeatingTheirValues) {
  const std::string toml = "kafka = 'a'\nkafka_properties = 'p'\n";
  Write("p", "sasl.password = se=cret\r\nlinger.ms=1\n");
  EXPECT_EQ(Load(toml, "--kafka-property linger.ms=2").daemon.startup.kafka.properties,
            (KafkaProperties{{"sasl.password", "se=cret"}, {"linger.ms", "2"}}));

  for (const auto& [line, cause] : {std::pair("secret", "p:2: expected PROPERTY=VALUE"),
                                    {"sasl.pasword=secret", "has no property \"sasl.pasword\""},
                                    {"security.protocol=secret", "does not take that value"},
                                    {"sasl.jaas.config=secret", "set sasl.username and sasl.password"},
                                    {"topic.acks=secret", "Takens sets"},
                                    {"topic.message.timeout.ms=secret", "Takens sets"},
                                    {"topic.auto.offset.reset=secret", "Takens sets"},
                                    {"transactional.id=secret", "Takens sets"}}) {
    Write("p", std::string("# A comment.\n") + line);
    EXPECT_THAT([&] { Load(toml); },
                ThrowsMessage<ConfigError>(AllOf(HasSubstr(cause), Not(HasSubstr("secret")))));
  }
}

TEST(DefaultStateDirectory, IsSystemdsOrElseTheUsers) {
  const auto check = [] {
    clearenv();
    bool right = true;
    for (const auto& [variable, expected] : {std::pair("HOME", "/a/.local/state/takens"),
                                             {"XDG_STATE_HOME", "/a/takens"},
                                             {"STATE_DIRECTORY", "/a"}}) {
      setenv(variable, "/a", 1);
      right &= DefaultStateDirectory() == expected;
    }
    _exit(right ? 0 : 1);
  };
  // In a process of its own, which keeps the environment from other tests.
  EXPECT_EXIT(check(), testing::ExitedWithCode(0), "");
}

TEST_F(ConfigTest, EveryForecastSettingMeansTheSameAsAFlagOfEitherProgramAndAsAKey) {
  const std::string flags =
      "--horizon 6h --levels 0.9,0.5 --history 5000 --step 1m --aggregate rms --hold --counter --missing "
      "-9999,-1 "
      "--min -5 --max 1e3 --alarm-above 95 --alarm-below 0.1 --alarm-probability 0.7 --model mlp --dimension "
      "20 "
      "--delay 2 --alpha 1e-5 --hidden 128,64 --epochs 100 --batch-size 32 --learning-rate 1e-4 "
      "--retrain-every 500 "
      "--seed 7";
  const std::string toml = R"(
      horizon = "6h"
      levels = [0.5, 0.9]
      history = 5000
      step = "1m"
      aggregate = "rms"
      hold = true
      counter = true
      missing = [-9999, -1]
      min = -5
      max = 1e3
      alarm_above = 95
      alarm_below = 0.1
      alarm_probability = 0.7
      model = "mlp"
      dimension = 20
      delay = 2
      alpha = 1e-5
      hidden = "128,64"
      epochs = 100
      batch_size = 32
      learning_rate = 1e-4
      retrain_every = 500
      seed = 7)";
  const StreamSettings expected{.horizon = {.duration_ns = 6 * kHourNs},
                                .history = {.steps = 5000},
                                .levels = {0.5, 0.9},
                                .learning = {Method::kMlp, 20, 2, 1e-5, {128, 64}, 100, 32, 1e-4, 500, 7},
                                .step_ns = kMinuteNs,
                                .aggregate = Aggregate::kRms,
                                .hold = true,
                                .counter = true,
                                .missing_values = {-9999, -1},
                                .min = -5,
                                .max = 1000,
                                .alarm_above = 95,
                                .alarm_below = 0.1,
                                .alarm_probability = 0.7};
  CLI::App command;
  StreamSettings offline;
  AddForecastFlags(command, offline);
  command.parse(flags);

  EXPECT_EQ(offline, expected);
  EXPECT_EQ(Load("", flags).streams.For("a").settings, expected);
  EXPECT_EQ(Load(toml).streams.For("a").settings, expected);
}

TEST_F(ConfigTest, FlagsOverrideTheTopLevelAndSectionsOverrideBothInOrder) {
  const Config config = Load(R"(
      horizon = 1
      hold = true
      max = 9
      [[stream]]
      match = ["plant/*", "boiler"]
      horizon = 3
      min = 0
      [[stream]]
      match = "plant/a"
      horizon = 4
      max = "none")",
                             "--horizon 2 --hold=false");
  EXPECT_EQ(config.streams.For("office").settings, (StreamSettings{.horizon = {2}, .max = 9}));
  EXPECT_EQ(config.streams.For("boiler").settings, (StreamSettings{.horizon = {3}, .min = 0, .max = 9}));
  EXPECT_EQ(config.streams.For("plant/a").settings, (StreamSettings{.horizon = {4}, .min = 0}));
}

TEST_F(ConfigTest, ASectionMayRelyOnAWiderOne) {
  const Config config =
      Load("[[stream]]\nmatch = 'a*'\nhistory = 40000\n[[stream]]\nmatch = 'ab*'\nhorizon = 9000");
  EXPECT_EQ(config.streams.For("abc").settings.horizon.steps, 9000);
  EXPECT_EQ(config.streams.largest_forecast(), 5U * 9000);
}

TEST_F(ConfigTest, OfOverlappingSectionsOnlyTheOneThatConflictsIsLeftOut) {
  const Config config = Load(
      "[[stream]]\nmatch = 'a*'\nmin = 5\n[[stream]]\nmatch = '*z'\nmax = 1\n[[stream]]\nmatch = '*'\nhold = "
      "true");
  const auto [settings, conflict, further_horizons] = config.streams.For("az");
  EXPECT_EQ(settings, (StreamSettings{.hold = true, .min = 5}));
  EXPECT_THAT(conflict, HasSubstr("a.toml:4: for \"az\", --min (5) must be below --max (1)"));
}

TEST(GlobSet, MatchesWhateverItsPatternsStartWith) {
  const GlobSet set({"plant/1/*", "plant/10?", "plant/1*x", "*z", "[ab]c", "temp[1]", "boiler"});
  for (const char* name :
       {"plant/1/", "plant/1/a", "plant/100", "plant/12x", "z", "bc", "temp1", "temp[1]", "boiler"})
    EXPECT_TRUE(set.Matches(name)) << name;
  for (const char* name : {"", "plant/1", "plant/10", "plant/2/a", "cc", "boiler2"})
    EXPECT_FALSE(set.Matches(name)) << name;
}

TEST_F(ConfigTest, SourcesStartFromTheCommonInputSettings) {
  const Config config = Load(R"(
      time_unit = "ms"
      [[source]]
      subscribe = "ipc://b"
      format = "json"
      time_pointer = "/t"
      [source.map]
      "/a=b" = "{topic}/a")",
                             "--format text --subscribe tcp://a:1 --topic x,y --topic z");
  ASSERT_EQ(config.subscriptions.size(), 2U);
  EXPECT_EQ(
      config.subscriptions[0].payload,
      (PayloadOptions{.format = Format::kText, .fallback_stream = "a:1", .time_unit_ns = kMillisecondNs}));
  EXPECT_EQ(config.subscriptions[1].payload, (PayloadOptions{.format = Format::kJson,
                                                             .fallback_stream = "b",
                                                             .fields = {{"/a=b", "{topic}/a"}},
                                                             .time_pointers = {"/t"},
                                                             .time_required = true,
                                                             .time_unit_ns = kMillisecondNs}));
  EXPECT_EQ(config.subscriptions[1].topics.globs(), (Words{"x,y", "z"}));
}

TEST_F(ConfigTest, AFaultIsNamedWithItsFileAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nhorizon = ", "a.toml:2: "},
      {"\nmax-streams = 1", R"(a.toml:2: unknown key "max-streams"; did you mean "max_streams"?)"},
      {"[forecast]\nhorizon = 1", R"(a.toml:1: unknown key "forecast")"},
      {"horizon = 1.5", R"(a.toml:1: horizon: expected a whole number, not "1.5")"},
      {"history = [1]", "a.toml:1: history: expected one"},
      {"min = nan", "a.toml:1: min: expected a number"},
      {"hold = 'yes'", "a.toml:1: hold: expected true or false"},
      {"seed = -1", "a.toml:1: seed: expected a larger number"},
      {"timezone = 'Mars/Olympus'", "a.toml:1: timezone: expected a time zone"},
      {"[stream]\nmatch = 'a'", "a.toml:1: stream: start each such section with [[stream]]"},
      {"[[stream]]\nhorizon = 1", "a.toml:1: [[stream]] needs match"},
      {"[[stream]]\nmatch = 'a'\nthreads = 2",
       "a.toml:3: unknown key \"threads\" in [[stream]]; it belongs above"},
      {"\n[[stream]]\nmatch = 'a'\nhorizon = 9000", "a.toml:2: for \"a\", --history"},
      {"[[source]]\nformat = 'text'", "a.toml:1: [[source]] needs subscribe"},
      {"[[source]]\nsubscribe = 'ipc://a'\nmap = {'/a' = 'b'}", "a.toml:1: --map needs --format json"},
      {"subscribe = 'ipc://a'\n[[source]]\nsubscribe = 'ipc://a'",
       "a.toml:2: ipc://a is subscribed to twice"},
      {"map = {'a' = 'b'}", "a.toml:1: map: expected a JSON Pointer"},
      {"map = {'/a' = '{sensor}'}", "a.toml:1: map: expected a name whose only placeholders"},
      {"format = 'json'\nmap = {'/a' = 'x', '/b' = 'x'}", "feeds the stream \"x\" from two places"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { Load(row.first); }, ThrowsMessage<ConfigError>(HasSubstr(row.second))) << row.first;
  }
}

TEST_F(ConfigTest, KeysAreReadFromBesideTheFileAndNeverQuoted) {
  const std::string toml = "curve_key = 'key'\ncurve_clients = 'clients'";
  Write("key", std::string(40, 'a') + "\n");
  Write("clients", "# a comment\n" + std::string(40, '#') + "\n" + std::string(40, 'b') + " tank\n#" +
                       std::string(40, 'c'));
  EXPECT_EQ(Load(toml).secrets.curve_clients, std::set{std::string(40, 'b')});

  Write("clients", "\nswordfish");
  EXPECT_THAT([&] { Load(toml); }, ThrowsMessage<ConfigError>(testing::AllOf(
                                       HasSubstr("clients:2: "), testing::Not(HasSubstr("sword")))));
}

TEST_F(ConfigTest, AReloadCannotUnprotectAnAddressThatStaysBound) {
  Write("token", "swordfish");
  const Config running = Load("http = '0.0.0.0:7572'\nhttp_token_file = 'token'");

  Config moved = Load("threads = 3\nhttp_token_file = 'token'");
  EXPECT_EQ(KeepStartupSettings(running, moved), "--http, --threads");
  EXPECT_EQ(moved.daemon.startup.http, running.daemon.startup.http);

  Config unprotected = Load("");
  EXPECT_THROW(KeepStartupSettings(running, unprotected), ConfigError);
}

}  // namespace
}  // namespace takens
