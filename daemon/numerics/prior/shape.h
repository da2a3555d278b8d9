#pragma once

// The prior's sizes, which its weights must fit. The training program reads them from here. All are tuned.

namespace takens::numerics::prior {

inline constexpr int kLongestContext = 2048;
inline constexpr int kRecent = 16;     // The latest values, against which a forecast checks the templates.
inline constexpr int kMostOrder = 64;  // Of a linear predictor. A forecast reads no more values than this.
inline constexpr int kMostAge = 16;    // An outlook serves for fewer steps than this.
inline constexpr int kBlock = 32;      // Slots and leads are computed so many at a time.
inline constexpr int kCandidates = 48;
inline constexpr int kHeads = 6;

// What is measured, and not learned.
inline constexpr int kLagFeatures = 41;
inline constexpr int kContextFeatures = 71;
inline constexpr int kPresentFeatures = 26;
inline constexpr int kLeadFeatures = 8;
inline constexpr int kOffsets = 3;
inline constexpr int kBaselines = 7;

// The widths of the hidden layers.
inline constexpr int kLagWidth = 48;
inline constexpr int kContextWidth = 128;
inline constexpr int kPresentWidth = 64;
inline constexpr int kLeadWidth = 32;

}  // namespace takens::numerics::prior
