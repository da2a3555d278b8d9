#include "labels/label_kind.h"

#include "text/name_words.h"

namespace takens {
namespace {

bool IsIdentifierWord(std::string_view word) {
  return IsOneOf(word, {"id", "name", "no", "nr", "num", "number", "code", "uid", "uuid", "eui"});
}

// Not "host", "node" or "channel", which as often say how a message came.
bool IsSensorWord(std::string_view word) {
  return IsOneOf(word, {"sensor", "device", "entity", "topic", "station", "meter", "metric", "variable",
                        "name", "probe", "sensorid", "deviceid"});
}

bool IsRemarkWord(std::string_view word) {
  return IsOneOf(word, {"status",   "state",  "quality", "qc",     "qualifier", "flag",  "flags", "comment",
                        "comments", "remark", "remarks", "note",   "notes",     "event", "alarm", "error",
                        "mode",     "trend",  "shift",   "tariff", "operator",  "valid"});
}

bool IsCountingWord(std::string_view word) {
  return IsOneOf(word, {"row", "rownames", "record", "index", "idx", "unnamed", "seq", "sequence", "msg",
                        "packet", "boot", "session", "tz", "timezone", "dst", "offset"});
}

bool IsCalendarWord(std::string_view word) {
  return IsOneOf(word, {"year", "month", "week", "weekday", "dow", "day", "hour", "minute", "second", "ms",
                        "msec", "millis", "millisecond", "milliseconds", "time", "sample", "period"});
}

}  // namespace

LabelKind KindOfLabelName(std::string_view name, bool holds_numbers) {
  std::vector<std::string> words = WordsOf(name);
  const bool identifies = !words.empty() && IsIdentifierWord(words.back());
  if (identifies && words.size() > 1) words.pop_back();
  if (words.size() == 1 && IsSensorWord(words[0]) && (identifies || !holds_numbers))
    return LabelKind::kSensor;
  if (std::ranges::any_of(words, IsCountingWord)) return LabelKind::kCounter;
  if (!words.empty() && IsCalendarWord(words.back()))
    return holds_numbers ? LabelKind::kNone : LabelKind::kCalendar;
  if (!words.empty() && IsRemarkWord(words.back())) return LabelKind::kRemark;
  return holds_numbers && !identifies ? LabelKind::kNumber : LabelKind::kText;
}

LabelKind KindOfLabel(std::string_view label) {
  const std::vector<std::string> words = WordsOf(label);
  if (words.size() != 1) return LabelKind::kText;
  // The zones on either side of the hour that repeats in autumn.
  if (IsOneOf(words[0], {"gmt", "bst", "cet", "cest", "eet", "eest", "mez",  "mesz", "est",  "edt",
                         "cst", "cdt", "mst", "mdt",  "pst", "pdt",  "aest", "aedt", "nzst", "nzdt"}))
    return LabelKind::kCounter;
  const bool state =
      IsOneOf(words[0], {"ok",   "good", "bad",  "normal", "warn",    "warning", "alarm",  "error", "fault",
                         "on",   "off",  "open", "closed", "true",    "false",   "yes",    "no",    "up",
                         "down", "high", "low",  "rising", "falling", "idle",    "running"});
  const bool calendar =
      IsOneOf(words[0], {"am", "pm", "day", "night", "mon", "tue", "wed", "thu", "fri", "sat", "sun",
                         "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
  if (calendar) return LabelKind::kCalendar;
  return state ? LabelKind::kRemark : LabelKind::kText;
}

}  // namespace takens
