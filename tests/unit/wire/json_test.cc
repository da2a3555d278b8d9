#include "wire/json.h"

#include <gmock/gmock.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <bit>
#include <cmath>
#include <random>

#include "takens/v1/takens.pb.h"

namespace takens {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::util::MessageDifferencer;

// Sets about two thirds of the fields, so that a field added to the protocol is tested too.
void FillAtRandom(google::protobuf::Message& message, std::mt19937_64& random) {
  const std::string texts[] = {"", "plant/tank1", "\"\\\n\x1b[2J", "</script>{", "température 温度 🌡\u202e"};
  const google::protobuf::Reflection& in = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    const bool many = field->is_repeated();
    for (uint64_t left = random() % 3; left > 0; left = many && !field->is_map() ? left - 1 : 0) {
      const uint64_t bits = random();
      using In = google::protobuf::Reflection;
      const auto put = [&](auto set, auto add, auto value) {
        (in.*(many ? add : set))(&message, field, value);
      };
      switch (field->cpp_type()) {
        case FieldDescriptor::CPPTYPE_DOUBLE:
          put(&In::SetDouble, &In::AddDouble,
              bits % 2 ? std::bit_cast<double>(bits & ~(1ULL << 52)) : bits / 1e17);
          break;
        case FieldDescriptor::CPPTYPE_FLOAT:
          put(&In::SetFloat, &In::AddFloat, bits % 1000 / 8.0F);
          break;
        case FieldDescriptor::CPPTYPE_INT32:
          put(&In::SetInt32, &In::AddInt32, bits);
          break;
        case FieldDescriptor::CPPTYPE_UINT32:
          put(&In::SetUInt32, &In::AddUInt32, bits);
          break;
        case FieldDescriptor::CPPTYPE_INT64:
          put(&In::SetInt64, &In::AddInt64, bits);
          break;
        case FieldDescriptor::CPPTYPE_UINT64:
          put(&In::SetUInt64, &In::AddUInt64, bits);
          break;
        case FieldDescriptor::CPPTYPE_BOOL:
          put(&In::SetBool, &In::AddBool, bits % 2 == 1);
          break;
        case FieldDescriptor::CPPTYPE_ENUM:
          put(&In::SetEnumValue, &In::AddEnumValue, bits % 8);
          break;
        case FieldDescriptor::CPPTYPE_STRING:
          many ? in.AddString(&message, field, texts[bits % 5])
               : in.SetString(&message, field, texts[bits % 5]);
          break;
        case FieldDescriptor::CPPTYPE_MESSAGE:
          FillAtRandom(many ? *in.AddMessage(&message, field) : *in.MutableMessage(&message, field), random);
      }
    }
  }
}

google::protobuf::Struct AsTree(const std::string& json) {
  google::protobuf::Struct tree;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &tree).ok()) << json;
  return tree;
}

TEST(Json, AgreesWithProtobufsOwnPrinter) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::mt19937_64 random(1);
  const auto check = [&](auto message) {
    FillAtRandom(message, random);
    std::string expected;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(message, &expected, options).ok());
    const std::string json = ToJson(message);
    EXPECT_TRUE(MessageDifferencer::Equals(AsTree(json), AsTree(expected))) << json << '\n' << expected;
    EXPECT_EQ(json.find_first_of("\n\x1b<"), std::string::npos);
  };
  for (int trial = 0; trial < 100; ++trial) {
    check(v1::StreamList());
    check(v1::Forecast());
    check(v1::Event());
  }
}

TEST(Json, SpellsWhatIsNotANumberAsTheMappingDoes) {
  v1::Interval interval;
  for (const double value : {NAN, INFINITY, -INFINITY}) interval.add_lower(value);
  EXPECT_EQ(ToJson(interval), R"({"level":0,"lower":["NaN","Infinity","-Infinity"],"upper":[]})");
}

}  // namespace
}  // namespace takens
