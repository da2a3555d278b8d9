#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "labels/label_kind.h"
#include "wire/decoded_batch.h"
#include "wire/recent_map.h"

namespace takens {

// Sorts the members of a JSON message that no pointer picks: some name its sensor, and others might.
class JsonLabels {
 public:
  void Clear() { naming_count_ = likely_taken_ = others_taken_ = 0; }
  // Adds to the batch's labels what might.
  void Take(std::string_view pointer, std::string_view text, bool is_number, DecodedBatch& batch);
  // `name` and the values of those that do, joined by "/". Valid until the next call.
  std::string_view SensorName(std::string_view name);

 private:
  static constexpr size_t kKeysKept = 1024;  // Far more than a source's messages have, unless keys are data.

  RecentMap<LabelKind> text_kinds_{kKeysKept};
  RecentMap<LabelKind> number_kinds_{kKeysKept};
  std::vector<Label> naming_;  // Those past the count only keep their buffers.
  size_t naming_count_ = 0;
  size_t likely_taken_ = 0;
  size_t others_taken_ = 0;
  std::string joined_;
};

}  // namespace takens
