#include "service/sockets.h"

#include <spdlog/spdlog.h>

#include "text/printable.h"

namespace takens {

Sockets::Sockets(const Config& config)
    : context_({.max_message_bytes = static_cast<size_t>(config.daemon.startup.max_message_mib) << 20,
                .secret_key = config.secrets.curve_secret_key,
                .allowed_clients = config.secrets.curve_clients,
                .on_unknown_key = std::bind_front(&Sockets::NoteRefusal, this)}) {}

void Sockets::Configure(const Config& config) {
  if (config.secrets.curve_clients) context_.AllowClients(*config.secrets.curve_clients);
}

void Sockets::NoteRefusal(const std::string& address, const std::string& key) {
  ++refused_clients_;
  if (const auto more = refusal_log_.Admit()) {
    spdlog::warn("refused a client at {}: its key {} is not in --curve-clients{}", Quoted(address), key,
                 *more);
  }
}

}  // namespace takens
