#include "wire/json_labels.h"

#include <algorithm>
#include <span>

#include "engine/options.h"

namespace takens {

void JsonLabels::Take(std::string_view pointer, std::string_view text, bool is_number, DecodedBatch& batch) {
  constexpr size_t kMostLabels = 8;  // Of likely ones, and again of the rest. They are kept for each stream.
  constexpr size_t kLongestLabel = 64;  // A UUID has 36 bytes. Anything much longer is prose.
  if (text.empty() || pointer.size() > kLongestLabel) return;
  RecentMap<LabelKind>& kinds = is_number ? number_kinds_ : text_kinds_;
  const LabelKind* known = kinds.Find(pointer);
  const LabelKind kind = known != nullptr ? *known : kinds[pointer] = KindOfLabelName(pointer, is_number);
  if (kind == LabelKind::kSensor && naming_count_ < kMostLabels) {
    if (naming_count_ == naming_.size()) naming_.emplace_back();
    naming_[naming_count_].pointer = pointer;
    naming_[naming_count_++].text = text.substr(0, kMaxStreamNameBytes + 1);
  } else if (size_t& taken = kind >= LabelKind::kText ? likely_taken_ : others_taken_;
             kind != LabelKind::kNone && text.size() <= kLongestLabel && taken < kMostLabels) {
    ++taken;
    batch.AddLabel(pointer, text, is_number);
  }
}

std::string_view JsonLabels::SensorName(std::string_view name) {
  if (naming_count_ == 0) return name;
  // JSON gives its keys no order.
  const std::span naming = std::span(naming_).first(naming_count_);
  std::ranges::sort(naming, {}, &Label::pointer);
  joined_ = name;
  for (const Label& label : naming) joined_.append(joined_.empty() ? "" : "/").append(label.text);
  return joined_;
}

}  // namespace takens
