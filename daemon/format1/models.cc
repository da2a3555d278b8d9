#include "format1/models.h"

#include <functional>
#include <span>

#include "format1/record.h"

namespace takens::format1 {
namespace {

// Each name is that of the class that wrote it in 0.1.0. These layouts are revision 1 of each model.
using Standard = Record<F64, F64>;
using SpreadCurve = Record<List<F64>, F64>;
using Embedding = Record<I32, I32>;
using Perceptron = Record<List<I32>, List<F32>>;
using LongWindow = Record<List<I32>, List<Record<F64, U32, F64>>>;
using StateSpaceFit = Record<I32, I32, I32, F64, F64, List<F64>, F64, F64, F64, bool>;

using LastSeason = Record<U32, F64>;
using Autoregression = Record<F64, U64, List<List<F64>>, SpreadCurve>;
using DirectRidge = Record<Standard, U64, LongWindow, List<Record<U32, F64, bool>>, List<F32>, List<F64>>;
using Neighbours = Record<Standard, U64, Record<U32, U32, bool, F64, F64>>;
using DirectMlp = Record<Standard, U64, LongWindow, F64, Perceptron>;
using IteratedMlp = Record<Embedding, Standard, Perceptron, F32, SpreadCurve>;
using IteratedRidge = Record<Embedding, Standard, F64, List<F64>, F64, SpreadCurve>;
using ReservoirRidge = Record<Standard, I32, F64, F64, F64, F64, U64, F64, F64, bool, List<F64>, SpreadCurve>;
using Dynamics =
    Record<Standard, U32, Record<List<StateSpaceFit>, bool>, F64, F64, Record<StateSpaceFit, F64, F64, F64>>;

template <class Layout>
std::string Translate(Reader& reader) {
  return Archive::Save(reader.Take<Layout>());
}

std::string Stateless(Reader& /*reader*/) { return {}; }

// By id, from 1.
constexpr std::array kTranslators = {Stateless,
                                     Stateless,
                                     Translate<LastSeason>,
                                     Translate<IteratedMlp>,
                                     Translate<DirectRidge>,
                                     Translate<Neighbours>,
                                     Translate<DirectMlp>,
                                     Translate<IteratedMlp>,
                                     Translate<ReservoirRidge>,
                                     Translate<Dynamics>,
                                     Translate<Autoregression>,
                                     Translate<IteratedRidge>};

// A model was known by its place in its method's list. These are the ids in that order.
List<U32> IdsOf(uint8_t method) {
  const std::array<List<U32>, 3> by_method = {
      {{1, 2, 3, 11, 5, 6, 7, 8, 9, 10}, {1, 2, 3, 12}, {1, 2, 3, 4}}};
  if (method >= by_method.size()) throw DamagedState("an unknown method");
  return by_method[method];
}

constexpr size_t kPlaces = 10;  // Arrays had room for so many models, whatever the method.
constexpr size_t kNaiveModels = 3;
constexpr size_t kFirstSpecialist = 8;
constexpr U32 kRevision = 1;
using PerModel = std::array<F64, kPlaces>;

// For each specialist and group of leads: errors, evidence, whether it leads, its duel, and its edge.
using Standings = List<Record<PerModel, F64, bool, std::array<F64, 2>, F64>>;

void WriteSpecialists(Archive& out, const List<U32>& ids, const Standings& standings) {
  List<F64> errors, evidence;
  List<U8> leads;
  for (const auto& standing : standings) {
    errors.insert(errors.end(), std::get<0>(standing.fields).begin(), std::get<0>(standing.fields).end());
    evidence.push_back(std::get<1>(standing.fields));
    leads.push_back(std::get<2>(standing.fields) ? 1 : 0);
  }
  // There were two specialists or none, and the second kept both sides of their duel.
  const size_t groups = standings.size() / 2;
  List<F64> duels(2 * standings.size());
  for (size_t group = 0; group < groups; ++group) {
    const auto [second, first] = std::get<3>(standings[groups + group].fields);
    duels[2 * group + 1] = first;
    duels[2 * (groups + group)] = second;
  }
  List<U32> specialists(ids.begin() + std::min(kFirstSpecialist, ids.size()), ids.end());
  out(1, specialists)(2, List<U32>(ids))(3, errors)(4, evidence)(5, leads)(6, duels);
}

std::string TranslateBlend(Reader& reader, List<U32> ids) {
  List<F64> products, evidence, pooled;
  List<PerModel> padded_weights;
  Standings standings;
  U32 mask = 0;
  reader(products, evidence, pooled, padded_weights, standings, mask);

  List<F64> weights;
  for (const PerModel& row : padded_weights)
    weights.insert(weights.end(), row.begin(), row.begin() + ids.size());
  List<U8> present;
  for (size_t m = 0; m < ids.size(); ++m) present.push_back(mask >> m & 1);
  return Archive::Save([&](Archive& out) {
    out(1, ids)(2, products)(3, evidence)(4, pooled)(5, weights);
    out(6, [&](Archive& part) { WriteSpecialists(part, ids, standings); })(7, present);
  });
}

std::string TranslateTrackRecord(Reader& reader, const List<U32>& ids) {
  using PerNaive = std::array<F64, kNaiveModels>;
  List<F64> counts, errors, gains, squared_gains;
  for (const auto& lead : reader.Take<List<Record<F64, F64, PerNaive, PerNaive>>>()) {
    const auto& [count, error, gain, squared_gain] = lead.fields;
    counts.push_back(count);
    errors.push_back(error);
    gains.insert(gains.end(), gain.begin(), gain.end());
    squared_gains.insert(squared_gains.end(), squared_gain.begin(), squared_gain.end());
  }
  I32 skilful_steps = reader.Take<I32>();
  List<U32> naive(ids.begin(), ids.begin() + kNaiveModels);
  return Archive::Save([&](Archive& out) {
    out(1, naive)(2, counts)(3, errors)(4, gains)(5, squared_gains)(6, skilful_steps);
  });
}

// Gives each model's running mean weight in `usage`.
std::string TranslateExperience(Reader& reader, List<U32> ids, PerModel& usage) {
  using Calibration = Record<List<Record<std::array<F32, 48>, F64, F64>>, List<F64>, List<F64>, List<F64>>;
  using PathStore = Record<U64, U64, List<F32>>;
  std::string blend = TranslateBlend(reader, ids);
  auto calibration = reader.Take<Calibration>();
  std::string skill = TranslateTrackRecord(reader, ids);
  auto paths = reader.Take<PathStore>();

  using Panel = Record<U64, List<U32>, List<F64>, List<F64>, List<F64>>;
  List<Record<U64, U8, U64, Panel, List<F64>>> pending;
  for (auto count = reader.Take<U32>(); count > 0; --count) {
    auto& [origin, purpose, scored, panel, factors] = pending.emplace_back().fields;
    auto& [leads, answered, values, blended, spread] = panel.fields;
    reader(origin, purpose, scored, leads);
    reader.Raw(answered, kPlaces);
    answered.resize(ids.size());
    reader(values, blended, spread, factors);
  }

  U64 origins = 0;
  Record<F64, U64, Maybe<U64>> cusum;  // A detector of change that format 2 has no place for.
  reader(origins, usage, cusum);
  return Archive::Save([&](Archive& out) {
    out(1, ids)(2, blend)(3, calibration)(4, skill)(5, paths)(6, pending)(7, origins);
  });
}

}  // namespace

// A string holds a message that is already translated: in format 2 the two are the same on the wire.
std::string TranslateModels(std::string_view bytes, uint8_t method) {
  const List<U32> ids = IdsOf(method);
  Reader reader(bytes);
  U64 origin = 0, regime_start = 0;
  bool ready = false, trained = false;
  Autoregression one_step;
  reader(origin, ready, trained, one_step, regime_start);

  List<Maybe<std::string>> fits;
  for (const U32 id : ids)
    fits.push_back(reader.Take<bool>() ? Maybe<std::string>(kTranslators[id - 1](reader)) : std::nullopt);
  auto memories = reader.Take<std::array<List<F64>, kPlaces>>();
  PerModel usage;
  std::string verification = TranslateExperience(reader, ids, usage);

  F64 lowest = 0, highest = 0, expected = 0;
  Record<F64, F64> volatility;
  Record<U64, U64, U64, U64, U64> origin_schedule;
  U64 steps = 0, changed_step = 0;
  bool truncated = false;
  reader(lowest, highest, expected, volatility, origin_schedule, steps, changed_step, truncated);
  std::array<Record<U64, U64, U32, U32, U64>, 2> schedules;
  for (auto& schedule : schedules) {
    auto& [due_step, reviewed_step, backoff, early_refits, fitted_step] = schedule.fields;
    reader(due_step, reviewed_step, backoff, early_refits);
  }
  for (auto& schedule : schedules) reader(std::get<4>(schedule.fields));
  auto benches = reader.Take<std::array<Record<bool, U32, U32, U32>, kPlaces>>();
  reader.ExpectEnd();

  const auto members = [&](Archive& by_id) {
    for (size_t m = 0; m < ids.size(); ++m) {
      Record<bool, U32, U32, U32, F64> participation{std::tuple_cat(benches[m].fields, std::tuple(usage[m]))};
      by_id(ids[m],
            [&](Archive& out) { out(1, U32{kRevision})(4, participation)(2, fits[m])(3, memories[m]); });
    }
  };
  const auto ensemble = [&](Archive& out) {
    out(1, members)(2, one_step)(3, regime_start)(4, verification)(5, origin_schedule)(6, volatility);
    out(7, lowest)(8, highest)(9, expected)(10, U32{kRevision});
  };
  return Archive::Save([&](Archive& out) {
    out(1, origin)(2, trained)(3, ensemble)(4, steps)(5, changed_step)(6, truncated)(7, schedules);
  });
}

}  // namespace takens::format1
