#include "archive/archive.h"

#include <gmock/gmock.h>
#include <google/protobuf/unknown_field_set.h>

#include "unit/archive/later_release.h"

namespace takens {
namespace {

struct Point {
  int32_t step = 0;
  float value = 0;

  void Transfer(Archive& archive) { archive(1, step)(2, value); }
  bool operator==(const Point&) const = default;
};

struct Record {
  bool flag = false;
  std::string name;
  std::vector<double> values = {9};
  std::optional<int64_t> time;
  std::vector<Point> points;
  std::array<Point, 2> ends;

  void Transfer(Archive& archive) { archive(1, flag)(2, name)(3, values)(4, time)(5, points)(300, ends); }
  bool operator==(const Record&) const = default;
};

Record Example(size_t points) {
  return {true,
          std::string("a\0b", 3),
          {1.5, -2},
          INT64_MIN,
          std::vector(points, Point{-7, 0.25F}),
          {{{1, 2}, {3, 4}}}};
}

template <class T>
T Loaded(std::string_view bytes) {
  T object;
  Archive::Load(bytes, object);
  return object;
}

TEST(Archive, LoadsWhatItSavedAndProtobufParsesIt) {
  // The points' length crosses from one byte to several.
  for (size_t points = 0; points < 1200; points += 1 + points / 8) {
    const std::string bytes = Archive::Save(Example(points));
    ASSERT_EQ(Loaded<Record>(bytes), Example(points));
    google::protobuf::UnknownFieldSet fields;
    ASSERT_TRUE(fields.ParseFromString(bytes));
    ASSERT_EQ(fields.field_count(), 6);
    EXPECT_EQ(fields.field(2).length_delimited().size(), 2 * sizeof(double));
    EXPECT_EQ(fields.field(5).number(), 300);
  }
  EXPECT_EQ(Loaded<Record>(Archive::Save(Record{.values = {}})), Record{.values = {}});
}

TEST(Archive, MembersMayBeAddedRemovedReorderedAndWidened) {
  std::vector<double> values;
  int64_t flag = 0;
  double added = 0.5;
  Point added_point{5, 6};
  std::string name;
  Archive::Load(Archive::Save(Example(3)),
                [&](Archive& archive) { archive(3, values)(6, added)(7, added_point)(1, flag)(2, name); });
  EXPECT_EQ(values, Example(3).values);
  EXPECT_EQ(name, Example(3).name);
  EXPECT_EQ(flag, 1);
  EXPECT_EQ(added, 0.5);
  EXPECT_EQ(added_point, (Point{5, 6}));
}

TEST(Archive, RefusesJustTheTruncationsThatProtobufRefuses) {
  const std::string bytes = Archive::Save(Example(20));
  for (size_t size = 0; size < bytes.size(); ++size) {
    const std::string cut = bytes.substr(0, size);
    if (google::protobuf::UnknownFieldSet().ParseFromString(cut)) {
      EXPECT_NO_THROW(Loaded<Record>(cut)) << size;
    } else {
      EXPECT_THROW(Loaded<Record>(cut), DamagedState) << size;
    }
  }
}

TEST(Archive, RefusesAFieldThatDoesNotFitItsMember) {
  const auto with = [](uint32_t number, auto value) {
    return Archive::Save([&](Archive& archive) { archive(number, value); });
  };
  EXPECT_THROW(Loaded<Record>(with(1, 2)), DamagedState);
  EXPECT_THROW(Loaded<Record>(with(4, 1.0)), DamagedState);
  EXPECT_THROW(Loaded<Record>(with(3, std::string("not eight"))), DamagedState);
  EXPECT_THROW(Loaded<Point>(with(1, int64_t{1} << 40)), DamagedState);
  EXPECT_THROW(Loaded<Record>("\x1a\xf8\xff\xff\xff\xff\xff\xff\xff\x7f"), DamagedState);
}

TEST(Envelope, ShowsAnyFlippedBitAndAnyOtherKey) {
  const std::string sealed = Seal("record", {"a", 7});
  EXPECT_EQ(Unseal(sealed, {"a", 7}), "record");
  EXPECT_FALSE(Unseal(sealed, {"b", 7}));
  EXPECT_FALSE(Unseal(sealed, {"a", 8}));
  for (size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
    std::string damaged = sealed;
    damaged[bit / 8] ^= 1 << bit % 8;
    EXPECT_FALSE(Unseal(damaged, {"a", 7}));
  }
}

TEST(Envelope, NamesALaterRelease) {
  EXPECT_THAT([] { Unseal(SealAsLaterRelease("record", {"a", 7}), {"a", 7}); },
              testing::ThrowsMessage<NewerState>(testing::HasSubstr("version 200.0")));
}

}  // namespace
}  // namespace takens
