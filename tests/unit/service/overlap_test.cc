#include "service/overlap.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

TEST(Overlap, ASourceLosesItsStreamsOnlyIfItStaysDownWhileARivalIsUp) {
  std::vector<SourceSettings> all(2);
  all[0].endpoint = "mqtt://localhost/a/+";
  all[1].endpoint = "mqtt://localhost/a/#";
  const Overlap keeper(all[0], all);
  const Overlap rival(all[1], all);
  SensorRegister sensors;
  Overlap::Failures failures;
  const auto takes = [&](const Overlap& source) { return source.Takes("a/x", "a/x", sensors, failures); };
  EXPECT_TRUE(takes(keeper));

  for (const Overlap* source : {&keeper, &rival, &keeper, &rival}) source->NoteConnection(false, failures);
  rival.NoteConnection(true, failures);
  keeper.NoteConnection(false, failures);
  EXPECT_FALSE(takes(rival));
  keeper.NoteConnection(false, failures);
  EXPECT_TRUE(takes(rival));
  keeper.NoteConnection(true, failures);
  EXPECT_FALSE(takes(keeper));
}

}  // namespace
}  // namespace takens
