// The Model Context Protocol for a server of tools, in both eras: the revisions that begin with
// `initialize`, and the stateless one, in which each request states its revision in `_meta`.
//
// It keeps no state between messages, does no I/O and throws nothing, so any thread may use it.
#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "protocol/dispatcher.h"

namespace protocol::mcp {

// What an HTTP request repeats of its body.
struct Headers {
  std::optional<std::string> version;
  std::optional<std::string> method;
  std::optional<std::string> name;
};

struct Reply {
  std::string body;  // empty: there is nothing to say
  int http_status = 202;
  bool opens_session = false;
  std::string revision;  // the one that a handshake has agreed on
};

struct ToolCall {
  json::value id;
  std::string name;  // of a listed tool
  json::object arguments;
  json::value progress_token;  // null: the client wants no progress
  bool stateless = false;
};

struct Cancellation {
  json::value id;
};

struct Description {
  std::string name;
  std::string version;
  std::string instructions;
  json::array tools;  // as tools/list gives them
};

class Endpoint {
 public:
  explicit Endpoint(Description description) : description_(std::move(description)) {}

  // `headers` is null on a transport that has none. `revision` is as for failure().
  std::variant<Reply, ToolCall, Cancellation> receive(std::string_view text, const Headers* headers,
                                                      std::string_view revision = {}) const;

  Reply result(const json::value& id, json::object members, bool stateless) const;

 private:
  class Request;

  json::object identity() const;

  Description description_;
};

// Where `id` is null, an old revision says so and a new one leaves it out. An empty `revision` is
// the newest, which has no handshake to tell of it.
Reply failure(const json::value& id, const RpcError& error, int http_status,
              std::string_view revision = {});

// An HTTP request that names no revision has the one from before that header.
std::string revision_of(const Headers& headers);

bool has_batches(std::string_view revision);

// `step` grows with each notification of one call.
std::string progress(const ToolCall& call, int64_t step, std::string_view message);

}  // namespace protocol::mcp
