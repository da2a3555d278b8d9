#include "store/journal_page.h"

#include <gmock/gmock.h>

namespace takens {
namespace {

constexpr std::array<double, 2> kValues = {1.5, -0.0};
constexpr std::array<int64_t, 2> kTimes = {-1, INT64_MAX};

InputBuffer ThreeInputs() {
  InputBuffer inputs;
  inputs.Add({InputKind::kSamples, "a", {kValues, kTimes, true, 5}, 7});
  inputs.Add({InputKind::kBackfill, "bb", {kValues}, 8});
  inputs.Add({InputKind::kTick, "c", {.arrival_ns = 6}, 9});
  return inputs;
}

bool Same(const Input& a, const Input& b) {
  return a.kind == b.kind && a.stream == b.stream && a.position == b.position &&
         a.samples.reset == b.samples.reset && a.samples.arrival_ns == b.samples.arrival_ns &&
         std::ranges::equal(a.samples.values, b.samples.values) &&
         std::ranges::equal(a.samples.times_ns, b.samples.times_ns);
}

// Returns how many inputs came back, each of which must be right.
size_t Decode(const JournalPage& page, bool whole) {
  const InputBuffer expected = ThreeInputs();
  size_t count = 0;
  EXPECT_EQ(DecodeJournalPage(page.position, page.bytes,
                              [&](const Input& input) {
                                EXPECT_TRUE(Same(input, expected[input.position - 7]));
                                ++count;
                              }),
            whole);
  return count;
}

TEST(JournalPage, GivesBackItsInputs) { EXPECT_EQ(Decode(EncodeJournalPage(ThreeInputs()), true), 3); }

TEST(JournalPage, AFlippedBitIsAlwaysSeenAndCostsOneInputUnlessItIsInALength) {
  const JournalPage sound = EncodeJournalPage(ThreeInputs());
  size_t costly_bytes = 0;
  for (size_t i = 0; i < sound.bytes.size(); ++i) {
    JournalPage page = sound;
    page.bytes[i] ^= 1;
    costly_bytes += Decode(page, false) != 2;
  }
  EXPECT_LE(costly_bytes, 2 * sizeof(uint32_t));
}

TEST(JournalPage, IsNotBelievedAtAnotherPosition) {
  JournalPage page = EncodeJournalPage(ThreeInputs());
  ++page.position;
  EXPECT_EQ(Decode(page, false), 0);
}

}  // namespace
}  // namespace takens
