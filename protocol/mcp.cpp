#include "protocol/mcp.h"

#include <algorithm>
#include <array>

#include "protocol/message.h"

namespace protocol::mcp {
namespace {

constexpr std::string_view kStateless = "2026-07-28";
constexpr std::array<std::string_view, 4> kLegacy{"2025-11-25", "2025-06-18", "2025-03-26",
                                                  "2024-11-05"};

constexpr std::string_view kWithBatches = "2025-03-26";
constexpr std::string_view kLastWithNullIds = "2025-06-18";

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kServerInfoKey = "io.modelcontextprotocol/serverInfo";

constexpr auto kHeaderMismatch = static_cast<ErrorCode>(-32020);
constexpr auto kUnsupportedVersion = static_cast<ErrorCode>(-32022);

constexpr int kOk = 200;
constexpr int kBadRequest = 400;
constexpr int kNotFound = 404;

constexpr int kListLifetimeMs = 3'600'000;  // the tools change only with the program

bool is_legacy(std::string_view version) { return std::ranges::count(kLegacy, version) > 0; }

json::array supported_versions() {
  json::array versions;
  versions.emplace_back(kStateless);
  for (const std::string_view version : kLegacy) versions.emplace_back(version);
  return versions;
}

// Null where `owner` is no object or lacks it.
const json::value& member(const json::value& owner, std::string_view key) {
  static const json::value absent;
  const json::value* found = owner.is_object() ? owner.get_object().if_contains(key) : nullptr;
  return found ? *found : absent;
}

std::string_view text_of(const json::value& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

// A header's value, out of the =?base64?...?= that may wrap it. Empty if that is malformed.
std::optional<std::string> unwrapped(std::string_view value) {
  constexpr std::string_view kOpen = "=?base64?";
  constexpr std::string_view kClose = "?=";
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (!value.starts_with(kOpen) || !value.substr(kOpen.size()).ends_with(kClose)) {
    return std::string(value);
  }
  value = value.substr(kOpen.size(), value.size() - kOpen.size() - kClose.size());
  if (value.size() % 4 != 0) return std::nullopt;
  for (int padding = 0; padding < 2 && value.ends_with('='); ++padding) value.remove_suffix(1);
  std::string bytes;
  uint32_t pending = 0;
  int bits = 0;
  for (const char digit : value) {
    const size_t number = kDigits.find(digit);
    if (number == std::string_view::npos) return std::nullopt;
    pending = (pending << 6 | number) & 0xFFFF;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(pending >> bits);
  }
  return bytes;
}

Reply error_reply(const json::value& id, const RpcError& error, json::value data, int http_status,
                  std::string_view revision = {}) {
  json::object fault{{"code", static_cast<int>(error.code)}, {"message", error.message}};
  if (!data.is_null()) fault["data"] = std::move(data);
  json::object message{{"jsonrpc", "2.0"}, {"id", id}, {"error", std::move(fault)}};
  if (id.is_null() && (revision.empty() || revision > kLastWithNullIds)) message.erase("id");
  return {compact_json(message), http_status};
}

}  // namespace

class Endpoint::Request {
 public:
  using Outcome = std::variant<Reply, ToolCall, Cancellation>;

  Request(const Endpoint& endpoint, const Message& message, const Headers* headers)
      : endpoint_(endpoint),
        message_(message),
        headers_(headers),
        meta_(member(message.params, "_meta")),
        version_(member(meta_, kVersionKey)) {
    const bool by_header = headers && headers->version == kStateless;
    stateless_ = by_header || message.method == "server/discover" ||
                 (!version_.is_null() && !is_legacy(text_of(version_)));
  }

  Outcome answer() const {
    if (std::optional<Reply> refusal = stateless_ ? check_stateless() : check_legacy()) {
      return std::move(*refusal);
    }
    const std::string& method = message_.method;
    if (!message_.params.is_null() && !message_.params.is_object()) {
      return bad_params("'params' must be an object");
    }
    if (method == "tools/call") return call_tool();
    if (method == "tools/list") return list_tools();
    if (method == "server/discover") return discover();
    if (!stateless_ && method == "initialize") return initialize();
    if (!stateless_ && method == "ping") return succeed({});
    return failure(message_.id,
                   {ErrorCode::MethodNotFound, fmt::format("unknown method '{}'", method)},
                   stateless_ ? kNotFound : kOk);
  }

 private:
  std::optional<Reply> check_legacy() const {
    // The handshake is where a newer client learns what we speak.
    if (!headers_ || !headers_->version || is_legacy(*headers_->version) ||
        message_.method == "initialize") {
      return std::nullopt;
    }
    return unsupported(*headers_->version);
  }

  std::optional<Reply> check_stateless() const {
    if (!version_.is_string() || !member(meta_, kCapabilitiesKey).is_object()) {
      return failure(message_.id,
                     {ErrorCode::InvalidParams, fmt::format("'params._meta' needs '{}' and '{}'",
                                                            kVersionKey, kCapabilitiesKey)},
                     kBadRequest);
    }
    const std::string_view version = text_of(version_);
    if (headers_ && headers_->version != version) return mismatch("MCP-Protocol-Version", version);
    if (version != kStateless) return unsupported(version);
    if (!headers_) return std::nullopt;
    if (headers_->method != message_.method) return mismatch("Mcp-Method", message_.method);
    const json::value& name = member(message_.params, "name");
    if (message_.method == "tools/call" && name.is_string() &&
        (!headers_->name || unwrapped(*headers_->name) != text_of(name))) {
      return mismatch("Mcp-Name", text_of(name));
    }
    return std::nullopt;
  }

  Reply mismatch(std::string_view header, std::string_view wanted) const {
    return failure(message_.id,
                   {kHeaderMismatch,
                    fmt::format("the header {} must be '{}', as in the body", header, wanted)},
                   kBadRequest);
  }

  Reply unsupported(std::string_view version) const {
    return error_reply(message_.id, {kUnsupportedVersion, "unsupported protocol version"},
                       json::object{{"supported", supported_versions()}, {"requested", version}},
                       kBadRequest);
  }

  Reply bad_params(std::string why) const {
    return failure(message_.id, {ErrorCode::InvalidParams, std::move(why)}, kOk);
  }

  Reply succeed(json::object members) const {
    return endpoint_.result(message_.id, std::move(members), stateless_);
  }

  Reply cacheable(json::object members) const {
    if (stateless_) {
      members["ttlMs"] = kListLifetimeMs;
      members["cacheScope"] = "public";
    }
    return succeed(std::move(members));
  }

  json::object introduction() const {
    json::object members;
    members["capabilities"].emplace_object()["tools"].emplace_object();
    members["instructions"] = endpoint_.description_.instructions;
    return members;
  }

  Reply initialize() const {
    const json::value& asked = member(message_.params, "protocolVersion");
    if (!asked.is_string()) return bad_params("'protocolVersion' must be a string");
    json::object members = introduction();
    const std::string_view agreed = is_legacy(text_of(asked)) ? text_of(asked) : kLegacy.front();
    members["protocolVersion"] = agreed;
    members["serverInfo"] = endpoint_.identity();
    Reply reply = succeed(std::move(members));
    reply.opens_session = true;
    reply.revision = agreed;
    return reply;
  }

  Reply discover() const {
    json::object members = introduction();
    members["supportedVersions"] = supported_versions();
    return cacheable(std::move(members));
  }

  Reply list_tools() const {
    if (!member(message_.params, "cursor").is_null()) {
      return bad_params("invalid cursor: the tools come in one page");
    }
    json::object members;
    members["tools"] = endpoint_.description_.tools;
    return cacheable(std::move(members));
  }

  Outcome call_tool() const {
    const json::value& name = member(message_.params, "name");
    const json::value& arguments = member(message_.params, "arguments");
    std::string names;
    bool listed = false;
    for (const json::value& tool : endpoint_.description_.tools) {
      listed |= member(tool, "name") == name;
      (names += names.empty() ? "" : ", ") += text_of(member(tool, "name"));
    }
    if (!listed) {
      return bad_params(fmt::format("unknown tool '{}'; the tools are {}", text_of(name), names));
    }
    if (!arguments.is_null() && !arguments.is_object()) {
      return bad_params("'arguments' must be an object");
    }
    ToolCall call{.name = std::string(text_of(name)), .stateless = stateless_};
    call.id = message_.id;
    if (arguments.is_object()) call.arguments = arguments.get_object();
    const json::value& token = member(meta_, "progressToken");
    if (token.is_string() || token.is_number()) call.progress_token = token;
    return call;
  }

  const Endpoint& endpoint_;
  const Message& message_;
  const Headers* headers_;
  const json::value& meta_;
  const json::value& version_;
  bool stateless_ = false;
};

std::variant<Reply, ToolCall, Cancellation> Endpoint::receive(std::string_view text,
                                                              const Headers* headers,
                                                              std::string_view revision) const {
  const Message message = read_message(text);
  switch (message.kind) {
    case Message::Kind::Invalid: return failure(message.id, message.fault, kBadRequest, revision);
    case Message::Kind::Response: return Reply{};
    case Message::Kind::Notification: {
      if (message.method != "notifications/cancelled") return Reply{};
      Cancellation cancellation;
      cancellation.id = member(message.params, "requestId");
      return cancellation;
    }
    case Message::Kind::Request: break;
  }
  if (message.id.is_null()) {
    return failure(nullptr, {ErrorCode::InvalidRequest, "'id' must not be null"}, kBadRequest,
                   revision);
  }
  return Request(*this, message, headers).answer();
}

Reply Endpoint::result(const json::value& id, json::object members, bool stateless) const {
  if (stateless) {
    members["resultType"] = "complete";
    members["_meta"].emplace_object()[kServerInfoKey] = identity();
  }
  json::object message{{"jsonrpc", "2.0"}, {"id", id}};
  message["result"] = std::move(members);
  return {compact_json(message), kOk};
}

json::object Endpoint::identity() const {
  return {{"name", description_.name}, {"version", description_.version}};
}

Reply failure(const json::value& id, const RpcError& error, int http_status,
              std::string_view revision) {
  return error_reply(id, error, nullptr, http_status, revision);
}

std::string revision_of(const Headers& headers) {
  return headers.version.value_or(std::string(kWithBatches));
}

bool has_batches(std::string_view revision) { return revision == kWithBatches; }

std::string progress(const ToolCall& call, int64_t step, std::string_view message) {
  const json::object params{
      {"progressToken", call.progress_token}, {"progress", step}, {"message", message}};
  return compact_json(
      json::object{{"jsonrpc", "2.0"}, {"method", "notifications/progress"}, {"params", params}});
}

}  // namespace protocol::mcp
