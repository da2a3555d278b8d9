#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

namespace takens::client {

inline constexpr const char* kDefaultIngestEndpoint = "tcp://127.0.0.1:7570";
inline constexpr const char* kDefaultPublishEndpoint = "tcp://127.0.0.1:7571";
inline constexpr const char* kDefaultApiAddress = "127.0.0.1:7572";

// The daemon is absent, has refused us or has gone away. The message is one line that names the cause.
// A bad argument throws std::invalid_argument instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// CURVE keys are 40 Z85 characters.
struct KeyPair {
  std::string public_key;
  std::string secret_key;
};

KeyPair GenerateKeyPair();

struct CurveKeys {
  std::string daemon_public_key;
  std::string secret_key;  // Ours. The daemon must list its public key.
};

struct ConnectOptions {
  std::optional<CurveKeys> curve;
  std::chrono::milliseconds timeout{3000};  // For the daemon to answer.
};

}  // namespace takens::client
