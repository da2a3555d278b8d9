// Several sensors in one table, whatever the column that tells them apart is called.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "text/duration.h"
#include "unit/table/read_table.h"

namespace takens {
namespace {

struct Row {
  int second = 0;
  std::string label;
  double value = 0;
};

using Rows = std::vector<Row>;

std::string Written(const std::string& label_name, const Rows& rows) {
  std::string text = "time," + label_name + ",v\n";
  for (const Row& row : rows) {
    AppendNumber(text += FormatTime((1'706'745'600LL + row.second) * kSecondNs) + ',' + row.label + ',',
                 row.value);
    text += '\n';
  }
  return text;
}

// A slow wave with a little noise, read every `step` seconds.
Rows Sensor(const std::string& label, double level, int first = 0, int step = 60, int count = 200) {
  std::mt19937 random(first + step + static_cast<int>(level));
  Rows rows;
  for (int i = 0; i < count; ++i)
    rows.push_back(
        {first + i * step, label, level + std::sin(i / 30.0) + static_cast<double>(random() % 8) / 64});
  return rows;
}

Rows Joined(Rows rows, const Rows& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

Rows Sorted(Rows rows) {
  std::ranges::stable_sort(rows, {}, &Row::second);
  return rows;
}

Rows Reversed(Rows rows) {
  std::ranges::reverse(rows);
  return rows;
}

Rows Shuffled(Rows rows) {
  std::ranges::shuffle(rows, std::mt19937(1));
  return rows;
}

Rows Labelled(Rows rows, const std::function<std::string(const Row&)>& label) {
  for (Row& row : rows) row.label = label(row);
  return rows;
}

TEST(TableSensors, AreRefusedInAnyOrderUnderAnyName) {
  for (const auto& [name, a, b] : {std::tuple("Zählpunkt", "E1", "G2"),
                                   {"x", "north", "south"},
                                   {"meter_no", "17", "18"},
                                   {"depth", "10", "20"},
                                   {"", "a4:c1:38:01", "a4:c1:38:02"}}) {
    for (const int offset : {0, 7}) {
      const Rows blocks = Joined(Sensor(a, 20), Sensor(b, 50, offset));
      for (const Rows& rows :
           {blocks, Reversed(blocks), Sorted(blocks), Reversed(Sorted(blocks)), Shuffled(blocks)}) {
        const std::string text = Written(name, rows);
        EXPECT_THAT(ReadTable(text, {.column = "v"}), Refusal(name, "--where \"2=")) << text.substr(0, 200);
        EXPECT_EQ(ParseTable(text, {.where = {{"2", b}}}).values.size(), 200);
        EXPECT_EQ(ParseTable(text, {.column = "v", .one_sensor = true}).values.size(), 400);
      }
    }
  }
}

TEST(TableSensors, NeedNotShareALevelAPaceOrASpan) {
  std::mt19937 random(1);
  const Rows irregular = Labelled(Sensor("", 20), [&](auto&) { return random() % 2 == 0 ? "a" : "b"; });
  Rows on_change = irregular;
  for (Row& row : on_change) row.value += row.label == "a" ? 0 : 30;
  for (const Rows& rows :
       {Sorted(Joined(Sensor("a", 20), Sensor("b", 20, 30))),
        Sorted(Joined(Sensor("a", 20), Sensor("b", 20, 7, 600, 20))),
        Joined(Sensor("a", 20), Sensor("b", 20, 9000)), Joined(Sensor("a", 20), Sensor("b", 20, 600, 60, 5)),
        Sorted(Joined(Sensor("a", 20, 0, 60, 5000), Sensor("b", 20, 290'000))),
        Sorted(Joined(Sensor("a", 20, 0, 60, 4), Sensor("b", 20, 9, 60, 4))), on_change}) {
    EXPECT_THAT(ReadTable(Written("place", rows)), Refusal("place")) << Written("place", rows).substr(0, 200);
  }
}

TEST(TableSensors, EvenAStatusMayNotTellApartAllTheRowsOfEachTime) {
  const Rows blocks = Joined(Sensor("raw", 20), Sensor("adjusted", 21));
  for (const Rows& rows : {blocks, Sorted(blocks)})
    EXPECT_THAT(ReadTable(Written("status", rows)), Refusal("status"));
}

TEST(TableSensors, StrongEvidenceOverrulesAColumnsName) {
  std::mt19937 random(1);
  const auto mixed = [](const std::vector<std::string>& labels, const std::function<size_t(size_t)>& pick) {
    Rows rows = Sensor("", 20, 0, 60, 600);
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t sensor = pick(i) % labels.size();
      rows[i].label = labels[sensor];
      rows[i].value += 50.0 * static_cast<double>(sensor);
    }
    return rows;
  };
  const std::pair<const char*, Rows> cases[] = {
      {"idx", Sorted(Joined(Sensor("7", 20), Sensor("8", 21)))},
      {"state", mixed({"NY", "TX"}, std::identity())},
      {"pos", mixed({"up", "down"}, std::identity())},
      {"tank", mixed({"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}, std::identity())},
      {"tank", mixed({"1", "2"}, [&](size_t) { return random(); })},
      {"room", mixed({"hall", "attic"}, [&](size_t) { return random() % 12 == 0; })}};
  for (const auto& [name, rows] : cases)
    EXPECT_THAT(ReadTable(Written(name, rows), {.column = "v"}), Refusal(name, "--where")) << name;
}

// Two labels in random order at an even pace, so that only the values can tell.
std::string AtRandom(const std::string& a, const std::string& b,
                     const std::function<double(int, int)>& value) {
  std::mt19937 random(1);
  Rows rows;
  for (int i = 0; i < 600; ++i) {
    const int sensor = static_cast<int>(random() % 2);
    rows.push_back({60 * i, sensor == 0 ? a : b, value(sensor, i)});
  }
  return Written("x", rows);
}

TEST(TableSensors, MayCrossOrRepeatTheirValuesInRandomOrder) {
  const auto crossing = [](int sensor, int i) { return 20 + std::sin(i / 30.0 + 2 * sensor); };
  const auto in_tenths = [](int sensor, int i) {
    return 20 + 30 * sensor + std::round(10 * std::sin(i / 100.0)) / 10;
  };
  for (const auto& [a, b] : {std::pair("hall", "attic"), {"1", "2"}}) {
    for (const std::string& text : {AtRandom(a, b, crossing), AtRandom(a, b, in_tenths)})
      EXPECT_THAT(ReadTable(text, {.column = "v"}), Refusal("x", "--where")) << text.substr(0, 200);
  }
}

TEST(TableSensors, LevelsThatTouchAreReadWithAWarning) {
  std::mt19937 random(2);
  for (const int gap : {0, 1}) {
    const std::string text = AtRandom(
        "aa", "bb", [&](int sensor, int) { return gap * sensor + std::uniform_real_distribution()(random); });
    std::vector<std::string> doubts;
    TableOptions options{.on_doubt = [&](const std::string& doubt) { doubts.push_back(doubt); }};
    EXPECT_EQ(ParseTable(text, options).values.size(), 600);
    options.one_sensor = true;
    ParseTable(text, options);
    EXPECT_EQ(doubts.size(), gap);
    EXPECT_THAT(doubts, testing::Each(testing::HasSubstr("--where")));
  }
}

TEST(TableSensors, OneThatNeverMovesIsReadWithAWarning) {
  int doubts = 0;
  ParseTable(AtRandom("aa", "bb", [](int sensor, int i) { return sensor * (20 + std::sin(i / 30.0)); }),
             {.on_doubt = [&](const std::string&) { ++doubts; }});
  EXPECT_EQ(doubts, 1);
}

TEST(TableSensors, AreToldApartWithoutTimes) {
  const std::string text = Written("place", Sorted(Joined(Sensor("a", 20), Sensor("b", 20))));
  EXPECT_THAT(ReadTable(text, {.time_columns = {"none"}}), Refusal("place"));
}

TEST(TableSensors, AFilterThatLeavesSeveralIsRefusedToo) {
  Rows rows;
  for (const char* label : {"A,temp", "A,rh", "B,temp", "B,rh"})
    rows = Joined(rows, Sensor(label, rows.size()));
  for (const std::string& text : {Written("site,what", rows), Written("site,what", Sorted(rows))}) {
    EXPECT_THAT(ReadTable(text), Refusal("--where"));
    EXPECT_THAT(ReadTable(text, {.where = {{"site", "B"}}}), Refusal("what"));
    EXPECT_EQ(ParseTable(text, {.where = {{"site", "B"}, {"what", "rh"}}}).values.size(), 200);
  }
}

TEST(TableSensors, OneSensorIsReadWhateverStandsBesideIt) {
  std::mt19937 random(1);
  const auto any_of = [&](const std::vector<std::string>& labels) {
    return [&random, labels](const Row&) { return labels[random() % labels.size()]; };
  };
  const auto in_turn = [](const std::vector<std::string>& labels, int seconds = 60) {
    return [labels, seconds](const Row& row) { return labels[row.second / seconds % labels.size()]; };
  };
  const Rows one = Sensor("", 20);
  Rows pump = Labelled(one, in_turn({"standby", "pumping"}, 600));
  for (Row& row : pump) row.value += row.label == "pumping" ? 500 : 0;
  Rows coarse_stamps = one;
  for (Row& row : coarse_stamps) row.second /= 600;

  const std::pair<const char*, Rows> cases[] = {
      {"x", Labelled(one, any_of({"A", "P"}))},
      {"x", Shuffled(Labelled(one, any_of({"A", "P", "e"})))},
      {"x", Labelled(one, [](const Row& row) { return row.value > 20.5 ? "warm" : "cool"; })},
      {"x", Labelled(one, [](const Row& row) { return row.second % 600 == 0 ? "checked" : "plain"; })},
      {"x", Labelled(one, [](const Row& row) { return "note " + std::to_string(row.second); })},
      {"x", Labelled(one, in_turn({"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}))},
      {"x", Labelled(one, in_turn({"on", "off"}))},
      {"x", Labelled(one, in_turn({"0", "1", "2"}))},
      {"x", pump},
      {"x", Labelled(coarse_stamps, any_of({"40", "41", "42"}))},
      {"x", Joined(Sensor("old", 20), Sensor("new", 50, 12'000))},
      {"meter_no", Joined(Sensor("E1", 20), Sensor("E2", 50, 11'940))},
      {"shift", Labelled(one, in_turn({"A", "B", "C"}))},
      {"quality", Labelled(coarse_stamps, any_of({"A", "P"}))},
      {"quality", Joined(Sensor("provisional", 20), Sensor("revised", 21, 600, 60, 20))},
      {"zone", Joined(Sensor("CEST", 20, 0, 600, 12), Sensor("CET", 21, 3600, 600, 12))},
      {"boot", Joined(Sensor("1", 20), Sensor("2", 21))},
      {"x", Labelled(Joined(one, Sensor("", 21)), any_of({"A", "P"}))},
  };
  for (const auto& [name, rows] : cases) {
    const std::string text = Written(name, rows);
    EXPECT_THAT(ReadTable(text, {.column = "v"}), testing::StartsWith("2024")) << text.substr(0, 200);
  }
}

TEST(TableSensors, OneThatJoinsAPipeLateIsNoticed) {
  const std::string text =
      Written("place", Sorted(Joined(Sensor("a", 20, 0, 60, 600), Sensor("b", 50, 18'007))));
  TableParser parser({});
  size_t taken = 0;
  const auto feed_row_by_row = [&] {
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
      end = text.find('\n', at) + 1;
      parser.Feed(std::string_view(text).substr(at, end - at));
      taken += parser.TakeReady(/*paused=*/true).values.size();
    }
  };
  EXPECT_THROW(feed_row_by_row(), TableError);
  EXPECT_THAT(taken, testing::AllOf(testing::Gt(300), testing::Lt(360)));
}

}  // namespace
}  // namespace takens
