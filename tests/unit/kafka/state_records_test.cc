#include "kafka/state_records.h"

#include <gtest/gtest.h>

#include "kafka/context.h"
#include "replay.h"

namespace takens {
namespace {

StateBatch CheckpointOf(const Snapshot& snapshot) {
  StateBatch batch;
  batch.PutHead(snapshot.stream, batch.PutChunks(snapshot));
  return batch;
}

TEST(StateRecords, ACheckpointOfAnySizeFitsKafkasLimitAndComesBack) {
  for (const size_t bytes : {size_t{0}, kChunkBytes - 14, kChunkBytes - 13, kChunkBytes, 9 * kChunkBytes}) {
    const Snapshot snapshot{"1/a", 7, std::string(bytes, 's'), "model"};
    const StateBatch batch = CheckpointOf(snapshot);
    for (const StateRecord& record : batch.records()) EXPECT_LT(record.value->size(), 900'000);
    StateImage image;
    Replay(batch, image);

    ASSERT_EQ(image.Streams(), std::vector<std::string>{"1/a"});
    const Snapshot loaded = image.Take("1/a").value().snapshot;
    EXPECT_TRUE(loaded.series == snapshot.series);
    EXPECT_EQ(loaded.models, "model");
    EXPECT_EQ(loaded.position, 7);
    EXPECT_TRUE(image.DeleteRest().records().empty());
  }
}

TEST(StateRecords, ACheckpointCountsOnlyWhenComplete) {
  const StateBatch older = CheckpointOf({"a", 1, std::string(2 * kChunkBytes, 'o')});
  const StateBatch newer = CheckpointOf({"a", 2, std::string(2 * kChunkBytes, 'n')});
  for (const StateRecord& left_out : newer.records()) {
    StateImage image;
    Replay(older, image);
    for (const auto& [key, value] : newer.records()) {
      if (key != left_out.key) image.Apply(key, value);
    }
    EXPECT_FALSE(image.Take("a")) << left_out.key;
    EXPECT_EQ(image.DeleteRest().records().size(), newer.records().size());
  }
}

TEST(StateRecords, AMarkerIsReadUnlessDamagedAndANewerFormatIsRefused) {
  const Marker marker{"group", "topic", 12, 5, 9};
  StateBatch batch;
  batch.PutMarker(marker);
  StateImage image;
  EXPECT_FALSE(image.ReadMarker());
  Replay(batch, image);
  EXPECT_EQ(image.ReadMarker(), marker);

  auto [key, value] = batch.records().front();
  value->back() ^= 1;
  image.Apply(key, value);
  EXPECT_FALSE(image.ReadMarker());
  ++value->front();
  image.Apply(key, value);
  EXPECT_THROW(image.ReadMarker(), TopicMismatch);
}

}  // namespace
}  // namespace takens
