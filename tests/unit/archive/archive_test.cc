#include "archive/archive.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

struct Record {
  bool flag = false;
  std::string name;
  std::vector<double> values;
  std::vector<std::optional<int64_t>> times;

  void Transfer(Archive& archive) { archive(flag, name, values, times); }
  bool operator==(const Record&) const = default;
};

const Record kRecord{true, "tank", {1.5, -2}, {std::nullopt, 7}};

TEST(Archive, LoadsWhatItSaved) {
  Record loaded{false, "old", {9}, {1, 2, 3}};
  Archive::Load(Archive::Save(kRecord), loaded);
  EXPECT_EQ(loaded, kRecord);
}

TEST(Archive, RefusesEveryTruncationAndTrailingBytes) {
  const std::string bytes = Archive::Save(kRecord);
  Record loaded;
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(Archive::Load(bytes.substr(0, size), loaded), DamagedState) << size;
  }
  EXPECT_THROW(Archive::Load(bytes + '\0', loaded), DamagedState);
}

TEST(Archive, RefusesAHugeLengthBeforeAllocating) {
  std::vector<double> values;
  EXPECT_THROW(Archive::Load("\xff\xff\xff\xff", values), DamagedState);
  EXPECT_EQ(values.capacity(), 0);
}

}  // namespace
}  // namespace takens
