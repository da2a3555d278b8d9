#pragma once

#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <string>

namespace google::protobuf {
class Message;
}

namespace takens {

namespace json = boost::json;

// One line, with numbers and strings spelt as in the protocol's JSON, and null for a number that is not
// finite. json::serialize would write 0.25 as 2.5E-1, and let NaN and "</script>" through.
std::string JsonText(const json::value& document);

// A protocol message as a part of a document for JsonText. It stays text, since json::parse can change a
// number's last digit.
json::value MessageJson(const google::protobuf::Message& message);

}  // namespace takens
