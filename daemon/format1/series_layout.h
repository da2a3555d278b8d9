#pragma once

#include "format1/record.h"

// What 0.1.0 saved of a stream, apart from its models. Each name is that of the class that wrote it.

namespace takens::format1 {

using LearningOptions = Record<U8, Maybe<I32>, Maybe<I32>, Maybe<F64>, List<I32>, Maybe<I32>, Maybe<I32>,
                               Maybe<F64>, Maybe<I32>, U64>;
using StreamSettings =
    Record<I64, I64, I64, I64, List<F64>, LearningOptions, Maybe<I64>, U8, bool, bool, List<F64>, Maybe<F64>,
           Maybe<F64>, Maybe<F64>, Maybe<F64>, F64, Maybe<I64>, I64, I64>;

struct RateWatch {
  Record<F64, F64, F64, bool, bool> cadence;
  U32 count = 0;
  U64 ties = 0;
  List<F64> intervals_ns;

  void Read(Reader& reader) {
    reader(cadence, count, ties);
    reader.Raw(intervals_ns, count);
  }
  void Transfer(Archive& archive) { archive(1, cadence)(2, count)(3, ties)(4, intervals_ns); }
};

using TimedValue = Record<F64, I64>;
using SlotClock = Record<I64, U8, I64, F64, I64, I64, U32, U32, F64, F64, F64, F64>;
using Gatherer = Record<U64, F64, F64, F64, F64, F64, F64>;

struct TimeGrid {
  List<TimedValue> unplaced;
  Maybe<SlotClock> clock;
  RateWatch rate;
  Gatherer gatherer;
  TimedValue newest;
  Maybe<I64> arrival_ns;

  // The samples that waited to confirm a leap are judged afresh.
  void Read(Reader& reader) {
    List<TimedValue> leap;
    reader(unplaced, clock, rate, gatherer, newest, leap, arrival_ns);
    unplaced.insert(unplaced.end(), leap.begin(), leap.end());
  }
  void Transfer(Archive& archive) {
    archive(1, unplaced)(2, clock)(3, rate)(4, gatherer)(5, newest)(7, arrival_ns);
  }
};

struct History {
  U64 capacity = 0;
  U64 end = 0;
  U32 count = 0;
  List<F64> values;
  List<U8> slots;

  void Read(Reader& reader) {
    reader(capacity, end, count);
    reader.Raw(values, count);
    reader.Raw(slots, count);
  }
  void Transfer(Archive& archive) { archive(1, capacity)(2, end)(3, count)(4, values)(5, slots); }
};

using Reading = Record<U64, F64>;  // A slot and its value.
using GlitchScreen = Record<F64, F64, F64, F64, F64, F64, U64, Reading, U64, List<Reading>, List<Reading>>;
using Odometer = Record<Maybe<Reading>, Maybe<Reading>, F64>;
using SlotSeries = Record<History, GlitchScreen, Odometer, List<Reading>, F64, U64, U64, U32>;

using ErrorTail = Record<std::array<F32, 32>, F32, std::array<F32, 32>, F32, U32, bool, F32>;
using AnomalyDetector = Record<ErrorTail, F64, U32, F64, U32, U32>;
using ChangeDetector = Record<F64, F64, U32, U32, F32, F32, std::array<F32, 2>>;
using StaleWatch = Record<F64, U64, U32, F64, F64, U64, U64, F64, Maybe<I64>, U32, F64, bool>;
using OddsCorrection = Record<List<Record<U64, F64, bool>>, F64, F64, std::array<F64, 3>>;
using LimitAlarm = Record<U8, F64, OddsCorrection, bool, U64, U64, bool, bool, bool, F64, std::array<I32, 3>>;
using Monitor = Record<AnomalyDetector, ChangeDetector, StaleWatch, Maybe<F64>,
                       List<Record<LimitAlarm, bool>>, Maybe<U64>, bool, bool, bool>;

using StreamCounters = Record<U64, U64, U64, U64, U64, U64, U64, U64, U64, U64, U64, U64, U64>;
using Pipeline = Record<TimeGrid, GlitchScreen, SlotSeries, Monitor, std::string, bool, bool, StreamCounters>;
using Stream = Record<StreamSettings, U64, Pipeline>;
using FirstInput = Record<List<F64>, List<I64>, Maybe<I64>>;

}  // namespace takens::format1
