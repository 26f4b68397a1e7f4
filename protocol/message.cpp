#include "protocol/message.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "protocol/unicode.h"

namespace protocol {
namespace {

Message invalid(ErrorCode code, std::string why, json::value id = nullptr) {
  Message message{.fault = {code, std::move(why)}};
  message.id = std::move(id);
  return message;
}

void write(const json::value& value, std::string& out) {
  const auto separate = [&] {
    if (out.back() != '[' && out.back() != '{') out += ',';
  };
  if (const json::array* array = value.if_array()) {
    out += '[';
    for (const json::value& item : *array) {
      separate();
      write(item, out);
    }
    out += ']';
  } else if (const json::object* object = value.if_object()) {
    out += '{';
    for (const auto& member : *object) {
      separate();
      (out += json::serialize(member.key())) += ':';
      write(member.value(), out);
    }
    out += '}';
  } else if (const double* number = value.if_double()) {
    out += std::isfinite(*number) ? fmt::format("{}", *number) : "null";
  } else {
    out += json::serialize(value);
  }
}

json::value parse(std::string_view text, json::error_code& error) {
  json::parse_options options;
  options.max_depth = kMaxNesting;
  options.allow_invalid_utf8 = true;  // some clients pass a file's bytes on as they are
  return json::parse(text, error, {}, options);
}

}  // namespace

std::vector<std::string> split_batch(std::string_view text) {
  if (!text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())).starts_with('['))
    return {};
  json::error_code error;
  const json::value batch = parse(text, error);
  if (error) return {};
  std::vector<std::string> messages;
  for (const json::value& message : batch.get_array()) messages.push_back(compact_json(message));
  return messages;
}

Message read_message(std::string_view text) {
  json::error_code error;
  json::value value = parse(text, error);
  if (error == json::error::too_deep) {
    return invalid(ErrorCode::ParseError,
                   fmt::format("the message nests over {} levels", kMaxNesting));
  }
  if (error) return invalid(ErrorCode::ParseError, "not JSON: " + error.message());
  if (!value.is_object()) return invalid(ErrorCode::InvalidRequest, "expected one object");

  json::object& object = value.get_object();
  Message message{.kind =
                      object.contains("id") ? Message::Kind::Request : Message::Kind::Notification};
  message.id = std::move(object["id"]);
  if (!message.id.is_null() && !message.id.is_number() && !message.id.is_string()) {
    return invalid(ErrorCode::InvalidRequest, "'id' must be a number or a string");
  }
  if (!object.contains("method") && (object.contains("result") || object.contains("error"))) {
    message.kind = Message::Kind::Response;
    message.failed = !object["error"].is_null();
    return message;
  }
  if (object["jsonrpc"] != "2.0") {
    return invalid(ErrorCode::InvalidRequest, "'jsonrpc' must be \"2.0\"", message.id);
  }
  if (!object["method"].is_string()) {
    return invalid(ErrorCode::InvalidRequest, "'method' must be a string", message.id);
  }
  message.method = std::string_view(object["method"].get_string());
  message.params = std::move(object["params"]);
  return message;
}

std::string compact_json(const json::value& value) {
  std::string out;
  write(value, out);
  return valid_utf8(out);
}

}  // namespace protocol
