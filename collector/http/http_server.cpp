#include "collector/http/http_server.h"

#include <httplib.h>

namespace hperf::http {
namespace {

bool is_on_loopback(int socket) {
  union {
    sockaddr any;
    sockaddr_in version4;
    sockaddr_in6 version6;
  } address{};
  socklen_t size = sizeof address;
  getsockname(socket, &address.any, &size);
  return address.any.sa_family == AF_INET
             ? ntohl(address.version4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
             : IN6_IS_ADDR_LOOPBACK(&address.version6.sin6_addr);
}

}  // namespace

int hperf_serve_http(const Service& service) {
  httplib::Server server;
  int listener = -1;
  // The default would let two servers share a port, and each get some of the requests.
  server.set_socket_options([&](int socket) {
    const int on = 1;
    setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.new_task_queue = [&] { return new httplib::ThreadPool(service.threads); };
  server.set_keep_alive_max_count(1);  // an idle connection would hold a thread
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const Reply reply =
        service.answer({request.method, request.path, request.get_header_value("Host"), request.params});
    response.status = reply.status;
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_header("X-Go-Pprof", "1");  // makes pprof show an error's text
    response.set_content(reply.body, reply.content_type);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = service.port == 0                                 ? server.bind_to_any_port(service.host)
                   : server.bind_to_port(service.host, service.port) ? service.port
                                                                     : -1;
  if (port < 0) return listener < 0 ? 0 : errno;
  listen(listener, SOMAXCONN);  // a scraper opens more connections at once than the library's backlog holds
  service.listens(port, is_on_loopback(listener));
  server.listen_after_bind();
  return errno;
}

}  // namespace hperf::http
