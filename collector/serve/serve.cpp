#include "collector/serve/serve.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <malloc.h>

#include <charconv>
#include <cstring>

#include "collector/launch/agent_path.h"
#include "collector/serve/routes.h"
#include "collector/support/log.h"
#include "collector/support/output_file.h"
#include "collector/support/text.h"

namespace hperf::serve {
namespace {

constexpr int kForbidden = 403;
// Timed requests leave half of them for the others.
constexpr size_t kThreads = size_t{2} * kMostTimedRequests;

struct HostAndPort {
  std::string host;  // Without the brackets of an IPv6 address.
  std::string port;
};

HostAndPort split_address(const std::string& address) {
  const size_t colon = address.ends_with(']') ? std::string::npos : address.rfind(':');
  std::string host = lower_case(address.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {host, colon != std::string::npos ? address.substr(colon + 1) : ""};
}

// A web page can give its own name the loopback's address, but its requests then bear that name.
bool names_this_machine(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

auto load_http_server() {
  void* module = dlopen(launch::find_library("libhperf-http.so").c_str(), RTLD_NOW);
  void* serve = module != nullptr ? dlsym(module, "hperf_serve_http") : nullptr;
  if (serve == nullptr) throw InputError(dlerror());
  return reinterpret_cast<decltype(&http::hperf_serve_http)>(serve);
}

}  // namespace

void run_serve(uint32_t pid, const std::string& address) {
  HostAndPort wanted = split_address(address);
  if (wanted.host.empty()) wanted.host = "127.0.0.1";
  uint16_t port = 0;
  const char* end = wanted.port.data() + wanted.port.size();
  if (const auto [rest, error] = std::from_chars(wanted.port.data(), end, port); rest != end || error != std::errc())
    throw InputError("--listen takes HOST:PORT, such as 127.0.0.1:6060, not " + address);

  mallopt(M_ARENA_MAX, 1);  // or each thread would keep the memory of its largest reading
  Routes routes(pid);
  bool checks_host = true;
  const auto listens = [&](int bound_port, bool is_loopback) {
    checks_host = is_loopback;
    const std::string host = wanted.host.find(':') != std::string::npos ? '[' + wanted.host + ']' : wanted.host;
    write_file("-", fmt::format("http://{}:{}\n", host, bound_port));
    if (!is_loopback) print_notice("whoever can reach this address can read the profiles; there is no password");
  };
  const auto answer = [&](const http::Request& request) {
    const std::string host = split_address(request.host).host;
    if (!checks_host || host == wanted.host || names_this_machine(host)) return routes.answer(request);
    return http::Reply{kForbidden, "this server is on loopback, and answers only to names such as localhost\n"};
  };
  const int error = load_http_server()({wanted.host, port, kThreads, listens, answer});
  throw InputError(
      fmt::format("cannot listen on {}: {}", address, error != 0 ? std::strerror(error) : "the host is unknown"));
}

}  // namespace hperf::serve
