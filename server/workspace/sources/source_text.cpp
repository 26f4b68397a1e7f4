#include "server/workspace/sources/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "analyzers/model/units.h"
#include "protocol/unicode.h"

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

SourceText::SourceText(std::string text) : text_(std::move(text)), line_starts_{0} {
  if (text_.starts_with(protocol::kByteOrderMark))
    line_starts_[0] = protocol::kByteOrderMark.size();
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) {
      line_starts_.push_back(at + 1);
    }
  }
}

std::string_view SourceText::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string_view SourceText::line_end(int number) const {
  if (line_count() == 1) return "\n";
  number = std::clamp(number, 1, line_count() - 1);
  const size_t start = line_starts_[number - 1] + line(number).size();
  return std::string_view(text_).substr(start, line_starts_[number] - start);
}

size_t SourceText::offset(int line_number, int column) const {
  if (line_number < 1) return line_starts_[0];
  if (line_number > line_count()) return text_.size();
  return line_starts_[line_number - 1] +
         std::min<size_t>(std::max(column, 1) - 1, line(line_number).size());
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
