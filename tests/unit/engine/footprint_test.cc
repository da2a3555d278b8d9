#include "engine/footprint.h"

#include <malloc.h>

#include "forecast/fitted_steps.h"
#include "unit/engine/support.h"
#include "unit/signals.h"

namespace takens {
namespace {

size_t HeapBytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Less what the stream itself reports.
size_t TrainedBytes(const StreamSettings& settings, std::span<const double> values) {
  std::vector<Event> events;
  Forecast forecast;
  std::optional<Stream> stream(settings);
  stream->Add({values.first(settings.history.steps)}, events);
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    if (!stream->JobDue(cost)) continue;
    const std::unique_ptr<TrainingJob> job = stream->TakeJob(cost);
    job->Run([] { return true; });
    stream->Adopt(*job);
  }
  for (size_t i = settings.history.steps; i < values.size(); ++i) {
    stream->Add({{&values[i], 1}}, events);
    stream->Predict(forecast);
  }
  const size_t with_stream = HeapBytes() - stream->unforeseen_bytes();
  stream.reset();
  return with_stream - HeapBytes();
}

// Too little would break the memory limit, and too much would refuse streams for nothing.
TEST(Footprint, CoversATrainedStreamWithoutWaste) {
  if (HeapBytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  const StreamSettings cases[] = {
      {},
      {.horizon = {.steps = 300}, .history = {.steps = 4000}},
      {.horizon = {.steps = 2000}},
      {.learning = {.method = Method::kRidge}},
      {.horizon = {.steps = 300}, .history = {.steps = 4000}, .learning = {.method = Method::kRidge}},
      {.history = {.steps = 100'000}, .learning = {.method = Method::kRidge}},
      {.history = {.steps = 2000}, .learning = {.method = Method::kMlp, .hidden = {256, 256}, .epochs = 1}},
  };
  for (const StreamSettings& settings : cases) {
    SCOPED_TRACE(&settings - cases);
    const Footprint footprint(settings);
    const size_t actual = TrainedBytes(settings, NoisySine(settings.history.steps + 300));
    EXPECT_GE(footprint.AwakeBytes(footprint.full_steps), actual);
    EXPECT_LE(footprint.AwakeBytes(footprint.full_steps), 2 * actual);
  }
}

TEST(Footprint, AChaoticStreamReportsWhatItsModelsTakeBeyondIt) {
  if (HeapBytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  const StreamSettings settings;
  const Footprint footprint(settings);
  const size_t rest = TrainedBytes(settings, WithNoise(LorenzSeries(settings.history.steps + 300), 0.001));
  EXPECT_GE(footprint.AwakeBytes(footprint.full_steps), rest);
  EXPECT_LE(footprint.AwakeBytes(footprint.full_steps), 2 * rest);
}

TEST(Footprint, TrainingTakesNoMoreForAHistoryBeyondWhatAFitReads) {
  if (HeapBytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  constexpr size_t kSteps = kMostFittedSteps * 3 / 2;
  const StreamSettings settings{.history = {.steps = kSteps}, .learning = {.method = Method::kRidge}};
  const Footprint footprint(settings);
  EXPECT_EQ(footprint.TrainingBytes(kSteps), footprint.TrainingBytes(kMostFittedSteps));

  const std::vector<double> values = NoisySine(kSteps);
  std::vector<Event> events;
  Stream stream(settings);
  stream.Add({values}, events);
  const size_t before = HeapBytes();
  const std::unique_ptr<TrainingJob> job = stream.TakeJob(JobCost::kCheap);
  EXPECT_LE(HeapBytes() - before, footprint.AwakeBytes(kMostFittedSteps));
}

}  // namespace
}  // namespace takens
