#include "wire/encoder.h"

#include "takens/v1/takens.pb.h"
#include "wire/messages.h"

namespace takens {

struct Encoder::Buffers {
  Frames Write(std::string_view kind, std::string_view stream, const google::protobuf::MessageLite& message) {
    MakeTopic(kind, stream, topic);
    payload.resize(message.ByteSizeLong());
    message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(payload.data()));
    return {topic, payload};
  }

  v1::Forecast forecast;
  std::string topic;
  std::string payload;
};

Encoder::Encoder() : buffers_(std::make_unique<Buffers>()) {}
Encoder::~Encoder() = default;

Encoder::Frames Encoder::Encode(std::string_view stream, const Forecast& forecast) {
  buffers_->forecast.Clear();
  ToMessage(stream, forecast, buffers_->forecast);
  return buffers_->Write(kForecastTopic, stream, buffers_->forecast);
}

Encoder::Frames Encoder::Encode(std::string_view stream, const Event& event, int64_t now_ns) {
  v1::Event message;
  ToMessage(stream, event, now_ns, message);
  return buffers_->Write(kEventTopic, stream, message);
}

}  // namespace takens
