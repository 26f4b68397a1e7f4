#include "server/workspace/workers/worker_pool.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <condition_variable>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "analyzers/compile/cache.h"
#include "analyzers/model/units.h"
#include "server/worker/wire.h"
#include "server/worker/worker.h"

namespace warpsight {
namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;

constexpr int kMaxAttempts = 20;
// Clang leaks, so a worker that holds this much between jobs is replaced.
constexpr uint64_t kRetireAboveBytes = uint64_t{512} << 20;
// A cancelled worker first finishes the preamble that it is parsing, which the next job will need.
constexpr auto kGrace = std::chrono::seconds(5);

// Carries one run()'s answers, still encoded, from the supervisor's thread to the caller's.
struct Mailbox {
  std::mutex mutex;
  std::condition_variable_any arrived;
  std::vector<std::pair<size_t, Result<std::string>>> answers;
};

struct Assignment {
  std::shared_ptr<Mailbox> mailbox;  // null once nobody wants the answer
  size_t index = 0;
  std::string file;
  std::string body;
  std::string fingerprint;
  WorkerLimits limits;
  int attempts = 0;
  Clock::time_point first_started;
  std::optional<std::string> draft;

  void deliver(Result<std::string> answer) const {
    if (!mailbox) return;
    const std::lock_guard lock(mailbox->mutex);
    mailbox->answers.emplace_back(index, std::move(answer));
    mailbox->arrived.notify_one();
  }
};

struct Worker {
  explicit Worker(asio::io_context& loop) : socket(loop), deadline(loop) {}

  pid_t pid = 0;  // 0 once reaped
  asio::local::stream_protocol::socket socket;
  asio::steady_timer deadline;
  std::optional<Assignment> task;
  bool job_sent = false;
  std::string last_file;
  JobHeader request;
  AnswerHeader answer;
  std::string answer_body;
};
using WorkerPtr = std::shared_ptr<Worker>;

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// All that could make a job that failed end otherwise.
std::string identity_of(const Job& job, std::string body, const WorkerLimits& limits) {
  body += fmt::format("{} {}", limits.seconds, limits.memory_bytes);
  const auto add_file = [&](const std::string& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    body += fmt::format(" {} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  };
  add_file(job.file);
  std::ranges::for_each(job.owned_headers, add_file);
  return fingerprint(body);
}

bool killed_from_outside(int status) {
  return WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM);
}

Error cause_of_death(int status, const WorkerLimits& limits) {
  if (WIFSIGNALED(status)) {
    return {fmt::format("the analysis {} ({})",
                        killed_from_outside(status) ? "was stopped" : "crashed",
                        strsignal(WTERMSIG(status)))};
  }
  if (WEXITSTATUS(status) == kOutOfMemoryStatus) {
    return {fmt::format("the analysis needed over {} of memory; the setting is limits.memory_bytes",
                        format_bytes(limits.memory_bytes)),
            "memory_bytes"};
  }
  return {fmt::format("the analysis crashed (exit status {})", WEXITSTATUS(status))};
}

}  // namespace

// Apart from submit() and abandon(), everything runs on the supervisor's own thread.
class WorkerPool::Supervisor {
 public:
  explicit Supervisor(int size) : size_(size > 0 ? size : usable_cores()) {
    spawn(/*only_thread=*/true);
    thread_ = std::thread([this] {
      const auto keep_running = asio::make_work_guard(loop_);
      loop_.run();
      while (!workers_.empty()) reap(workers_.front());
    });
  }

  ~Supervisor() {
    loop_.stop();
    thread_.join();
  }

  int size() const { return size_; }

  void submit(Assignment task) {
    asio::post(loop_, [this, task = std::move(task)]() mutable {
      const auto known = failures_.find(task.file);
      if (known != failures_.end() && known->second.fingerprint == task.fingerprint) {
        return task.deliver(known->second.error);
      }
      queue_.push_back(std::move(task));
      assign();
    });
  }

  void abandon(std::shared_ptr<Mailbox> mailbox) {
    asio::post(loop_, [this, mailbox = std::move(mailbox)] {
      std::erase_if(queue_, [&](const Assignment& task) { return task.mailbox == mailbox; });
      for (const WorkerPtr& worker : workers_) {
        if (!worker->task || worker->task->mailbox != mailbox) continue;
        worker->task->mailbox = nullptr;
        set_deadline(worker, std::min(Clock::now() + kGrace, worker->deadline.expiry()));
        if (worker->job_sent) send_cancel(worker);
      }
    });
  }

 private:
  struct Failure {
    std::string fingerprint;
    Error error;
  };

  // Null, with errno set, if the system refuses.
  WorkerPtr spawn(bool only_thread) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return nullptr;
    auto worker = std::make_shared<Worker>(loop_);
    worker->socket.assign({}, ends[0]);
    const pid_t parent = getpid();
    worker->pid = fork();
    if (worker->pid == 0) {
      isolate_worker(ends[1], parent);
      if (only_thread) run_worker();
      execl("/proc/self/exe", "warpsight", kWorkerArgument, nullptr);
      // A bare chroot has no /proc. NOLINTNEXTLINE(performance-no-int-to-ptr)
      execl(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), "warpsight", kWorkerArgument,
            nullptr);
      _exit(127);
    }
    close(ends[1]);
    if (worker->pid < 0) return nullptr;
    workers_.push_back(worker);
    await_answer(worker);
    return worker;
  }

  // Returns the wait status. A worker that is already dying keeps its own.
  int reap(WorkerPtr worker) {  // NOLINT(performance-unnecessary-value-param): outlives the list's
    workers_.remove(worker);
    kill(worker->pid, SIGKILL);
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) {
    }
    worker->pid = 0;
    worker->socket.close();
    worker->deadline.cancel();
    return status;
  }

  void assign() {
    for (auto task = queue_.begin(); task != queue_.end();) {
      WorkerPtr chosen;
      bool wait = false;
      for (const WorkerPtr& worker : workers_) {
        if (!worker->task) {
          if (!chosen || worker->last_file == task->file) chosen = worker;
        } else if (!worker->task->mailbox && worker->task->file == task->file) {
          wait = true;  // for the worker that has this file's headers
        }
      }
      if (wait) {
        ++task;
        continue;
      }
      if (!chosen && std::ssize(workers_) < size_) chosen = spawn(/*only_thread=*/false);
      if (chosen) {
        start(chosen, std::move(*task));
      } else if (workers_.empty()) {
        task->deliver(Error{fmt::format("cannot start a worker: {}", std::strerror(errno))});
      } else {
        return;
      }
      task = queue_.erase(task);
    }
  }

  void start(const WorkerPtr& worker, Assignment task) {
    if (task.attempts++ == 0) task.first_started = Clock::now();
    worker->request = {.body_bytes = task.body.size(),
                       .memory_limit_bytes = static_cast<uint64_t>(task.limits.memory_bytes)};
    worker->job_sent = false;
    set_deadline(worker, Clock::now() + std::chrono::seconds(task.limits.seconds));
    worker->task = std::move(task);
    const std::array<asio::const_buffer, 2> message{
        asio::buffer(&worker->request, sizeof worker->request), asio::buffer(worker->task->body)};
    // A failed write shows as the end of the answer.
    asio::async_write(worker->socket, message, [worker](ErrorCode, size_t) {
      worker->job_sent = true;
      if (worker->pid != 0 && worker->task && !worker->task->mailbox) send_cancel(worker);
    });
  }

  // It is too short to block, and so cannot be overtaken by the next job.
  static void send_cancel(const WorkerPtr& worker) {
    ErrorCode ignored;
    asio::write(worker->socket, asio::buffer(&kCancelJob, sizeof kCancelJob), ignored);
  }

  void set_deadline(const WorkerPtr& worker, Clock::time_point when) {
    worker->deadline.expires_at(when);
    worker->deadline.async_wait([this, worker](ErrorCode) {
      if (worker->pid == 0 || !worker->task || worker->deadline.expiry() > Clock::now()) return;
      reap(worker);
      fail(*worker->task, {fmt::format("the analysis took over {} s; the setting is limits.seconds",
                                       worker->task->limits.seconds),
                           "seconds"});
      assign();
    });
  }

  // A read is always pending, so a worker that dies while idle is noticed too.
  void await_answer(const WorkerPtr& worker) {
    read(worker, asio::buffer(&worker->answer, sizeof worker->answer), [this, worker] {
      worker->answer_body.resize(worker->answer.body_bytes);
      read(worker, asio::buffer(worker->answer_body), [this, worker] { on_answer(worker); });
    });
  }

  void read(const WorkerPtr& worker, asio::mutable_buffer buffer, std::function<void()> then) {
    asio::async_read(worker->socket, buffer,
                     [this, worker, then = std::move(then)](ErrorCode error, size_t) {
                       if (worker->pid == 0) return;
                       error ? on_death(worker) : then();
                     });
  }

  void on_answer(const WorkerPtr& worker) {
    if (worker->answer.is_draft != 0) {
      worker->task->draft = std::exchange(worker->answer_body, {});
      return await_answer(worker);
    }
    worker->task->deliver({boost::system::in_place_value, std::exchange(worker->answer_body, {})});
    worker->last_file = worker->task->file;
    worker->task.reset();
    if (worker->answer.resident_bytes > kRetireAboveBytes) {
      reap(worker);
    } else {
      await_answer(worker);
    }
    assign();
  }

  void on_death(const WorkerPtr& worker) {
    const int status = reap(worker);
    if (std::optional<Assignment>& task = worker->task; task && task->mailbox) {
      if (killed_from_outside(status) && task->attempts < kMaxAttempts &&
          Clock::now() < task->first_started + std::chrono::seconds(task->limits.seconds)) {
        queue_.push_front(std::move(*task));
      } else {
        fail(*task, cause_of_death(status, task->limits));
      }
    }
    assign();
  }

  void fail(const Assignment& task, const Error& error) {
    if (task.draft) return task.deliver({boost::system::in_place_value, *task.draft});
    if (task.mailbox) failures_[task.file] = {task.fingerprint, error};
    task.deliver(error);
  }

  int size_;
  asio::io_context loop_{1};
  std::list<WorkerPtr> workers_;
  std::list<Assignment> queue_;
  std::map<std::string, Failure> failures_;  // by file
  std::thread thread_;
};

WorkerPool::WorkerPool(int size) : supervisor_(std::make_unique<Supervisor>(size)) {}

WorkerPool::~WorkerPool() = default;

int WorkerPool::concurrency() const { return supervisor_->size(); }

std::vector<Result<FileReport>> WorkerPool::run(std::span<const Job> jobs, const Options& options) {
  const auto mailbox = std::make_shared<Mailbox>();
  for (size_t index = 0; index < jobs.size() && !options.stop.stop_requested(); ++index) {
    Assignment task{.mailbox = mailbox,
                    .index = index,
                    .file = jobs[index].file,
                    .body = encode_job(jobs[index]),
                    .limits = options.limits};
    task.fingerprint = identity_of(jobs[index], task.body, options.limits);
    supervisor_->submit(std::move(task));
  }

  std::vector<Result<FileReport>> results(jobs.size(), Error{"the analysis was cancelled"});
  for (size_t done = 0; done < jobs.size();) {
    if (options.on_progress) options.on_progress(done);
    std::unique_lock lock(mailbox->mutex);
    mailbox->arrived.wait_for(lock, options.stop, kProgressInterval,
                              [&] { return !mailbox->answers.empty(); });
    const auto answers = std::exchange(mailbox->answers, {});
    lock.unlock();
    if (options.stop.stop_requested()) {
      supervisor_->abandon(mailbox);
      break;
    }
    for (const auto& [index, answer] : answers) {
      results[index] = answer ? decode_answer(*answer) : answer.error();
    }
    done += answers.size();
  }
  return results;
}

}  // namespace warpsight
