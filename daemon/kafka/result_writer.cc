#include "kafka/result_writer.h"

#include "takens/v1/takens.pb.h"
#include "wire/json.h"

namespace takens {
namespace {

// Valid until this thread's next call.
template <class Message>
std::string_view AsJson(std::string_view bytes) {
  thread_local Message message;
  thread_local std::string json;
  message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  json.clear();
  AppendJson(json, message);
  return json;
}

}  // namespace

void ResultWriter::Send(OutputKind kind, std::string_view stream, std::string_view message) {
  if (kind == OutputKind::kForecast) {
    producer_.Send(forecasts_, stream, json_ ? AsJson<v1::Forecast>(message) : message);
  } else {
    producer_.Send(events_, stream, json_ ? AsJson<v1::Event>(message) : message);
  }
}

}  // namespace takens
