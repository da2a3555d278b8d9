// What the training program calls, so that it learns from the very features that the daemon computes.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "numerics/prior/context_features.h"
#include "numerics/prior/copies.h"
#include "numerics/prior/lag_features.h"
#include "numerics/prior/present.h"

namespace takens::numerics::prior {
namespace {

// In the order of the fields of Examples, in examples.py.
void WriteExample(std::span<const double> past, int age, const float* future, std::span<const int32_t> leads,
                  float* out) {
  const auto put = [&](const auto& values) { out = std::copy_n(values.data(), values.size(), out); };
  const size_t known = past.size() - age;
  Context context;
  if (!context.Load(past.first(known).last(std::min<size_t>(known, kLongestContext)))) return;
  LagScan scan;
  scan.Run(context);
  const Candidates candidates(context, scan);
  const LagFeatures lags(context, scan, candidates);
  const int horizon = std::ranges::max(leads) + 1;
  Background background;
  put(DescribeContext(context, scan, candidates, horizon, background));
  put(lags.columns);
  put(lags.offsets);
  put(lags.stretch);
  put(lags.pivot);
  for (int c = 0; c < kCandidates; ++c) *out++ = c < candidates.count() ? 1 : 0;

  const Copies copies(context, candidates);
  const size_t count = leads.size();
  std::vector<float> values(kRecent + horizon);
  std::vector<float> excesses(values.size());
  float* const excess_out = out + kCandidates * (kRecent + count);
  for (int c = 0; c < candidates.count(); ++c) {
    copies.Write(c, age - kRecent, kRecent + horizon, values.data(), excesses.data());
    float* const row = std::reverse_copy(&values[0], &values[kRecent], out + c * (kRecent + count));
    for (size_t i = 0; i < count; ++i) {
      row[i] = values[kRecent + leads[i]];
      excess_out[c * count + i] = excesses[kRecent + leads[i]];
    }
  }
  out = excess_out + kCandidates * count;

  Present present(background, past, age);
  put(present.recent());
  put(present.features());
  put(std::array{present.unit(), background.lowest, background.highest - background.lowest,
                 static_cast<float>(background.scale)});
  Eigen::ArrayXXf rows(count, kLeadFeatures + kBaselines + 2);
  for (int first = 0; first < horizon; first += kBlock) {
    const Present::Leads block = present.NextLeads();
    for (size_t i = 0; i < count; ++i) {
      const int row = leads[i] - first;
      if (row < 0 || row >= kBlock) continue;
      rows.row(static_cast<int>(i)) << block.features.row(row), block.baselines.row(row), block.units[row],
          static_cast<float>((future[leads[i]] - past.back()) / background.scale);
    }
  }
  put(rows);
}

}  // namespace

extern "C" {

// Of a constant of shape.h, by its name there.
TAKENS_NUMERICS int SizeOf(const char* name) {
  static const std::map<std::string_view, int> kSizes = {{"kLongestContext", kLongestContext},
                                                         {"kRecent", kRecent},
                                                         {"kMostAge", kMostAge},
                                                         {"kCandidates", kCandidates},
                                                         {"kHeads", kHeads},
                                                         {"kLagFeatures", kLagFeatures},
                                                         {"kContextFeatures", kContextFeatures},
                                                         {"kPresentFeatures", kPresentFeatures},
                                                         {"kLeadFeatures", kLeadFeatures},
                                                         {"kOffsets", kOffsets},
                                                         {"kBaselines", kBaselines},
                                                         {"kLagWidth", kLagWidth},
                                                         {"kContextWidth", kContextWidth},
                                                         {"kPresentWidth", kPresentWidth},
                                                         {"kLeadWidth", kLeadWidth},
                                                         {"kLengthColumn", LagFeatures::kLengthColumn},
                                                         {"kMismatchColumn", LagFeatures::kMismatchColumn}};
  return kSizes.at(name);
}

TAKENS_NUMERICS int StepsOfOutlook(int values) { return OutlookSteps(values); }

// Example i forecasts from origins[i] of `values`, knowing lengths[i] of them, with an outlook that is
// ages[i] old. `out` has a row of `width` zeros for each, which a constant context leaves as it is.
TAKENS_NUMERICS void WriteExamples(const float* values, int count, const int64_t* origins,
                                   const int32_t* lengths, const int32_t* ages, const int32_t* leads,
                                   int leads_each, float* out, int width) {
  std::vector<double> past;
  for (int64_t i = 0; i < count; ++i) {
    past.assign(values + origins[i] - lengths[i], values + origins[i]);
    WriteExample(past, ages[i], values + origins[i], std::span(leads + i * leads_each, leads_each),
                 out + i * width);
  }
}
}

}  // namespace takens::numerics::prior
