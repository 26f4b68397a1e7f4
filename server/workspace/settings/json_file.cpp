#include "server/workspace/settings/json_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/stream_parser.hpp>

#include "analyzers/compile/files.h"

namespace warpsight {

Result<boost::json::object> read_json_object(const std::string& path) {
  constexpr int64_t kMaxBytes = int64_t{2} << 30;
  const Result<std::string> text = files::read(path, kMaxBytes);
  if (!text) return text.error();
  const auto failure = [&](std::string_view cause) {
    return Error{fmt::format("cannot read {}: {}", path, cause)};
  };
  if (text->find_first_not_of(" \t\r\n") == std::string::npos) return failure("it is empty");
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF")) {
    return failure("it is UTF-16, and must be UTF-8");
  }
  boost::json::parse_options options;
  options.allow_trailing_commas = true;  // left when the last line of a list is deleted
  boost::json::stream_parser parser({}, options);
  boost::json::error_code error;
  const size_t read = parser.write(*text, error);
  if (!error) parser.finish(error);
  if (error) {
    const bool conflict = text->find("\n<<<<<<< ") != std::string::npos;
    return failure(fmt::format("line {} is not valid JSON ({})",
                               1 + std::ranges::count(text->substr(0, read), '\n'),
                               conflict ? "it has a merge conflict" : error.message()));
  }
  boost::json::value value = parser.release();
  if (!value.is_object()) return failure("it is not a JSON object");
  return {boost::system::in_place_value, std::move(value.get_object())};
}

}  // namespace warpsight
