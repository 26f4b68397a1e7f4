#include "server/mcp/service.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <mutex>

#include "protocol/message.h"
#include "server/mcp/tools.h"

namespace warpsight::mcp {
namespace {

namespace wire = protocol::mcp;
using Clock = std::chrono::steady_clock;

// These threads plan, and wait for workers. Further calls queue.
constexpr size_t kCallsAtOnce = 8;

constexpr std::string_view kInstructions =
    "Warpsight checks CUDA source without a GPU. It evaluates each kernel's addresses and counts "
    "what a profiler would: sectors of global memory, wavefronts of shared memory, occupancy. It "
    "also finds races, overruns and invalid launches. Start with analyze_cuda, look closer with "
    "explain_kernel, and ask compare whether a change helps before saving it. Every figure has its "
    "evidence; unknown is not clean, and `unknowns` says what would settle it. Times are "
    "predictions. compare also runs both versions on the CPU, and says if their results differ.";

class ProgressNotifier {
 public:
  ProgressNotifier(const wire::ToolCall& call, const ReplyChannel& channel, std::stop_token stop)
      : call_(call), channel_(channel), stop_(std::move(stop)) {}

  void report(std::string_view stage, size_t done, size_t total) {
    const std::lock_guard lock(mutex_);
    if (call_.progress_token.is_null() || stop_.stop_requested() || Clock::now() < next_) return;
    next_ = Clock::now() + kProgressInterval;
    channel_.notify(
        wire::progress(call_, ++step_, fmt::format("{}: {} of {}", stage, done, total)));
  }

 private:
  const wire::ToolCall& call_;
  const ReplyChannel& channel_;
  std::stop_token stop_;
  std::mutex mutex_;
  Clock::time_point next_;
  int64_t step_ = 0;
};

// Finishes `channel` with one array, once it has itself been finished `count` times.
ReplyChannel gathering(const ReplyChannel& channel, size_t count) {
  struct Replies {
    std::mutex mutex;
    size_t awaited = 0;
    std::string list;
  };
  const auto replies = std::make_shared<Replies>();
  replies->awaited = count;
  return {channel.client, channel.notify,
          [replies, finish = channel.finish](const wire::Reply& reply) {
            const std::lock_guard lock(replies->mutex);
            if (!reply.body.empty())
              replies->list += (replies->list.empty() ? '[' : ',') + reply.body;
            if (--replies->awaited > 0) return;
            finish(replies->list.empty() ? wire::Reply{} : wire::Reply{replies->list + ']', 200});
          }};
}

}  // namespace

class Service::State {
 public:
  explicit State(Premises premises) : premises_(std::move(premises)) {}

  ~State() {
    cancel_if([](const Running&) { return true; });
    threads_.join();
  }

  std::stop_source receive(std::string_view message, const wire::Headers* headers,
                           const ReplyChannel& channel) {
    const std::vector<std::string> batch = wire::has_batches(revision(headers))
                                               ? protocol::split_batch(message)
                                               : std::vector<std::string>{};
    if (batch.empty()) return receive_one(message, headers, channel);
    const ReplyChannel together = gathering(channel, batch.size());
    for (const std::string& each : batch) receive_one(each, headers, together);
    return {};
  }

  // Only the thread that receives uses it.
  std::string revision(const wire::Headers* headers) const {
    return headers ? wire::revision_of(*headers) : agreed_revision_;
  }

  std::stop_source receive_one(std::string_view message, const wire::Headers* headers,
                               const ReplyChannel& channel) {
    auto incoming = endpoint_.receive(message, headers, revision(headers));
    if (const auto* reply = std::get_if<wire::Reply>(&incoming); reply && reply->opens_session)
      agreed_revision_ = reply->revision;
    if (auto* call = std::get_if<wire::ToolCall>(&incoming))
      return start(std::move(*call), channel);
    if (const auto* cancellation = std::get_if<wire::Cancellation>(&incoming)) {
      cancel_if([&](const Running& running) {
        return running.call.id == cancellation->id && running.channel.client == channel.client;
      });
      incoming = wire::Reply{};
    }
    channel.finish(std::get<wire::Reply>(std::move(incoming)));
    return {};
  }

  bool idle() const {
    const std::lock_guard lock(mutex_);
    return running_.empty();
  }

 private:
  struct Running {
    wire::ToolCall call;
    ReplyChannel channel;
    std::stop_source stop;
  };

  std::stop_source start(wire::ToolCall call, const ReplyChannel& channel) {
    const std::lock_guard lock(mutex_);
    const auto running = running_.insert(running_.end(), {std::move(call), channel, {}});
    boost::asio::post(threads_, [this, running] {
      running->channel.finish(run(*running));
      const std::lock_guard finished(mutex_);
      running_.erase(running);
    });
    return running->call.stateless ? running->stop : std::stop_source();
  }

  wire::Reply run(const Running& running) const {
    const std::stop_token stop = running.stop.get_token();
    if (stop.stop_requested()) return {};
    ProgressNotifier notifier(running.call, running.channel, stop);
    const Workbench bench(premises_, {stop, std::bind_front(&ProgressNotifier::report, &notifier)});
    json::object result = call_tool(running.call.name, running.call.arguments, bench);
    if (stop.stop_requested()) return {};
    return endpoint_.result(running.call.id, std::move(result), running.call.stateless);
  }

  void cancel_if(const std::function<bool(const Running&)>& is_meant) {
    const std::lock_guard lock(mutex_);
    for (Running& running : running_) {
      if (is_meant(running)) running.stop.request_stop();
    }
  }

  const Premises premises_;
  const wire::Endpoint endpoint_{
      {"warpsight", WARPSIGHT_VERSION, std::string(kInstructions), describe_tools()}};
  std::string agreed_revision_;
  mutable std::mutex mutex_;
  std::list<Running> running_;
  boost::asio::thread_pool threads_{kCallsAtOnce};
};

Service::Service(Premises premises) : state_(std::make_unique<State>(std::move(premises))) {}
Service::~Service() = default;

std::stop_source Service::receive(std::string_view message, const wire::Headers* headers,
                                  const ReplyChannel& channel) {
  return state_->receive(message, headers, channel);
}

std::string Service::revision() const { return state_->revision(nullptr); }

bool Service::idle() const { return state_->idle(); }

}  // namespace warpsight::mcp
