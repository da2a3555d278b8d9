#include "config/address.h"

#include <gtest/gtest.h>

#include "config/setting.h"

namespace takens {
namespace {

TEST(Address, EndpointsAreSpeltAsLibzmqTakesThem) {
  EXPECT_EQ(ToBindEndpoint("tcp://localhost:*"), "tcp://127.0.0.1:0");
  EXPECT_EQ(ToBindEndpoint("tcp://[::1]:7570"), "tcp://[::1]:7570");
  EXPECT_EQ(ToBindEndpoint("ipc://@abstract"), "ipc://@abstract");
  EXPECT_EQ(ToConnectEndpoint("tcp://sensor-1.plant:5556"), "tcp://sensor-1.plant:5556");
  EXPECT_EQ(ToHostPort("[::1]:80"), (HostPort{"::1", 80}));
}

TEST(Address, WrongOnesAreRefused) {
  for (const char* word : {"", "host:1", "udp://host:1", "tcp://host", "tcp://:1", "tcp://host:65536",
                           "tcp://host:-1", "tcp://::1:1", "tcp://127.0.0.1:1;0.0.0.0:2", "ipc://"}) {
    EXPECT_THROW(ToBindEndpoint(word), ConfigError) << word;
  }
  EXPECT_THROW(ToBindEndpoint("ipc://" + std::string(108, 'a')), ConfigError);
  EXPECT_THROW(ToConnectEndpoint("tcp://*:5556"), ConfigError);
  EXPECT_THROW(ToConnectEndpoint("tcp://host:*"), ConfigError);
  EXPECT_THROW(ToHostPort("7572"), ConfigError);
}

TEST(Address, OnlyLoopbackAndIpcAreLocal) {
  for (const char* local :
       {"tcp://127.0.0.1:1", "tcp://127.9.9.9:1", "tcp://[::1]:1", "tcp://lo:1", "ipc://a"}) {
    EXPECT_TRUE(IsLocalEndpoint(local)) << local;
  }
  for (const char* open :
       {"tcp://*:1", "tcp://0.0.0.0:1", "tcp://[::]:1", "tcp://eth0:1", "tcp://127.example:1"}) {
    EXPECT_FALSE(IsLocalEndpoint(open)) << open;
  }
}

}  // namespace
}  // namespace takens
