#include "server/mcp/serve.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "protocol/framing.h"
#include "server/mcp/http.h"
#include "server/mcp/service.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight::mcp {
namespace {

constexpr int kPollIntervalMs = 20;

void send_line(std::string line) {
  static std::mutex mutex;
  if (line.empty()) return;
  line += '\n';
  const std::lock_guard lock(mutex);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t bytes = write(STDOUT_FILENO, rest.data(), rest.size());
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    if (bytes >= 0) {
      rest.remove_prefix(bytes);
    } else if ((errno != EINTR && errno != EAGAIN) || poll(&output, 1, -1) < 0) {
      return;
    }
  }
}

// Empty at the end of the input. A client may hand us a descriptor that does not block.
std::string_view read_input(std::span<char> buffer) {
  while (true) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    poll(&input, 1, -1);
    const ssize_t bytes = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (bytes >= 0) return {buffer.data(), static_cast<size_t>(bytes)};
    if (errno != EINTR && errno != EAGAIN) return {};
  }
}

void serve_stdio(Service& service) {
  const ReplyChannel channel{.notify = send_line, .finish = [](protocol::mcp::Reply reply) {
                               send_line(std::move(reply.body));
                             }};
  protocol::LineReader lines;
  std::vector<char> buffer(size_t{64} << 10);
  for (bool ended = false; !ended;) {
    const std::string_view bytes = read_input(buffer);
    ended = bytes.empty();
    lines.feed(ended ? "\n" : bytes);
    while (const std::optional<protocol::Frame> line = lines.next()) {
      if (line->fault.empty()) {
        service.receive(line->body, nullptr, channel);
      } else {
        channel.finish(protocol::mcp::failure(
            nullptr, {protocol::ErrorCode::ParseError, line->fault}, 0, service.revision()));
      }
    }
  }
  // What was asked for is still answered, while anyone is there to read it.
  pollfd output{STDOUT_FILENO, 0, 0};
  while (!service.idle() && poll(&output, 1, kPollIntervalMs) <= 0) {
  }
}

}  // namespace

int serve(const ServerOptions& options) {
  if (chdir(options.root.c_str()) != 0) {
    throw std::runtime_error(
        fmt::format("cannot use {} as the root: {}", options.root, std::strerror(errno)));
  }
  std::signal(SIGPIPE, SIG_IGN);
  WorkerPool workers(options.jobs);
  Service service({std::filesystem::current_path(), workers, options.use_toolkit});
  if (options.http_port) {
    serve_http(service, *options.http_port, options.needs_token);
  } else {
    serve_stdio(service);
  }
  return 0;
}

}  // namespace warpsight::mcp
