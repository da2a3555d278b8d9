#include "views/probe_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "console/output.h"
#include "console/wording.h"
#include "engine/admission.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"
#include "wire/json_outline.h"

namespace takens::cli {
namespace {

std::string PayloadExcerpt(std::string_view payload, Format format) {
  constexpr size_t kLongest = 200;
  const auto is_binary = [](char c) { return c >= 0 && c < '\t'; };
  const std::string_view start = payload.substr(0, kLongest);
  const bool array = format == Format::kF32 || format == Format::kF64;
  if (array || std::ranges::any_of(start.substr(0, start.size() - 1), is_binary))
    return "(" + Counted(payload.size(), "byte") + ")";
  return Printable(start) + (payload.size() > kLongest ? "..." : "");
}

std::string ValuesExcerpt(std::span<const double> values) {
  constexpr size_t kMostShown = 4;
  std::string text;
  for (const double value : values.first(std::min(values.size(), kMostShown))) {
    if (!text.empty()) text += ", ";
    if (std::isfinite(value)) {
      AppendNumber(text, value);
    } else {
      text += "missing";
    }
  }
  return values.size() > kMostShown ? fmt::format("{}, ... ({})", text, Counted(values.size(), "value"))
                                    : text;
}

// As one word of a shell's command.
std::string ShellWord(std::string_view text) {
  std::string word = "'";
  for (const char c : Printable(text)) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

}  // namespace

ProbeReport::ProbeReport(SourceSettings source, StreamRules rules, uint64_t most_messages)
    : source_(std::move(source)),
      rules_(std::move(rules)),
      most_messages_(most_messages),
      decoder_(source_.payload, sensors_) {}

std::string_view ProbeReport::OnMessage(const Delivery& message) {
  if (done()) return {};
  ++messages_;
  const DecodedBatch& batch = decoder_.Decode(message.topic, message.payload, message.stamp_ns());
  std::string text = fmt::format("{}{}{}{}\n", Printable(message.topic), message.topic.empty() ? "" : "  ",
                                 PayloadExcerpt(message.payload, source_.payload.format),
                                 message.retained ? "  (retained)" : "");
  constexpr size_t kMostLines = 20;
  bool wanted = false;
  bool lacks_time = batch.size() == 0;
  for (size_t i = 0; i < batch.size(); ++i) {
    const Input input = batch[i];
    wanted |= source_.Takes(input.stream, message.topic);
    lacks_time |= input.samples.times_ns.empty() || input.samples.times_ns.back() == message.arrival_ns;
    const std::string line = InputLine(input, message);
    if (i < kMostLines) text += line;
  }
  if (batch.size() > kMostLines) text += fmt::format("  and {} more\n", Grouped(batch.size() - kMostLines));
  if (!batch.notice().empty()) text += fmt::format("  note: {}\n", batch.notice());

  const bool failed = !batch.error().empty();
  if (failed && !wanted && source_.LeavesOutTopic(message.topic)) {
    text += "  left out by --topic or --exclude\n";
  } else {
    malformed_ += failed ? 1 : 0;
    if (failed) text += fmt::format("  MALFORMED: {}\n", batch.error());
    if (failed || (wanted && lacks_time)) text += Suggestion(message, /*with_map=*/batch.size() == 0);
  }
  Print(text);
  return {};
}

std::string ProbeReport::InputLine(const Input& input, const Delivery& message) {
  const auto& [values, times_ns] = std::pair(input.samples.values, input.samples.times_ns);
  const std::string line = fmt::format("  -> {} = {}", Printable(input.stream),
                                       values.empty() ? "nothing" : ValuesExcerpt(values));
  if (!source_.Takes(input.stream, message.topic)) return line + ": left out by --topic or --exclude\n";
  const bool undated = message.retained && times_ns.empty();
  if (undated && !rules_.For(input.stream).settings.hold)
    return line + ": ignored, since it is retained and has no time\n";
  if (const Admission form = CheckForm(input); form != Admission::kAccepted)
    return fmt::format("{}: REFUSED: {}\n", line, Describe(form));

  samples_ += values.size();
  streams_.emplace(input.stream);
  if (undated) return line + ": the present value, since the stream has hold\n";
  if (times_ns.empty()) return line + ", with no time: the next step\n";
  const std::string until = times_ns.size() > 1 ? " to " + FormatTime(times_ns.back()) : "";
  return fmt::format("{} at {}{}{}\n", line, FormatTime(times_ns.front()), until,
                     times_ns.back() == message.arrival_ns ? " (on arrival)" : "");
}

std::string ProbeReport::Suggestion(const Delivery& message, bool with_map) {
  const JsonOutline outline = OutlineJson(message.payload, message.arrival_ns);
  const std::vector<std::string>& known = source_.payload.time_pointers;
  std::string flags;
  if (with_map && !outline.readings.empty()) {
    if (source_.payload.format != Format::kJson) flags += " --format json";
    for (const std::string& pointer : outline.readings)
      flags += " --map " + ShellWord(fmt::format("{0}={{topic}}{0}", pointer));
  }
  if (!outline.times.empty() && std::ranges::find_first_of(outline.times, known) == outline.times.end())
    flags += " --time-pointer " + ShellWord(outline.times.front());
  return !flags.empty() && suggested_.insert(flags).second ? "  try:" + flags + '\n' : "";
}

// Only for what the transport refuses, since OnMessage tells of the rest itself.
void ProbeReport::OnMalformed(std::string_view cause, std::string_view peer) {
  if (done()) return;
  ++messages_;
  ++malformed_;
  Print(fmt::format("{}\n  MALFORMED: {}\n", Printable(peer), cause));
}

void ProbeReport::OnOverflow(uint64_t messages) {
  Warn(Counted(messages, "message") + " came too fast to show");
}

void ProbeReport::OnConnected() {
  has_connected_ = true;
  failure_.clear();
  Note(fmt::format("Reading {} as {}.", source_.endpoint, FormatName(source_.payload.format)));
}

void ProbeReport::OnDisconnected(std::string_view cause) {
  if (std::exchange(failure_, cause) != cause && has_connected_) Warn("reconnecting, since " + failure_);
}

std::string ProbeReport::Summary() const {
  return fmt::format("{} ({} malformed) gave {} of {}", Counted(messages_, "message"), Grouped(malformed_),
                     Counted(samples_, "sample"), Counted(streams_.size(), "stream"));
}

}  // namespace takens::cli
