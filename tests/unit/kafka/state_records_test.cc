#include "kafka/state_image.h"

#include <gtest/gtest.h>

#include "replay.h"
#include "unit/archive/later_release.h"

namespace takens {
namespace {

StateBatch CheckpointOf(const Snapshot& snapshot) {
  StateBatch batch;
  batch.PutHead(snapshot.stream, batch.PutChunks(snapshot));
  return batch;
}

TEST(StateRecords, ACheckpointOfAnySizeFitsKafkasLimitAndComesBack) {
  for (const size_t bytes :
       {size_t{0}, kChunkBytes - 26, kChunkBytes - 25, kChunkBytes - 24, kChunkBytes, 9 * kChunkBytes}) {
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

TEST(StateRecords, DamagedModelsCostOnlyTheModels) {
  const StateBatch batch = CheckpointOf({"a", 1, "series", "models"});
  StateImage image;
  Replay(batch, image);
  auto [key, chunk] = batch.records().front();
  chunk->back() ^= 1;
  image.Apply(key, chunk);
  const StateImage::Checkpoint checkpoint = image.Take("a").value();
  EXPECT_EQ(checkpoint.snapshot.series, "series");
  EXPECT_TRUE(checkpoint.models_damaged && checkpoint.snapshot.models.empty());
}

TEST(StateRecords, ALaterReleasesRecordIsRefusedAndNotTakenForDamage) {
  StateImage image;
  image.Apply("marker", char{kStateFormatVersion} + SealAsLaterRelease("", {"marker"}));
  image.Apply("head/a", SealAsLaterRelease("", {"a"}));
  EXPECT_THROW(image.ReadMarker(), NewerState);
  EXPECT_THROW(image.Take("a"), NewerState);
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
  EXPECT_THROW(image.ReadMarker(), NewerState);
}

}  // namespace
}  // namespace takens
