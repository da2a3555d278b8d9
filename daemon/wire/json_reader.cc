#include <fmt/format.h>

#include "text/ascii.h"
#include "text/printable.h"
#include "wire/json_labels.h"
#include "wire/json_picker.h"
#include "wire/payload_reader.h"
#include "wire/reading.h"
#include "wire/stream_namer.h"

namespace takens {
namespace {

// One document, which may follow a name and a space. Each field feeds one stream.
class JsonReader final : public PayloadReader {
 public:
  explicit JsonReader(const PayloadOptions& options)
      : fields_(MakeFields(options)),
        time_pointers_(options.time_pointers),
        time_required_(options.time_required),
        parse_time_(options),
        picker_(
            AllPointers(options), [this](size_t pointer, std::string_view text) { Take(pointer, text); },
            options.name_pointer ? JsonPicker::TakeOther()
                                 : [this](auto... label) { labels_.Take(label..., *batch_); }) {}

  void Read(std::string_view topic, std::string_view payload, DecodedBatch& batch) override {
    for (Field& field : fields_) {
      field.values.clear();
      field.error.clear();
    }
    times_.clear();
    time_pointer_.reset();
    stated_name_.clear();
    labels_.Clear();
    batch_ = &batch;

    payload = Trim(WithoutTerminator(payload));
    std::string_view name = ConsumeName(payload);
    picker_.Pick(payload);
    if (!stated_name_.empty()) name = stated_name_;
    if (time_required_ && times_.empty()) {
      throw MalformedPayload("it has no time at " + Quoted(time_pointers_.front()));
    }

    for (Field& field : fields_) {
      if (!field.values.empty() && !times_.empty() && times_.size() != field.values.size()) {
        field.error = fmt::format("it has {} value(s) at {} but {} time(s)", field.values.size(),
                                  Quoted(field.pointer), times_.size());
      }
      batch.NoteError(field.error);
      if (field.values.empty() || !field.error.empty()) continue;
      RunName run = field.namer.Name(topic, name);
      run.sensor = labels_.SensorName(run.sensor);
      batch.Begin(run);
      batch.AddValues(field.values);
      for (const PayloadTime time : times_) batch.AddTime(time);
    }
    if (batch.size() == 0) {
      batch.NoteError("it has no number at " + Quoted(fields_.front().pointer) +
                      (fields_.size() > 1 ? " or any other known place" : "") + "; see --map");
    }
  }

 private:
  struct Field {
    std::string pointer;
    StreamNamer namer;
    std::vector<double> values;
    std::string error;
  };

  static std::vector<Field> MakeFields(const PayloadOptions& options) {
    const std::vector<JsonField> unmapped = {{"/value", options.stream}, {"", options.stream}};
    std::vector<Field> fields;
    for (const JsonField& field : options.fields.empty() ? unmapped : options.fields) {
      fields.push_back({field.pointer, StreamNamer(field.stream, options.fallback_stream)});
    }
    return fields;
  }

  // The fields', then the time's, then the name's.
  std::vector<std::string> AllPointers(const PayloadOptions& options) const {
    std::vector<std::string> pointers;
    pointers.reserve(fields_.size() + time_pointers_.size());
    for (const Field& field : fields_) pointers.push_back(field.pointer);
    pointers.insert(pointers.end(), time_pointers_.begin(), time_pointers_.end());
    if (!options.name_pointer.value_or("").empty()) pointers.push_back(*options.name_pointer);
    return pointers;
  }

  // Publishers that use one frame put the topic first: `tank1 {"value": 71}`.
  static std::string_view ConsumeName(std::string_view& payload) {
    std::string_view rest = payload;
    const std::string_view word =
        ConsumeWhile(rest, [](char c) { return !IsSpace(c) && c != '{' && c != '[' && c != '"'; });
    if (word.empty() || rest.empty() || !IsSpace(rest.front())) return {};
    // Two numbers are the text format's value and time, not a name and a value.
    if (ParseNumber(word) && ParseNumber(rest)) return {};
    payload = rest;
    return word;
  }

  void Take(size_t pointer, std::string_view text) {
    if (pointer == fields_.size() + time_pointers_.size()) {
      stated_name_ = text;
      return;
    }
    if (pointer >= fields_.size()) return TakeTime(pointer - fields_.size(), text);
    Field& field = fields_[pointer];
    if (const std::optional<double> value = ParseReading(text)) {
      field.values.push_back(*value);
    } else if (field.error.empty()) {
      field.error = fmt::format("{} at {} is not a number", Quoted(text), Quoted(field.pointer));
    }
  }

  void TakeTime(size_t pointer, std::string_view text) {
    if (text.empty() || time_pointer_.value_or(pointer) != pointer) return;
    time_pointer_ = pointer;
    const std::optional<PayloadTime> time = parse_time_(text);
    if (!time) {
      throw MalformedPayload(fmt::format("{} at {} is not a time; see --time-pointer and --time-unit",
                                         Quoted(text), Quoted(time_pointers_[pointer])));
    }
    times_.push_back(*time);
  }

  std::vector<Field> fields_;
  std::vector<std::string> time_pointers_;
  bool time_required_;
  TimeParser parse_time_;
  JsonPicker picker_;
  JsonLabels labels_;
  DecodedBatch* batch_ = nullptr;  // Of the message in hand.
  std::string stated_name_;
  std::vector<PayloadTime> times_;
  std::optional<size_t> time_pointer_;  // The one that this message uses.
};

}  // namespace

std::unique_ptr<PayloadReader> MakeJsonReader(const PayloadOptions& options) {
  return std::make_unique<JsonReader>(options);
}

}  // namespace takens
