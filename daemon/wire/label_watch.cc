#include "wire/label_watch.h"

#include <algorithm>

namespace takens {
namespace {

constexpr size_t kWindowMessages = 128;  // Room for the returns of some dozens of sensors.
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

std::optional<Label> LabelWatch::Note(const Input& input, std::span<const Label> labels) {
  Rest& rest = rests_[input.stream];
  if (rest.messages_to_skip > 0) {
    --rest.messages_to_skip;
    return std::nullopt;
  }
  if (rest.labels.empty()) rest.labels.assign(labels.begin(), labels.end());
  Window* window = windows_.empty() ? nullptr : windows_.Find(input.stream);
  if (window == nullptr && std::ranges::equal(rest.labels, labels)) return std::nullopt;
  if (window == nullptr) {
    window = &windows_[input.stream];
    for (const Label& label : labels) window->keys.emplace_back(label.pointer, label.is_number);
  }

  const Samples& samples = input.samples;
  window->Add(labels,
              samples.times_ns.empty() ? std::nullopt : std::optional<double>(samples.times_ns.back()),
              samples.values.back());
  const size_t size = window->values.size();
  std::optional<Label> found;
  // At each of the first messages, so that few are mixed, and then ever more seldom.
  if (size % (1 + size / 16) == 0 || size == kWindowMessages) {
    const auto key = std::ranges::find_if(window->keys, [&](const LabelSeries& one) {
      return one.TellsSensorsApart(window->times, window->values);
    });
    if (key != window->keys.end()) {
      const auto first = std::ranges::find(rest.labels, key->name(), &Label::pointer);
      found = first == rest.labels.end() ? Label{key->name(), key->first_label()} : *first;
    }
  }
  if (found || size == kWindowMessages) {
    windows_.Erase(input.stream);
    rest.messages_to_skip = found ? 0 : kRestMessages;
  }
  return found;
}

}  // namespace takens
