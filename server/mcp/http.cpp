#include "server/mcp/http.h"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cstdlib>

#include "protocol/framing.h"
#include "server/mcp/http_guard.h"

namespace warpsight::mcp {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace wire = protocol::mcp;
using ErrorCode = boost::system::error_code;
using asio::ip::tcp;

constexpr const char* kTokenVariable = "WARPSIGHT_MCP_TOKEN";
constexpr auto kPatience = std::chrono::seconds(120);  // for a request to arrive
constexpr auto kLinger = std::chrono::seconds(5);      // for a client to read our last words
constexpr auto kAcceptPause = std::chrono::milliseconds(100);

std::string status_line(int status) {
  const auto reason = http::obsolete_reason(static_cast<http::status>(status));
  return fmt::format("HTTP/1.1 {} {}\r\n", status, std::string(reason));
}

// One request at a time. Whatever is pending on it keeps it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Service& service, const std::string& token)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        service_(service),
        token_(token) {}

  void read_head() {
    parser_.emplace();
    parser_->body_limit(protocol::kMaxMessageBytes);
    close_after(kPatience);
    http::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_head));
  }

 private:
  using Step = void (Connection::*)(ErrorCode);

  // One type of handler, so that each operation is compiled once.
  std::function<void(ErrorCode, size_t)> then(Step step) {
    return [self = shared_from_this(), step](ErrorCode error, size_t) { ((*self).*step)(error); };
  }

  std::optional<std::string> header(const char* name) const {
    std::optional<std::string> values;
    for (auto [field, end] = parser_->get().equal_range(name); field != end; ++field) {
      values = (values ? *values + "," : "") + std::string(field->value());
    }
    return values;
  }

  void on_head(ErrorCode error) {
    if (error) return on_unreadable(error);
    const auto& request = parser_->get();
    if (const std::optional<Refusal> refusal = screen_request(
            {std::string(request.method_string()), std::string(request.target()), header("Host"),
             header("Origin"), header("Authorization"), header("Content-Type")},
            token_)) {
      return refuse(*refusal);
    }
    if (header("Expect") == "100-continue") send(status_line(100) + "\r\n");
    http::async_read(socket_, buffer_, *parser_, then(&Connection::on_body));
  }

  void on_unreadable(ErrorCode error) {
    if (error == http::error::body_limit) {
      refuse({413, fmt::format("the message is over the limit of {} MiB",
                               protocol::kMaxMessageBytes >> 20)});
    } else if (error != http::error::end_of_stream && socket_.is_open()) {
      refuse({400, "malformed HTTP: " + error.message()});
    }
  }

  void on_body(ErrorCode error) {
    if (error) return on_unreadable(error);
    timer_.cancel();
    const wire::Headers headers{header("MCP-Protocol-Version"), header("Mcp-Method"),
                                header("Mcp-Name")};
    const auto on_loop = [self = shared_from_this()](std::function<void(Connection&)> work) {
      asio::post(self->loop_, [self, work = std::move(work)] { work(*self); });
    };
    const ReplyChannel channel{
        .client = header("Mcp-Session-Id").value_or(""),
        .notify =
            [on_loop](std::string event) {
              on_loop([event = std::move(event)](Connection& self) { self.stream(event); });
            },
        .finish =
            [on_loop](wire::Reply reply) {
              on_loop([reply = std::move(reply)](Connection& self) { self.respond(reply); });
            }};
    watch_for_hang_up(service_.receive(parser_->get().body(), &headers, channel));
  }

  void watch_for_hang_up(std::stop_source call) {
    socket_.async_wait(tcp::socket::wait_read, [self = shared_from_this(),
                                                call = std::move(call)](ErrorCode error) mutable {
      if (error == asio::error::operation_aborted) return;
      if (self->socket_.available(error) == 0) call.request_stop();
    });
  }

  // The first notification turns the response into a stream of events, which closing ends.
  void stream(const std::string& event) {
    if (!std::exchange(streaming_, true)) {
      send(status_line(200) +
           "Content-Type: text/event-stream\r\nCache-Control: no-cache\r\n"
           "X-Accel-Buffering: no\r\nConnection: close\r\n\r\n");
    }
    if (!event.empty()) send(fmt::format("event: message\ndata: {}\n\n", event));
  }

  void respond(const wire::Reply& reply) {
    if (streaming_) {
      after_sending_ = &Connection::hang_up;
      stream(reply.body);
      return send("");
    }
    // We keep no session: its id only tells whose request a cancellation means.
    send_response(reply, reply.opens_session ? "Mcp-Session-Id: " + random_token() + "\r\n" : "",
                  parser_->keep_alive());
  }

  void refuse(const Refusal& refusal) {
    send_response(
        wire::failure(nullptr, {protocol::ErrorCode::InvalidRequest, refusal.reason},
                      refusal.status, wire::revision_of({header("MCP-Protocol-Version")})),
        refusal.headers, false);
  }

  void send_response(const wire::Reply& reply, const std::string& headers, bool keep_alive) {
    after_sending_ = keep_alive ? &Connection::await_next : &Connection::hang_up;
    send(fmt::format("{}{}{}Content-Length: {}\r\nConnection: {}\r\n\r\n{}",
                     status_line(reply.http_status), headers,
                     reply.body.empty() ? "" : "Content-Type: application/json\r\n",
                     reply.body.size(), keep_alive ? "keep-alive" : "close", reply.body));
  }

  void send(const std::string& bytes) {
    outbox_ += bytes;
    if (writing_.empty()) on_sent({});
  }

  void on_sent(ErrorCode error) {
    writing_ = std::exchange(outbox_, {});
    if (error) writing_.clear();
    if (!writing_.empty()) {
      asio::async_write(socket_, asio::buffer(writing_), then(&Connection::on_sent));
    } else if (after_sending_) {
      (this->*std::exchange(after_sending_, nullptr))(error);
    }
  }

  void await_next(ErrorCode error) {
    if (error) return hang_up(error);
    std::ignore = socket_.cancel(error);  // the watch for a hang-up
    read_head();
  }

  // Closing with a body still unread would reset the connection, and lose the response.
  void hang_up(ErrorCode error) {
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, error);
    close_after(kLinger);
    discard(error);
  }

  void discard(ErrorCode error) {
    constexpr size_t kChunkBytes = size_t{64} << 10;
    if (!error) socket_.async_read_some(buffer_.prepare(kChunkBytes), then(&Connection::discard));
  }

  void close_after(std::chrono::seconds wait) {
    timer_.expires_after(wait);
    timer_.async_wait([weak = weak_from_this()](ErrorCode error) {
      if (const auto self = weak.lock(); self && !error) std::ignore = self->socket_.close(error);
    });
  }

  tcp::socket socket_;
  const tcp::socket::executor_type loop_ = socket_.get_executor();
  asio::steady_timer timer_;
  Service& service_;
  const std::string& token_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string writing_;
  std::string outbox_;
  Step after_sending_ = nullptr;
  bool streaming_ = false;
};

class Listener {
 public:
  Listener(Service& service, int port, std::string token)
      : service_(service), token_(std::move(token)) {
    try {
      acceptor_ = {loop_, {asio::ip::address_v4::loopback(), static_cast<uint16_t>(port)}};
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error(fmt::format(
          "cannot listen on port {}: {}; --http 0 takes a free one", port, error.code().message()));
    }
  }

  int port() const { return acceptor_.local_endpoint().port(); }

  void run() {
    accept();
    loop_.run();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (error) {  // out of descriptors, say
        pause_.expires_after(kAcceptPause);
        return pause_.async_wait([this](ErrorCode) { accept(); });
      }
      std::ignore = socket.set_option(tcp::no_delay(true), error);
      std::make_shared<Connection>(std::move(socket), service_, token_)->read_head();
      accept();
    });
  }

  Service& service_;
  const std::string token_;
  asio::io_context loop_;
  tcp::acceptor acceptor_{loop_};
  asio::steady_timer pause_{loop_};
};

}  // namespace

void serve_http(Service& service, int port, bool needs_token) {
  const char* given = std::getenv(kTokenVariable);
  const bool is_given = given != nullptr && *given != '\0';
  const std::string token = !needs_token ? "" : is_given ? given : random_token();
  Listener listener(service, port, token);
  const std::string access = !needs_token ? "with no token"
                             : is_given   ? fmt::format("with the token in {}", kTokenVariable)
                                          : "with the token " + token;
  fmt::print(stderr, "warpsight: serving MCP at http://127.0.0.1:{}{} {}\n", listener.port(),
             kEndpointPath, access);
  listener.run();
}

}  // namespace warpsight::mcp
