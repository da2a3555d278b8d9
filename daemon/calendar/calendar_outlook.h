#pragma once

#include <cstdint>
#include <vector>

namespace takens {

// What a calendar expects at each lead from one origin.
struct CalendarOutlook {
  std::vector<double> values;
  std::vector<double> spreads;  // The absolute error to expect.
  std::vector<double> scales;   // How much that hour varies, where the average hour is 1.
  std::vector<uint8_t> silent;  // The sensor usually sends nothing then.
  size_t informed_leads = 0;    // Those before a first working day or a first day off, which are guesses.
};

}  // namespace takens
