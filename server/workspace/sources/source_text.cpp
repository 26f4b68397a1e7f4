#include "server/workspace/sources/source_text.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "analyzers/model/units.h"

namespace warpsight {

namespace fs = std::filesystem;

Result<std::string> read_regular_file(const std::string& path, int64_t max_bytes) {
  const auto failure = [&](std::string_view cause) {
    return Error{fmt::format("cannot read {}: {}", path, cause)};
  };
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    return failure(error ? error.message() : "not a regular file");
  }
  const auto bytes = static_cast<int64_t>(fs::file_size(path, error));
  if (error) return failure(error.message());
  if (bytes > max_bytes) return failure("it is larger than " + format_bytes(max_bytes));
  std::string text(bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), bytes)) {
    return failure(std::strerror(errno));
  }
  return {boost::system::in_place_value, std::move(text)};
}

const SourceText& Sources::operator[](const std::string& path) {
  const auto [entry, is_new] = texts_.try_emplace(path);
  if (!is_new) return entry->second;
  if (const auto buffer = unsaved_.find(path); buffer != unsaved_.end()) {
    entry->second = SourceText(buffer->second);
  } else if (Result<std::string> text = read_regular_file(path, max_bytes_)) {
    entry->second = SourceText(std::move(*text));
  }
  return entry->second;
}

}  // namespace warpsight
