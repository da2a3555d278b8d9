#include "takens/client/api.h"

#include <curl/curl.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <memory>

#include "takens/v1/takens.pb.h"

namespace takens::client {
namespace {

constexpr long kAnswerTimeoutSeconds = 60;
constexpr size_t kLargestAnswerBytes = size_t{1} << 30;

struct Answer {
  CURL* request = nullptr;
  const std::function<void(std::string_view)>& take;  // If set, it gets a successful body.
  std::string body;
  std::exception_ptr failure;
};

size_t AppendToBody(char* bytes, size_t /*one*/, size_t size, void* context) {
  Answer& answer = *static_cast<Answer*>(context);
  long status = 0;
  curl_easy_getinfo(answer.request, CURLINFO_RESPONSE_CODE, &status);
  if (!answer.take || status != 200)
    return answer.body.append(bytes, size).size() <= kLargestAnswerBytes ? size : 0;
  try {
    answer.take({bytes, size});
    return size;
  } catch (...) {
    answer.failure = std::current_exception();  // It must not pass through libcurl.
    return 0;
  }
}

// The API explains a refusal as {"error": "..."}.
std::string StatedError(const std::string& body) {
  google::protobuf::Struct answer;
  return google::protobuf::util::JsonStringToMessage(body, &answer).ok()
             ? (*answer.mutable_fields())["error"].string_value()
             : "";
}

}  // namespace

Api::Api(const std::string& address, std::string token, std::chrono::milliseconds connect_timeout)
    : url_(address.find("://") == std::string::npos ? "http://" + address : address),
      token_(std::move(token)),
      connect_timeout_(connect_timeout) {
  if (url_.ends_with('/')) url_.pop_back();
}

v1::DaemonStatus Api::Daemon() const {
  v1::DaemonStatus status;
  if (!status.ParseFromString(Get("/api/v1/daemon").value_or("")) || status.version().empty())
    throw Error(url_ + " is not the API of a takensd");
  return status;
}

v1::StreamList Api::Streams() const {
  v1::StreamList list;
  if (!list.ParseFromString(Get("/api/v1/streams").value_or("")) || !list.has_daemon())
    throw Error(url_ + " is not the API of a takensd");
  return list;
}

std::optional<v1::StreamStatus> Api::Stream(std::string_view name) const {
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl_easy_escape(nullptr, std::string(name).c_str(), static_cast<int>(name.size())), curl_free);
  const std::optional<std::string> body = Get(std::string("/api/v1/streams/") + escaped.get());
  if (!body) return std::nullopt;
  v1::StreamStatus status;
  if (!status.ParseFromString(*body) || status.stream() != name)
    throw Error(url_ + " is not the API of a takensd");
  return status;
}

void Api::Download(const std::string& path, const std::function<void(std::string_view)>& take) const {
  if (!Get(path, take)) throw Error("takensd at " + url_ + " is too old to have " + path);
}

// Empty for the API's own 404.
std::optional<std::string> Api::Get(const std::string& path,
                                    const std::function<void(std::string_view)>& take) const {
  const std::unique_ptr<CURL, void (*)(CURL*)> request(curl_easy_init(), curl_easy_cleanup);
  Answer answer{request.get(), take};
  std::string& body = answer.body;
  curl_easy_setopt(request.get(), CURLOPT_URL, (url_ + path + "?format=protobuf").c_str());
  curl_easy_setopt(request.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(request.get(), CURLOPT_PATH_AS_IS, 1L);  // A stream may be called "..".
  curl_easy_setopt(request.get(), CURLOPT_PROXY, "");       // The token is for the daemon alone.
  curl_easy_setopt(request.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(request.get(), CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(connect_timeout_.count()));
  curl_easy_setopt(request.get(), take ? CURLOPT_LOW_SPEED_TIME : CURLOPT_TIMEOUT, kAnswerTimeoutSeconds);
  curl_easy_setopt(request.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(request.get(), CURLOPT_WRITEFUNCTION, AppendToBody);
  curl_easy_setopt(request.get(), CURLOPT_WRITEDATA, &answer);
  if (!token_.empty()) {
    curl_easy_setopt(request.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(request.get(), CURLOPT_XOAUTH2_BEARER, token_.c_str());
  }
  const CURLcode result = curl_easy_perform(request.get());
  if (answer.failure) std::rethrow_exception(answer.failure);
  if (result == CURLE_URL_MALFORMAT)
    throw std::invalid_argument(url_ + " is not an address such as HOST:PORT");
  if (result == CURLE_COULDNT_CONNECT) throw Error("no takensd is listening at " + url_ + "; is it running?");
  if (result != CURLE_OK) throw Error("cannot ask " + url_ + ": " + curl_easy_strerror(result));

  long status = 0;
  curl_easy_getinfo(request.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status == 200) return std::move(body);
  if (status == 401)
    throw Error("takensd at " + url_ + (token_.empty() ? " needs a token" : " refused the token"));
  const std::string error = StatedError(body);
  if (status == 404 && !error.empty()) return std::nullopt;
  throw Error(url_ + " answered with status " + std::to_string(status) + (error.empty() ? "" : ": " + error));
}

}  // namespace takens::client
