#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "labels/label_series.h"
#include "wire/decoded_batch.h"
#include "wire/recent_map.h"

namespace takens {

// Watches the other keys of each stream's JSON messages, for one whose values are several sensors' labels.
class LabelWatch {
 public:
  struct Finding {
    LabelVerdict verdict = LabelVerdict::kOne;
    Label first;  // The key, with the label that came first.
  };

  // For each message. A doubt is told after each window, since the log may leave out one line.
  std::optional<Finding> Note(const Input& input, std::span<const Label> labels);

 private:
  struct Key {
    Label label;
    bool varied = false;  // In the latest window, so that a change is no news during the rest.
  };

  // Labels seldom change, so most streams cost only this.
  struct Rest {
    std::vector<Key> keys;
    size_t messages_to_skip = 0;
    bool has_window = false;

    Key* Find(std::string_view pointer);
    // Takes in any new keys.
    bool SeesChange(std::span<const Label> labels);
  };

  // The messages since they did.
  struct Window {
    std::vector<LabelSeries> keys;
    std::vector<double> times;  // Empty unless every message has had one.
    std::vector<double> values;

    void Add(std::span<const Label> labels, std::optional<double> time, double value);
  };

  static std::optional<Finding> Judge(const Window& window, Rest& rest);

  static constexpr size_t kWindowsKept = 1024;  // Each may hold some tens of kilobytes.

  RecentMap<Rest> rests_;
  RecentMap<Window> windows_{kWindowsKept};
};

}  // namespace takens
