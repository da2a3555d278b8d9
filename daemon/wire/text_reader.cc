#include "text/ascii.h"
#include "text/printable.h"
#include "wire/payload_reader.h"
#include "wire/reading.h"
#include "wire/stream_namer.h"

namespace takens {
namespace {

// Lines of `[NAME] VALUE [TIME]`.
class TextReader final : public PayloadReader {
 public:
  explicit TextReader(const PayloadOptions& options)
      : namer_(options.stream, options.fallback_stream), parse_time_(options) {}

  void Read(std::string_view topic, std::string_view payload, DecodedBatch& batch) override {
    payload = WithoutTerminator(payload);
    while (!(payload = Trim(payload)).empty()) {
      const std::string_view line = ConsumeWhile(payload, [](char c) { return c != '\n' && c != '\r'; });
      ReadLine(topic, Trim(line), batch);
    }
    if (batch.size() == 0) throw MalformedPayload("it is blank");
  }

 private:
  struct Sample {
    double value = 0;
    std::optional<PayloadTime> time;
  };

  static std::string_view ConsumeWord(std::string_view& text) {
    const std::string_view word = ConsumeWhile(text, [](char c) { return !IsSpace(c); });
    ConsumeWhile(text, IsSpace);
    return word;
  }

  // `VALUE [TIME]`, where a date may contain spaces.
  std::optional<Sample> ParseSample(std::string_view text) const {
    const std::optional<double> value = text.empty() ? std::nullopt : ParseReading(ConsumeWord(text));
    if (!value) return std::nullopt;
    const std::optional<PayloadTime> time = text.empty() ? std::nullopt : parse_time_(text);
    if (!text.empty() && !time) return std::nullopt;
    return Sample{*value, time};
  }

  void ReadLine(std::string_view topic, std::string_view line, DecodedBatch& batch) {
    std::string_view name;
    std::optional<Sample> sample = ParseSample(line);
    if (!sample) {
      std::string_view rest = line;
      name = ConsumeWord(rest);
      sample = ParseSample(rest);
    }
    if (!sample) throw MalformedPayload("the line " + Quoted(line) + " is not [NAME] VALUE [TIME]");
    batch.Add(namer_.Name(topic, name), sample->value, sample->time);
  }

  StreamNamer namer_;
  TimeParser parse_time_;
};

}  // namespace

std::unique_ptr<PayloadReader> MakeTextReader(const PayloadOptions& options) {
  return std::make_unique<TextReader>(options);
}

}  // namespace takens
