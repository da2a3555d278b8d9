#include "views/analysis_report.h"

#include <fmt/format.h>

#include <cmath>

#include "console/wording.h"
#include "text/duration.h"
#include "views/facts.h"
#include "web/chart_data.h"
#include "web/report_page.h"

namespace takens::cli {
namespace {

std::string Verdict(const Findings& findings) {
  if (!findings.trial) return findings.verdict;
  const StreamStatus& trial = *findings.trial;
  const int steps = trial.accuracy.skilful_steps;
  if (steps == 0) {
    return findings.series.values.size() < 500
               ? "No forecast has beaten a naive one yet, but the series is short: record more of it."
               : "This series could not be forecast better than naively, by its last value, its median or "
                 "its "
                 "last cycle.";
  }
  return fmt::format("This series can be forecast for {} {} ahead.",
                     steps == trial.horizon_steps ? "at least" : "about",
                     Steps(steps, findings.series.step_ns));
}

std::string ExponentFact(const Findings& findings) {
  const Divergence& divergence = findings.diagnosis.divergence;
  if (!divergence.line) return "none: " + divergence.doubt;
  const double exponent = divergence.line->exponent;
  const std::optional<int64_t> step_ns = findings.series.step_ns;
  std::string rate = fmt::format("{:.3g} per step", exponent);
  if (findings.steps_per_time_unit) {
    rate = fmt::format("{:.3g} per unit of time ({})", exponent * *findings.steps_per_time_unit, rate);
  } else if (step_ns) {
    const auto [unit_ns, unit] = *step_ns >= kHourNs     ? std::pair(kDayNs, "day")
                                 : *step_ns >= kMinuteNs ? std::pair(kHourNs, "hour")
                                                         : std::pair(kSecondNs, "second");
    rate = fmt::format("{:.3g} per {} ({})", exponent * unit_ns / *step_ns, unit, rate);
  }
  return fmt::format("{}: errors double every {}", rate,
                     Steps(std::max(std::lround(std::log(2) / exponent), 1L), step_ns));
}

std::string SingularValuesFact(const Attractor& attractor) {
  const std::span<const double> shares = attractor.singular_values;
  if (shares.empty()) return "none: no delay vector is free of gaps";
  return fmt::format("{} dominant of {}: {:.2g}{}",
                     attractor.dominant > 0 ? std::to_string(attractor.dominant) : "none", shares.size(),
                     fmt::join(shares.first(std::min<size_t>(shares.size(), 6)), ", "),
                     shares.size() > 6 ? ", ..." : "");
}

Facts FactsOf(const Findings& findings) {
  const Gridded& series = findings.series;
  const Diagnosis& diagnosis = findings.diagnosis;
  const std::optional<int> dimension = diagnosis.neighbours.dimension;
  std::vector<std::string> cycles;
  cycles.reserve(diagnosis.cycles.size());
  for (const int cycle : diagnosis.cycles) cycles.push_back(Steps(cycle, series.step_ns));
  const size_t empty = series.slots.size() - std::ranges::count(series.slots, Slot::kObserved);

  Facts facts = {
      {"Series",
       fmt::format(
           "{}{}{}{}{}", findings.increments ? "a counter's increments over " : "",
           series.values.size() < series.length ? "the latest " + Grouped(series.values.size()) + " of " : "",
           Counted(series.length, "step"), series.step_ns ? " of " + FormatDuration(*series.step_ns) : "",
           empty > 0 ? ", " + Grouped(empty) + " with no usable reading" : "")},
      {"Delay", diagnosis.information.settled
                    ? Steps(diagnosis.information.delay, series.step_ns) + ", by mutual information"
                    : "none: the series changes too slowly for its length"},
      {"Dimension", dimension ? fmt::format("{}, by false neighbours", *dimension)
                              : "none: the series looks random, or is too short to show one"},
      {"Singular values", SingularValuesFact(diagnosis.attractor)},
      {"Cycles", cycles.empty() ? "none" : fmt::format("{}", fmt::join(cycles, " and "))},
      {"Noise", fmt::format("up to {}, or {:.3g}% of the standard deviation",
                            Brief(diagnosis.neighbours.noise * diagnosis.standard.scale),
                            100 * diagnosis.neighbours.noise)},
      {"Lyapunov exponent", ExponentFact(findings)}};
  if (diagnosis.attractor.wings > 0)
    facts.emplace_back("Attractor", Counted(diagnosis.attractor.wings, "wing"));
  if (const auto& trial = findings.trial) {
    facts.emplace_back("Skilful horizon",
                       fmt::format("{}, of {} tried", Steps(trial->accuracy.skilful_steps, series.step_ns),
                                   Grouped(trial->horizon_steps)));
  }
  return facts;
}

std::string DivergenceJson(const Divergence& divergence) {
  JsonObject json;
  json.Numbers("steps", divergence.steps).Numbers("log_distances", divergence.log_distances);
  if (const auto& line = divergence.line) {
    json.Json("line", JsonObject()
                          .Number("first_step", line->first_step)
                          .Number("last_step", line->last_step)
                          .Number("intercept", line->intercept)
                          .Number("exponent", line->exponent)
                          .json());
  }
  return json.json();
}

std::string TrialJson(const std::optional<FreeRuns::Trial>& trial) {
  if (!trial) return "null";
  return JsonObject()
      .Numbers("one_step", trial->one_step)
      .Number("one_step_error", trial->one_step_error)
      .Numbers("free_run", trial->free_run)
      .Number("valid_steps", trial->valid_steps)
      .json();
}

}  // namespace

std::string DescribeFindings(const Findings& findings) {
  return FactsTable(FactsOf(findings)) + "\n" + Verdict(findings) + "\n";
}

std::string FindingsJson(const Findings& findings) {
  const Diagnosis& diagnosis = findings.diagnosis;
  const double step_seconds =
      findings.series.step_ns ? static_cast<double>(*findings.series.step_ns) / kSecondNs : NAN;
  const double exponent = diagnosis.divergence.line ? diagnosis.divergence.line->exponent : NAN;
  const MutualInformation& information = diagnosis.information;
  return JsonObject()
      .Number("steps", findings.series.values.size())
      .Number("step_seconds", step_seconds)
      .Number("delay", information.settled ? information.delay : NAN)
      .Number("dimension", diagnosis.neighbours.dimension)
      .Numbers("singular_values", diagnosis.attractor.singular_values)
      .Number("dominant_singular_values", diagnosis.attractor.dominant)
      .Number("wings", diagnosis.attractor.wings > 0 ? diagnosis.attractor.wings : NAN)
      .Numbers("cycles", std::vector<double>(diagnosis.cycles.begin(), diagnosis.cycles.end()))
      .Number("noise", diagnosis.neighbours.noise * diagnosis.standard.scale)
      .Number("lyapunov_per_step", exponent)
      .Number("lyapunov_per_second", exponent / step_seconds)
      .Number("skilful_steps", findings.trial ? findings.trial->accuracy.skilful_steps : NAN)
      .Number("horizon_steps", findings.trial ? findings.trial->horizon_steps : NAN)
      .Json("mutual_information",
            JsonObject().Numbers("lags", information.lags).Numbers("bits", information.bits).json())
      .Numbers("false_neighbours", diagnosis.neighbours.shares)
      .Json("divergence", DivergenceJson(diagnosis.divergence))
      .json();
}

std::string FindingsPage(const Findings& findings, const FreeRuns& runs) {
  JsonObject page = PageHeading(findings.title, Verdict(findings), FactsOf(findings));
  page.Json("history", HistoryJson(findings.series, findings.series.Readings()))
      .Json("analysis", FindingsJson(findings))
      .Json("attractor", AttractorJson(findings.diagnosis.attractor))
      .Json("runs", JsonObject()
                        .Number("origin", runs.origin)
                        .Number("training_steps", runs.training_steps)
                        .Json("ridge", TrialJson(runs.ridge))
                        .Json("mlp", TrialJson(runs.mlp))
                        .Numbers("mlp_loss", runs.mlp_loss)
                        .json());
  if (findings.trial) page.Json("status", StatusJson({.status = *findings.trial}));
  return ReportPage(page.json());
}

}  // namespace takens::cli
