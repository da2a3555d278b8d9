#pragma once

#include <cstdint>
#include <string_view>

namespace takens {

// How readily a column or a JSON key is believed to say which sensor a reading is from. The least comes
// first.
enum class LabelKind : uint8_t {
  kNone,      // A number of the calendar or the clock, which is a part of the time.
  kCounter,   // It counts rows or restarts, or states the time zone, so the time may start again with it.
  kCalendar,  // A word for a part of the day or the week, which may well have a level of its own.
  kRemark,    // A status, a quality or a comment.
  kNumber,    // More often another measurement than a sensor's number.
  kText,
  kSensor,  // Its name says so, as "device" and "meter_no" do.
};

LabelKind KindOfLabelName(std::string_view name, bool holds_numbers);

// The most that a label's own spelling allows: "ok" and "Monday" are remarks, whatever their column's name.
LabelKind KindOfLabel(std::string_view label);

}  // namespace takens
