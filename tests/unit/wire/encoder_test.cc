#include "wire/encoder.h"

#include <gmock/gmock.h>

#include "takens/v1/takens.pb.h"

namespace takens {
namespace {

template <class Message>
std::string TextOf(const Encoder::Frames& frames) {
  Message message;
  EXPECT_TRUE(message.ParseFromString(std::string(frames.payload)));
  return message.ShortDebugString();
}

TEST(Encoder, WritesEveryFieldOfAForecastAndNothingOfThePreviousOne) {
  const Forecast forecast{
      .origin = 5,
      .sequence = 6,
      .start_time_ns = 0,
      .step_ns = 10,
      .state = StreamState::kReady,
      .prediction = {.values = {2}, .bands = {{0.8, {1}, {3}}}, .skilful_steps = 1, .model = "ridge"},
      .alarms = {{AlarmSide::kBelow, -1, AlarmState::kClear, 0.25, Crossing{{2, 20}, {1, 10}, {3, 30}}}},
      .anomaly = true,
      .changing = true};
  Encoder encoder;

  const Encoder::Frames frames = encoder.Encode("a/b", forecast);

  EXPECT_EQ(frames.topic, std::string_view("forecast/a/b\0", 13));
  EXPECT_EQ(
      TextOf<v1::Forecast>(frames),
      R"(stream: "a/b" origin: 5 sequence: 6 start_time_ns: 0 step_ns: 10 values: 2 )"
      R"(intervals { level: 0.8 lower: 1 upper: 3 } skilful_steps: 1 model: "ridge" state: STATE_READY )"
      R"(alarms { side: SIDE_BELOW limit: -1 state: STATE_CLEAR probability: 0.25 likely_step: 2 )"
      R"(earliest_step: 1 latest_step: 3 likely_time_ns: 20 earliest_time_ns: 10 latest_time_ns: 30 } )"
      R"(anomaly: true changing: true)");
  EXPECT_EQ(TextOf<v1::Forecast>(encoder.Encode("c", Forecast())), R"(stream: "c" state: STATE_WARMING_UP)");
}

TEST(Encoder, DatesAnEventByItsStreamOrElseByTheClock) {
  Encoder encoder;
  const Event anomaly{
      .kind = EventKind::kAnomaly, .origin = 3, .time_ns = 7, .detail = "d", .value = 0, .expected = 2};
  const Encoder::Frames frames = encoder.Encode("a", anomaly, 99);
  EXPECT_EQ(frames.topic, std::string_view("event/a\0", 8));
  EXPECT_EQ(TextOf<v1::Event>(frames),
            R"(stream: "a" time_ns: 7 kind: KIND_ANOMALY origin: 3 detail: "d" value: 0 expected: 2)");
  EXPECT_EQ(TextOf<v1::Event>(encoder.Encode("a", Event{.kind = EventKind::kStale, .ended = true}, 99)),
            R"(stream: "a" time_ns: 99 kind: KIND_STALE ended: true)");
}

}  // namespace
}  // namespace takens
