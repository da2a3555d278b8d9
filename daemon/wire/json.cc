#include "wire/json.h"

#include <fmt/format.h>
#include <google/protobuf/message.h>
#include <google/protobuf/reflection.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "text/number.h"

// protobuf's own printer serialises a message, parses it back into a tree, and prints each double up to twice
// with snprintf. This walks the message once.

namespace takens {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// A singular field, or one element of a repeated one.
struct FieldValue {
  const Reflection& reflection;  // The message's, which is slow to ask for.
  const Message& message;
  const FieldDescriptor* field;
  std::optional<int> index;
};

void AppendJsonInteger(std::string& out, auto value, bool quoted) {
  const fmt::format_int digits(value);
  if (quoted) out += '"';
  out.append(digits.data(), digits.size());
  if (quoted) out += '"';
}

void AppendJsonDouble(std::string& out, double value) {
  if (std::isfinite(value)) return AppendNumber(out, value);
  out += std::isnan(value) ? R"("NaN")" : value > 0 ? R"("Infinity")" : R"("-Infinity")";
}

void AppendJsonValue(std::string& out, const FieldValue& value, bool is_key = false) {
  const Reflection& reflection = value.reflection;
  const Message& message = value.message;
  const FieldDescriptor* field = value.field;
  const auto get = [&](auto singular, auto repeated) {
    return value.index ? (reflection.*repeated)(message, field, *value.index)
                       : (reflection.*singular)(message, field);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendJsonDouble(out, get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendJsonDouble(out, get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat));
    case FieldDescriptor::CPPTYPE_INT32:
      return AppendJsonInteger(out, get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32), is_key);
    case FieldDescriptor::CPPTYPE_UINT32:
      return AppendJsonInteger(out, get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32), is_key);
    case FieldDescriptor::CPPTYPE_INT64:
      return AppendJsonInteger(out, get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64), true);
    case FieldDescriptor::CPPTYPE_UINT64:
      return AppendJsonInteger(out, get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64), true);
    case FieldDescriptor::CPPTYPE_BOOL:
      out.append(is_key, '"');
      out.append(get(&Reflection::GetBool, &Reflection::GetRepeatedBool) ? "true" : "false")
          .append(is_key, '"');
      return;
    case FieldDescriptor::CPPTYPE_STRING:
      return AppendJsonString(out, get(&Reflection::GetString, &Reflection::GetRepeatedString));
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int number = get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
      const auto* known = field->enum_type()->FindValueByNumber(number);
      return known ? AppendJsonString(out, known->name()) : AppendJsonInteger(out, number, false);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendJson(out, value.index ? reflection.GetRepeatedMessage(message, field, *value.index)
                                         : reflection.GetMessage(message, field));
  }
}

// These are most of a forecast, so the field is looked up once for them all.
void AppendJsonDoubles(std::string& out, const google::protobuf::RepeatedFieldRef<double>& values) {
  out += '[';
  for (int i = 0, size = values.size(); i < size; ++i)
    AppendJsonDouble(i > 0 ? out += ',' : out, values.Get(i));
  out += ']';
}

void AppendJsonElements(std::string& out, const Reflection& reflection, const Message& message,
                        const FieldDescriptor* field) {
  const Reflection* of_entries = nullptr;
  out += field->is_map() ? '{' : '[';
  for (int i = 0, size = reflection.FieldSize(message, field); i < size; ++i) {
    if (i > 0) out += ',';
    if (field->is_map()) {
      const Message& entry = reflection.GetRepeatedMessage(message, field, i);
      if (of_entries == nullptr) of_entries = entry.GetReflection();
      AppendJsonValue(out, {*of_entries, entry, field->message_type()->map_key()}, /*is_key=*/true);
      AppendJsonValue(out += ':', {*of_entries, entry, field->message_type()->map_value()});
    } else {
      AppendJsonValue(out, {reflection, message, field, i});
    }
  }
  out += field->is_map() ? '}' : ']';
}

}  // namespace

void AppendJson(std::string& out, const Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const Reflection& reflection = *message.GetReflection();
  out += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->has_presence() && !reflection.HasField(message, field)) continue;
    out.append(out.back() == '{' ? "\"" : ",\"").append(field->name()).append("\":");
    if (field->is_repeated() && field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
      AppendJsonDoubles(out, reflection.GetRepeatedFieldRef<double>(message, field));
    } else if (field->is_repeated()) {
      AppendJsonElements(out, reflection, message, field);
    } else {
      AppendJsonValue(out, {reflection, message, field});
    }
  }
  out += '}';
}

std::string ToJson(const Message& message) {
  std::string json;
  AppendJson(json, message);
  return json;
}

void AppendJsonString(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>';
  };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).push_back('"');
    return;
  }
  google::protobuf::StringValue wrapped;
  wrapped.set_value(std::string(text));
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(wrapped, &json);
  if (!status.ok()) throw std::runtime_error("cannot write JSON: " + status.ToString());
  out += json;
}

}  // namespace takens
