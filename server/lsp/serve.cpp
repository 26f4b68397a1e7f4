// The event loop: standard input and output, and the client's process.
#include "server/lsp/serve.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <csignal>

#include "protocol/framing.h"
#include "server/lsp/log.h"
#include "server/lsp/session.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// When the input ends, the checks that are under way have this long to be answered.
constexpr auto kLastAnswers = std::chrono::milliseconds(1500);
// These threads plan, and wait for workers.
constexpr size_t kCheckThreads = 6;
// For what nobody tells us of: the editor's death, and changes on the disk.
constexpr auto kPollInterval = std::chrono::seconds(1);

bool is_alive(pid_t pid) { return kill(pid, 0) == 0 || errno != ESRCH; }

// Asio makes a descriptor non-blocking, which would also upset a shell that shares it.
class Stream {
 public:
  Stream(asio::io_context& loop, int descriptor)
      : descriptor_(descriptor),
        flags_(fcntl(descriptor, F_GETFL)),
        stream_(loop, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {}
  ~Stream() { fcntl(descriptor_, F_SETFL, flags_); }

  asio::posix::stream_descriptor& get() { return stream_; }

 private:
  int descriptor_;
  int flags_;
  asio::posix::stream_descriptor stream_;
};

class StdioServer {
 public:
  StdioServer(bool use_toolkit, pid_t client)
      : session_(workers_,
                 {.in_background = [this](auto work) { asio::post(checks_, std::move(work)); },
                  .on_loop = [this](auto work) { asio::post(loop_, std::move(work)); }},
                 {.use_toolkit = use_toolkit},
                 {.send = std::bind_front(&StdioServer::send, this),
                  .watch_client = std::bind_front(&StdioServer::watch_client, this),
                  .exit = [this] { exiting_ = true; }}) {
    watch_client(client);
  }

  int run() {
    const auto keep_running = asio::make_work_guard(loop_);
    read();
    poll();
    while (!finished()) loop_.run_one();
    session_.stop();
    checks_.join();
    return session_.exit_status();
  }

 private:
  bool finished() const {
    return client_gone_ || (writing_.empty() && (exiting_ || (input_ended_ && session_.idle())));
  }

  void read() {
    input_.get().async_read_some(asio::buffer(chunk_), [this](ErrorCode error, size_t bytes) {
      input_ended_ = error.failed();
      frames_.feed({chunk_.data(), bytes});
      while (!exiting_) {
        const std::optional<protocol::Frame> frame = frames_.next();
        if (!frame) break;
        frame->fault.empty() ? session_.receive(frame->body) : session_.reject(frame->fault);
      }
      if (!input_ended_ && !exiting_) read();
      if (!input_ended_) return;
      session_.wind_down();
      last_answers_.expires_after(kLastAnswers);
      last_answers_.async_wait([this](ErrorCode) { client_gone_ = true; });
    });
  }

  void send(std::string_view message) {
    outbox_ += protocol::frame(message);
    if (writing_.empty()) write();
  }

  void write() {
    writing_ = std::exchange(outbox_, {});
    if (writing_.empty()) return;
    asio::async_write(output_.get(), asio::buffer(writing_), [this](ErrorCode error, size_t) {
      if (error) {
        client_gone_ = true;
      } else {
        write();
      }
    });
  }

  // A client in another container has an id that means nothing here.
  void watch_client(pid_t pid) {
    if (pid > 0 && is_alive(pid)) client_ = pid;
  }

  void poll() {
    poll_timer_.expires_after(kPollInterval);
    poll_timer_.async_wait([this](ErrorCode) {
      if (client_ && !is_alive(*client_)) {
        log(LogLevel::Info, "the editor has gone");
        client_gone_ = true;
      }
      session_.poll();
      poll();
    });
  }

  WorkerPool workers_{kWorkers};  // first, while the process has one thread
  asio::io_context loop_;
  asio::thread_pool checks_{kCheckThreads};
  Stream input_{loop_, STDIN_FILENO};
  Stream output_{loop_, STDOUT_FILENO};
  asio::steady_timer poll_timer_{loop_};
  asio::steady_timer last_answers_{loop_};
  std::optional<pid_t> client_;
  std::array<char, size_t{64} << 10> chunk_{};
  protocol::FrameReader frames_;
  std::string writing_;
  std::string outbox_;
  bool input_ended_ = false;
  bool exiting_ = false;
  bool client_gone_ = false;
  LspSession session_;
};

}  // namespace

int serve_lsp(bool use_toolkit, int client_process) {
  std::signal(SIGPIPE, SIG_IGN);
  return StdioServer(use_toolkit, client_process).run();
}

}  // namespace warpsight
