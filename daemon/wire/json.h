#pragma once

#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace takens {

// One line in protobuf's JSON mapping, with the field names of the .proto and with default values written
// out. It knows neither bytes nor the well-known types, which the protocol does not use.
void AppendJson(std::string& out, const google::protobuf::Message& message);
std::string ToJson(const google::protobuf::Message& message);

// `text` must be UTF-8. What could move a terminal's cursor or close an HTML tag is escaped.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace takens
