#pragma once

#include "stream/stream.h"

// Feeding a whole series to one stream.

namespace takens {

// Throws InvalidSettings.
Stream MakeStream(const StreamSettings& settings, const Samples& samples,
                  Training training = Training::kLockstep);

Samples Part(const Samples& samples, size_t first, size_t count);

// The number of slots, roughly. Samples that are gathered make fewer slots than there are of them.
uint64_t GuessLength(const StreamSettings& settings, const Samples& samples);

// Adds the samples [first, end), and tells what share of all the samples is done.
void Replay(const Samples& samples, size_t first, size_t end, Stream& stream, std::vector<Event>& events,
            const std::function<void(double)>& on_progress);

// Throws if there is nothing to forecast from.
void FinishReplay(Stream& stream, std::vector<Event>& events);

}  // namespace takens
