#include "outbox.h"

#include <algorithm>
#include <csignal>

#include "socket_io.h"

namespace takens::client {
namespace {

// A confirmation takes a new connection. These make that rare, and bound the memory.
constexpr size_t kMostUnconfirmedMessages = 65'536;
constexpr size_t kMostUnconfirmedBytes = 32 << 20;
constexpr std::chrono::milliseconds kRestartTime = std::chrono::minutes(1);  // Enough for an upgrade.
// Little beside a restart, and long enough for a daemon that is there to answer.
constexpr std::chrono::milliseconds kTendInterval{250};
constexpr std::chrono::milliseconds kForEver{-1};
constexpr int kConnectionCheckMs = 100;  // How often a blocked send looks whether the connection has broken.
// Over any frame of a handshake, and under a farewell, which libzmq must leave for us to read.
constexpr int64_t kLargestFrameBytes = 4096;
constexpr std::string_view kResendsField = "\x90\x03\x01";  // SampleBatch.sender_resends, encoded.

// Signals are the program's, so the thread must never be the one to get them.
std::jthread StartWithoutSignals(const auto& body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::jthread thread(body);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace

Outbox::Outbox(std::string endpoint, ConnectOptions options)
    : endpoint_(std::move(endpoint)), options_(std::move(options)) {
  Dial();
  link_->RequireHandshake(options_.timeout);
  thread_ = StartWithoutSignals([this](const std::stop_token& stop) { TendBetweenCalls(stop); });
}

// A sensor may have nothing more to say for hours.
void Outbox::TendBetweenCalls(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, kTendInterval, [&] { return lost_ || stop.stop_requested(); })) {
    try {
      Tend();
      if (!link_ && !unconfirmed_.empty()) Dial();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next call meets it too.
    }
  }
}

void Outbox::Dial() try {
  zmq::socket_t& socket = link_.emplace(zmq::socket_type::push).socket();
  socket.set(zmq::sockopt::immediate, true);  // What is queued for one connection must not go to the next.
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::sndtimeo, kConnectionCheckMs);
  socket.set(zmq::sockopt::maxmsgsize, kLargestFrameBytes);
  link_->Dial(endpoint_, options_);
} catch (...) {
  link_.reset();
  throw;
}

void Outbox::Send(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  Tend();
  if (unconfirmed_.size() >= kMostUnconfirmedMessages || unconfirmed_bytes_ >= kMostUnconfirmedBytes)
    ConfirmAll();
  if (!connection_) {
    const bool dialled = link_.has_value();
    if (!dialled) Dial();
    link_->AwaitHandshake(dialled ? std::chrono::milliseconds(0) : kTendInterval);
    Tend();
  }
  unconfirmed_bytes_ += unconfirmed_.emplace_back(message).size();
  Push();
}

void Outbox::Settle() {
  const std::scoped_lock lock(mutex_);
  ConfirmAll();
}

void Outbox::Tend() {
  ThrowIfLost();
  if (!link_) return;
  link_->Update();
  if (!connection_) link_->CopyConnection(connection_);
  Push();
  if (!link_->broke()) return;
  link_.reset();
  Confirm(connection_ ? ReadEnding(options_.timeout).taken_messages : std::nullopt);
}

ConnectionCopy::Ending Outbox::ReadEnding(std::chrono::milliseconds timeout) {
  const ConnectionCopy::Ending ending = connection_->ReadToTheEnd(timeout);
  peer_counts_ |= ending.taken_messages.has_value();
  return ending;
}

void Outbox::Push() {
  while (connection_ && pushed_ < unconfirmed_.size() && !link_->broke()) {
    zmq::message_t frame;
    if (pushed_ == 0) {
      frame = zmq::message_t(unconfirmed_.front().to_string().append(kResendsField));
    } else {
      frame.copy(unconfirmed_[pushed_]);
    }
    if (UnlessInterrupted([&] { return link_->socket().send(frame, zmq::send_flags::none); })) {
      ++pushed_;
    } else {
      link_->Update();
    }
  }
}

void Outbox::ConfirmAll() {
  for (Tend(); !unconfirmed_.empty(); Tend()) {
    if (connection_) {
      EndConnection();
      continue;
    }
    if (!link_) Dial();
    try {
      link_->RequireHandshake(std::max(options_.timeout, kRestartTime));
    } catch (const Error& error) {
      throw Error(std::string("some samples have not been delivered: ") + error.what());
    }
  }
}

void Outbox::EndConnection() {
  link_->Flush();
  const bool was_open = connection_->EndOutput() && !link_->broke();
  link_.reset();
  const ConnectionCopy::Ending ending = ReadEnding(kForEver);
  // Any other peer closes in answer only after reading all, and resets the connection if it leaves some
  // unread.
  Confirm(!peer_counts_ && was_open && ending.orderly ? pushed_ : ending.taken_messages);
}

void Outbox::Confirm(std::optional<uint64_t> taken_messages) {
  connection_.reset();
  lost_ = taken_messages ? *taken_messages > pushed_ : pushed_ > 0;
  ThrowIfLost();
  pushed_ = 0;
  for (uint64_t left = taken_messages.value_or(0); left > 0; --left, unconfirmed_.pop_front())
    unconfirmed_bytes_ -= unconfirmed_.front().size();
}

void Outbox::ThrowIfLost() const {
  if (lost_)
    throw Error("the connection to takensd at " + endpoint_ + " broke; some samples may not have arrived");
}

}  // namespace takens::client
