#include "wire/label_watch.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace takens {
namespace {

constexpr size_t kWindowMessages = 256;  // Room for the returns of dozens of sensors, or of a rare one.
constexpr size_t kMostKeys = 32;         // Keys may be data.
// A key that changes with every message, such as a checksum, would keep a window open for good.
constexpr size_t kRestMessages = 7 * kWindowMessages;

}  // namespace

void LabelWatch::Window::Add(std::span<const Label> labels, std::optional<double> time, double value) {
  for (LabelSeries& key : keys) {
    const auto found = std::ranges::find(labels, key.name(), &Label::pointer);
    key.Add(found == labels.end() ? std::string_view() : found->text);
  }
  if (time && times.size() == values.size()) {
    times.push_back(*time);
  } else {
    times.clear();
  }
  values.push_back(value);
}

LabelWatch::Key* LabelWatch::Rest::Find(std::string_view pointer) {
  const auto found = std::ranges::find_if(keys, [&](const Key& key) { return key.label.pointer == pointer; });
  return found == keys.end() ? nullptr : &*found;
}

bool LabelWatch::Rest::SeesChange(std::span<const Label> labels) {
  const bool resting = messages_to_skip > 0;
  if (resting) --messages_to_skip;
  bool changed = false;
  for (const Label& label : labels) {
    if (const Key* key = Find(label.pointer)) {
      changed = changed || (!(resting && key->varied) && key->label.text != label.text);
    } else if (keys.size() < kMostKeys) {
      keys.push_back({label});
    }
  }
  return changed;
}

std::optional<LabelWatch::Finding> LabelWatch::Judge(const Window& window, Rest& rest) {
  std::optional<Finding> doubt;
  for (const LabelSeries& series : window.keys) {
    const LabelVerdict verdict = series.Judge(window.times, window.values);
    if (verdict == LabelVerdict::kOne) continue;
    const Key* key = rest.Find(series.name());
    const bool goes_on = key != nullptr && series.Has(key->label.text);
    Finding finding{verdict, goes_on ? key->label : Label{series.name(), series.first_label()}};
    if (verdict == LabelVerdict::kSeveral) return finding;
    // A full window may yet settle it.
    if (window.values.size() == kWindowMessages) doubt = std::move(finding);
  }
  return doubt;
}

std::optional<LabelWatch::Finding> LabelWatch::Note(const Input& input, std::span<const Label> labels) {
  Rest& rest = rests_[input.stream];
  Window* window = rest.has_window ? windows_.Find(input.stream) : nullptr;
  if (window == nullptr && std::exchange(rest.has_window, false)) {
    // Other streams' windows have displaced it, and must get the time to fill.
    for (Key& key : rest.keys) key.varied = true;
    rest.messages_to_skip = kRestMessages;
  }
  if (window == nullptr) {
    if (!rest.SeesChange(labels)) return std::nullopt;
    rest.has_window = true;
    window = &(windows_[input.stream] = {});
    for (const Label& label : labels)
      window->keys.emplace_back(label.pointer, label.is_number, LabelPlace::kTopic);
  }

  const Samples& samples = input.samples;
  window->Add(labels,
              samples.times_ns.empty() ? std::nullopt : std::optional<double>(samples.times_ns.back()),
              samples.values.back());
  const size_t size = window->values.size();
  static_assert(std::has_single_bit(kWindowMessages), "a full window must fall due");
  // At each of the first messages, so that few are mixed, and then ever more seldom.
  const bool due = size % std::bit_ceil(1 + size / 8) == 0;
  std::optional<Finding> found = due ? Judge(*window, rest) : std::nullopt;
  if (!found && size < kWindowMessages) return std::nullopt;

  for (const LabelSeries& series : window->keys) {
    Key* key = rest.Find(series.name());
    if (key == nullptr) continue;
    key->varied = series.varies() || !series.is_followed();
    if (!series.Has(key->label.text)) key->label.text = series.first_label();
  }
  windows_.Erase(input.stream);
  rest.has_window = false;
  rest.messages_to_skip = found && found->verdict == LabelVerdict::kSeveral ? 0 : kRestMessages;
  return found;
}

}  // namespace takens
