#pragma once

#include <string>
#include <vector>

#include "service_config/config_file.h"

namespace takens {

// The URLs of the brokers that would get the top level's password: the output's, and those of the sources
// that give no password of their own.
std::vector<MqttUrl> BrokersOfSharedLogin(const DaemonSettings& daemon,
                                          const std::vector<SourceSection>& sections);

// Throws ConfigError if that would give one host's password to another.
void CheckSharedPassword(const MqttLogin& shared, const std::vector<MqttUrl>& brokers);

}  // namespace takens
