// What hperf needs of an HTTP server. cpp-httplib brings OpenSSL and Brotli with it, which would slow hperf's start at
// the end of every profiled process. So this is a module of its own, that only `hperf serve` loads.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace hperf::http {

struct Request {
  std::string method;
  std::string path;
  std::string host;  // The header.
  std::multimap<std::string, std::string> parameters;
};

struct Reply {
  int status = 0;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

struct Service {
  std::string host;
  int port = 0;  // 0 takes a free one.
  size_t threads = 0;
  std::function<void(int port, bool is_loopback)> listens;
  std::function<Reply(const Request&)> answer;  // On any of the threads.
};

// It returns only if it cannot listen, with errno or, for a host that is unknown, 0.
extern "C" int hperf_serve_http(const Service& service);

}  // namespace hperf::http
