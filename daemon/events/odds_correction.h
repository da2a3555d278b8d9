#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace takens {

class Archive;

// Corrects an alarm's probabilities by how its earlier ones turned out.
//
// A share of a few dozen overlapping paths is noisy, and so too bold. The corrected log-odds are
// a + b x the raw log-odds, a logistic regression kept up by one Newton step for each outcome. It starts
// at a = 0 and b = 1, and slowly forgets.
class OddsCorrection {
 public:
  // Leaves 0 and 1 as they are.
  double Correct(double share) const;

  // A claim that the limit will be passed within `horizon` steps of `origin`. Only some are kept.
  void Claim(double share, uint64_t origin, uint64_t horizon);
  // Learns from the claims whose time has run out.
  void Settle(bool passed, uint64_t origin, uint64_t horizon);

  void Transfer(Archive& archive);

 private:
  struct OpenClaim {
    uint64_t origin = 0;
    double log_odds = 0;
    bool came_true = false;

    void Transfer(Archive& archive);
  };

  void Learn(const OpenClaim& claim);

  std::vector<OpenClaim> claims_;
  double a_ = 0;
  double b_ = 1;
  std::array<double, 3> information_{};  // Fisher's, from the outcomes: aa, ab and bb.
};

double LogOdds(double probability);

}  // namespace takens
