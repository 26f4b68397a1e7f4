// One JSON-RPC 2.0 message, read from text or written to it.
#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/dispatcher.h"

namespace protocol {

struct Message {
  enum class Kind { Request, Notification, Response, Invalid };

  Kind kind = Kind::Invalid;
  json::value id;  // null where it has none that a reply could carry
  std::string method;
  json::value params;
  bool failed = false;  // a Response that carries an error
  RpcError fault;       // why it is Invalid
};

Message read_message(std::string_view text);

// The text of each message of a batch; none if `text` is no array that holds some.
std::vector<std::string> split_batch(std::string_view text);

// One line of valid UTF-8. Unlike Boost's, it writes 62.5 as that, and not as 6.25E1.
std::string compact_json(const json::value& value);

}  // namespace protocol
