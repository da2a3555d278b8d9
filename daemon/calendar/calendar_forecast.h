#pragma once

#include <cstdint>
#include <vector>

namespace takens {

// What a calendar expects at each lead from one origin.
struct CalendarForecast {
  std::vector<double> values;
  std::vector<double> spreads;   // The absolute error to expect.
  std::vector<double> scales;    // How much that hour varies, where the average hour is 1.
  std::vector<uint8_t> silent;   // The sensor usually sends nothing then.
  std::vector<uint8_t> holiday;  // It is a listed one.
  size_t informed_leads = 0;     // Those before a first working day or a first day off, which are guesses.
  bool verified = false;         // The spreads come from at least a day of outcomes.
};

}  // namespace takens
