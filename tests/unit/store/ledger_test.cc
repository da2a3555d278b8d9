#include "store/ledger.h"

#include <gmock/gmock.h>

namespace takens {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr size_t kMebibyte = size_t{1} << 20;

class LedgerTest : public testing::Test {
 protected:
  // Journals one input as a page of its own, and returns its position.
  uint64_t Journal(std::string_view stream, size_t samples = 1, size_t bytes = 64,
                   InputKind kind = InputKind::kSamples) {
    const uint64_t position = ledger.last_position() + 1;
    ledger.NoteInput({kind, stream, {std::vector<double>(samples)}, position});
    ledger.NotePage(position, bytes);
    return position;
  }

  std::vector<std::string> Due(size_t budget_bytes = kMebibyte) {
    return ledger.Request(now, budget_bytes, false);
  }

  Ledger ledger;
  Ledger::Clock::time_point now{std::chrono::hours(1)};
};

TEST_F(LedgerTest, SamplesAloneNeedNoCheckpointUntilReplayWouldBeLong) {
  Journal("a", 65535);
  EXPECT_THAT(Due(), IsEmpty());
  EXPECT_FALSE(ledger.deferred());
  Journal("a");
  EXPECT_THAT(Due(), ElementsAre("a"));
  EXPECT_THAT(Due(), IsEmpty()) << "it has been asked for";
}

TEST_F(LedgerTest, NewModelsAreSavedAtOnceUntilTheAllowanceIsSpent) {
  const uint64_t position = Journal("a");
  for (int i = 0; i < 17; ++i) {
    ledger.NoteChange("a");
    if (!Due().empty()) ledger.NoteSaved("a", position, kMebibyte);
    EXPECT_EQ(ledger.deferred(), i == 16) << i;
  }
  now += std::chrono::seconds(1);
  EXPECT_THAT(Due(), ElementsAre("a"));
}

TEST_F(LedgerTest, TheJournalIsKeptFromTheFirstInputThatNoCheckpointHas) {
  const uint64_t first = Journal("a");
  const uint64_t second = Journal("b");
  const uint64_t third = Journal("a");
  EXPECT_FALSE(ledger.CanTrim());
  ledger.NoteSaved("a", first, 100);
  EXPECT_EQ(ledger.FirstNeededPage(), second);
  ledger.NoteSaved("b", second, 100);
  EXPECT_LE(ledger.FirstNeededPage(), third);
  ledger.NoteSaved("a", third, 100);
  EXPECT_GT(ledger.FirstNeededPage(), third);
}

TEST_F(LedgerTest, ASlowStreamDoesNotHoldALargeJournalInPlace) {
  Journal("slow");
  for (int i = 0; i < 5; ++i) {
    EXPECT_THAT(Due(), IsEmpty());
    ledger.NoteSaved("fast", Journal("fast", 1, kMebibyte - 100), 100);
  }
  EXPECT_THAT(Due(), ElementsAre("slow"));
}

TEST_F(LedgerTest, WhatExceedsTheBudgetWaitsAndGoesFirstNextTime) {
  for (const char* stream : {"b", "a"}) {
    Journal(stream);
    ledger.NoteChange(stream);
  }
  EXPECT_THAT(Due(1), ElementsAre("b"));
  EXPECT_TRUE(ledger.deferred());
  ledger.NoteSaved("b", Journal("b"), 100);
  ledger.NoteChange("b");
  EXPECT_THAT(Due(1), ElementsAre("a"));
}

TEST_F(LedgerTest, ALateSnapshotDoesNotBringADroppedStreamBack) {
  const uint64_t position = Journal("a");
  ledger.NoteSaved("a", position, 100);
  Journal("a", 0, 64, InputKind::kDrop);
  EXPECT_THAT(ledger.obsolete(), ElementsAre("a"));
  EXPECT_FALSE(ledger.IsCurrent("a", position));
  const uint64_t reborn = Journal("a");
  EXPECT_FALSE(ledger.IsCurrent("a", position));
  EXPECT_TRUE(ledger.IsCurrent("a", reborn));
}

TEST_F(LedgerTest, LostJournalMakesItsStreamsDue) {
  ledger.NoteRestored("whole", 1, 100);
  Journal("lagging");
  ledger.NoteJournalLost();
  EXPECT_THAT(Due(), ElementsAre("lagging"));
}

TEST_F(LedgerTest, JournalLostWhileACheckpointIsTakenMakesAnotherDue) {
  const uint64_t position = Journal("lost");
  EXPECT_THAT(ledger.Request(now, kMebibyte, /*everything=*/true), ElementsAre("lost"));
  Journal("lost");
  ledger.NoteJournalLost();
  ledger.NoteSaved("lost", position, 100);
  EXPECT_THAT(Due(), ElementsAre("lost"));
}

}  // namespace
}  // namespace takens
