#pragma once

#include <functional>
#include <map>
#include <string>

namespace carom::live {

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;
};

struct Reply {
  int status = 200;
  std::string type;
  std::string body;
};

struct ServerHooks {
  /// Gets the address, with its token, once the server listens.
  std::function<void(const std::string& address)> on_ready;
  /// Gets only requests that have the token and come from the server's own page. It is called from several threads.
  std::function<Reply(const Request&)> answer;
  std::function<bool()> should_stop;
};

/// Serves HTTP on 127.0.0.1 until it is to stop. A `port` of zero chooses a free one. Throws InputError if the port is
/// taken, and RunError if Carom was built without cpp-httplib.
void serve_on_loopback(int port, const ServerHooks& hooks);

}  // namespace carom::live
