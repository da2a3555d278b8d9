#pragma once

#include "takens/v1/takens.pb.h"
#include "watch/watch_writer.h"
#include "wire/json.h"

namespace takens::cli {

// A line for each message, with its type added.
class JsonWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    Line(out += R"({"type":"forecast")", forecast);
  }
  void Write(std::string& out, const v1::Event& event) override { Line(out += R"({"type":"event")", event); }

  static void Line(std::string& out, const google::protobuf::Message& message) {
    const size_t brace = out.size();
    AppendJson(out, message);
    out[brace] = ',';
    out += '\n';
  }
};

}  // namespace takens::cli
