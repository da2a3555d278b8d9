#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "labels/label_kind.h"

namespace takens {

// A file is judged once, and a wrong refusal costs a flag. A topic is judged again and again, and a wrong
// split lasts; but its sensors may also speak in runs, which in a file would be a machine's modes.
enum class LabelPlace : uint8_t { kFile, kTopic };

enum class LabelVerdict : uint8_t {
  kOne,
  kDoubtful,  // Sensors whose levels touch, or a label that describes the value. Only a person can tell.
  kSeveral,
};

// The labels that one column or JSON key gives to a run of readings, and whether they are those of several
// sensors over the same time. A sensor that replaces another is not several.
class LabelSeries {
 public:
  LabelSeries(std::string name, bool holds_numbers, LabelPlace place = LabelPlace::kFile)
      : name_(std::move(name)),
        name_kind_(KindOfLabelName(name_, holds_numbers)),
        holds_numbers_(holds_numbers),
        place_(place) {}

  // For each reading in turn. A missing label is the one above it, as in a spreadsheet's merged cells.
  void Add(std::string_view label);
  // Forgets the readings so far.
  void Clear();

  // The arguments have one number for each reading, and `times` may be empty.
  LabelVerdict Judge(std::span<const double> times, std::span<const double> values) const;

  const std::string& name() const { return name_; }
  const std::string& first_label() const { return first_label_; }
  LabelKind kind() const { return std::min(name_kind_, labels_kind_); }
  bool is_followed() const { return name_kind_ != LabelKind::kNone; }
  bool Has(std::string_view label) const { return numbers_.contains(label); }
  bool varies() const { return !rows_.empty(); }

 private:
  void Change(std::string_view label);

  std::string name_;
  LabelKind name_kind_;
  bool holds_numbers_;
  LabelPlace place_;
  LabelKind labels_kind_ = LabelKind::kNone;  // The most that any label allows.
  std::string first_label_;
  std::string label_;
  uint16_t number_ = 0;  // Of `label_`.
  std::map<std::string, uint16_t, std::less<>> numbers_;
  size_t opening_rows_ = 0;     // Before the label first changed.
  std::vector<uint16_t> rows_;  // Since then.
};

}  // namespace takens
