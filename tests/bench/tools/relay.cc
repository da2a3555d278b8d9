// relay BYTES: the reference for the daemon. It answers each message with a topic and BYTES bytes, and
// computes nothing. Prints its two endpoints, and runs until it is killed.

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <zmq.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: relay BYTES");
  zmq::context_t context;
  zmq::socket_t in(context, ZMQ_PULL);
  zmq::socket_t out(context, ZMQ_PUB);
  out.set(zmq::sockopt::sndhwm, 0);
  in.bind("tcp://127.0.0.1:*");
  out.bind("tcp://127.0.0.1:*");
  fmt::print("{} {}\n", in.get(zmq::sockopt::last_endpoint), out.get(zmq::sockopt::last_endpoint));
  std::fflush(stdout);

  // A SampleBatch of one short Samples has the length of its stream's name, and then the name, here.
  constexpr size_t kNameAt = 4;
  const std::string payload(std::stoul(argv[1]), 'x');
  std::string topic;
  for (zmq::message_t message; in.recv(message);) {
    const std::string_view bytes = message.to_string_view();
    topic.assign("forecast/").append(bytes.substr(kNameAt, bytes.at(kNameAt - 1))).push_back('\0');
    out.send(zmq::buffer(topic), zmq::send_flags::sndmore);
    out.send(zmq::buffer(payload));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "relay: %s\n", error.what());
  return 1;
}
