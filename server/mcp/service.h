// Runs the tool calls of any transport, several at once.
//
// Invariant: each message finishes its channel exactly once. A cancelled call finishes it with an
// empty reply, and sends nothing else from then on.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "protocol/mcp.h"
#include "server/mcp/workbench.h"

namespace warpsight::mcp {

// The way back to the sender of one message. Both functions may be called on any thread.
struct ReplyChannel {
  std::string client;  // tells apart clients, whose request ids may be equal
  std::function<void(std::string notification)> notify;
  std::function<void(protocol::mcp::Reply)> finish;
};

class Service {
 public:
  explicit Service(Premises premises);
  ~Service();  // cancels what is still running

  // Returns at once, with what to stop if the sender hangs up. Only in the stateless revision does
  // that cancel a call.
  std::stop_source receive(std::string_view message, const protocol::mcp::Headers* headers,
                           const ReplyChannel& channel);

  bool idle() const;
  std::string revision() const;  // that of the last handshake with no headers, if there was one

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsight::mcp
