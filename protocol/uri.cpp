#include "protocol/uri.h"

#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace protocol {

// Some clients leave spaces or a percent sign as they are, which a whole URL parser would refuse.
std::optional<std::string> path_of_uri(std::string_view uri) {
  for (const std::string_view prefix : {"file:///", "file://localhost/", "file:/"}) {
    if (!uri.starts_with(prefix)) continue;
    uri.remove_prefix(prefix.size());
    if (uri.starts_with('/')) return std::nullopt;  // another host's
    const auto escaped = boost::urls::make_pct_string_view(uri);
    return '/' + (escaped ? escaped->decode() : std::string(uri));
  }
  return std::nullopt;
}

std::string uri_of_path(std::string_view absolute_path) {
  return "file://" + percent_encode(absolute_path);
}

std::string percent_encode(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars + '/');
}

}  // namespace protocol
