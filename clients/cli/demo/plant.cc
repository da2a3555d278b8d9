#include "demo/plant.h"

#include <cmath>
#include <numbers>

#include "text/duration.h"
#include "transport/wall_clock.h"

namespace takens::cli {
namespace {

constexpr int64_t kPlantPastSteps = 2400;

double Wave(double step, double period) { return std::sin(2 * std::numbers::pi * step / period); }

// From 0 to 1.
double Phase(double step, double period) { return step / period - std::floor(step / period); }

// It fills past its limit of 90 some 20 s after the start, and is then pumped out.
double TankLevel(double step) {
  constexpr double kFilling = 0.8;
  const double phase = Phase(step + 115 + 25 * Wave(step, 1130), 300);
  const double share = phase < kFilling ? phase / kFilling : (1 - phase) / (1 - kFilling);
  return 30 + 66 * share;
}

// A day of 48 steps with two peaks, and a quiet weekend.
double BuildingLoad(double step) {
  const double working = Phase(step, 7 * 48) < 5.0 / 7 ? 1 : 0.45;
  return 120 + working * 60 * (1.4 + Wave(step - 12, 48) + 0.45 * Wave(step - 8, 24));
}

double PumpVibration(double step) {
  return Wave(step, 17.3) + 0.6 * Wave(step, 19.9) + 0.25 * Wave(step, 5.77);
}

struct PlantSensor {
  const char* stream;
  int64_t step_ns;
  double noise;
  double (*signal)(double step);
};

constexpr PlantSensor kPlantSensors[] = {
    {"building/load", 250 * kMillisecondNs, 4, BuildingLoad},
    {"pump/vibration", 50 * kMillisecondNs, 0.08, PumpVibration},
    {"tank/level", 200 * kMillisecondNs, 0.6, TankLevel},
    {"wind/gusts", 500 * kMillisecondNs, 1.5,
     [](double) { return 8.0; }},  // Only noise, so there is no skill to claim.
};

}  // namespace

Plant::Plant() : start_ns_(WallTimeNs() / kSecondNs * kSecondNs), next_steps_(size(), -kPlantPastSteps) {}

std::string Plant::Settings() {
  return "[[stream]]\nmatch = 'tank/level'\nalarm_above = 90\nmin = 0\nmax = 100\n";
}

size_t Plant::size() { return std::size(kPlantSensors); }

void Plant::SendDue(client::Sender& sender) {
  const int64_t now_ns = WallTimeNs();
  for (size_t i = 0; i < size(); ++i) {
    const PlantSensor& sensor = kPlantSensors[i];
    std::vector<double> values;
    std::vector<int64_t> times_ns;
    for (int64_t& step = next_steps_[i]; start_ns_ + step * sensor.step_ns <= now_ns; ++step) {
      values.push_back(sensor.signal(static_cast<double>(step)) + sensor.noise * random_.Bell());
      times_ns.push_back(start_ns_ + step * sensor.step_ns);
    }
    if (!values.empty()) sender.Send(sensor.stream, values, times_ns);
  }
}

}  // namespace takens::cli
