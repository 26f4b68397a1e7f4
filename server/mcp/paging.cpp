#include "server/mcp/paging.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "analyzers/model/result.h"
#include "protocol/message.h"
#include "server/workspace/compare/identity.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kEnvelopeBytes = 320;  // the JSON-RPC reply around a result
constexpr size_t kLeastItemBytes = 16;
constexpr size_t kShortestClip = 32;
constexpr size_t kBytesPerClippedItem = 64;

// Cuts strings to `limit` bytes, and arrays in proportion.
void clip(json::value& value, size_t limit) {
  if (const json::string* text = value.if_string()) {
    value = clipped(*text, limit);
  } else if (json::array* array = value.if_array()) {
    array->resize(std::min(array->size(), 1 + limit / kBytesPerClippedItem));
    for (json::value& item : *array) clip(item, limit);
  } else if (json::object* object = value.if_object()) {
    for (auto& member : *object) clip(member.value(), limit);
  }
}

class Pager {
 public:
  explicit Pager(const Answer& answer) : answer_(answer) {
    std::string content;
    for (const AnswerList& list : answer.lists) {
      for (size_t i = 0; i < list.items.size(); ++i) {
        items_.push_back({i / list.share, &list, &list.items[i]});
        content += protocol::compact_json(list.items[i].members());
      }
    }
    std::ranges::stable_sort(items_, {}, &Item::turn);
    digest_ = text_digest(content);
  }

  json::object page(std::string_view cursor, size_t max_bytes) const {
    const size_t first = cursor.empty() ? 0 : offset_of(cursor);
    const auto fits = [&](const json::object& result) {
      return protocol::compact_json(result).size() + kEnvelopeBytes < max_bytes;
    };
    const auto count_fits = [&](size_t count) { return fits(result(content(first, count))); };
    const size_t most = std::min(items_.size() - first, max_bytes / kLeastItemBytes);
    // The last page is tried apart, since it has no cursor and may fit where fewer items do not.
    if (count_fits(most)) return result(content(first, most));
    const auto counts = std::views::iota(size_t{1}, most + 1);
    const size_t count = std::ranges::partition_point(counts, count_fits) - counts.begin();
    if (count > 0) return result(content(first, count));

    json::value whole = content(first, std::min<size_t>(most, 1));
    for (size_t limit = max_bytes / 2;; limit /= 2) {
      clip(whole, limit);
      whole.get_object()["clipped"] = "long values were cut; raise maxBytes for all of them";
      json::object cut = result(whole.get_object());
      if (fits(cut) || limit / 2 < kShortestClip) return cut;
    }
  }

 private:
  struct Item {
    size_t turn = 0;
    const AnswerList* list = nullptr;
    const Entry* entry = nullptr;
  };

  std::string cursor_at(size_t offset) const { return fmt::format("{}.{}", offset, digest_); }

  size_t offset_of(std::string_view cursor) const {
    size_t offset = 0;
    std::from_chars(cursor.begin(), cursor.end(), offset);
    if (offset < items_.size() && cursor == cursor_at(offset)) return offset;
    throw Error{
        "'cursor' is not one of this answer's: the other arguments or the files have changed. "
        "Call again without it, then pass each page's nextCursor with the same arguments"};
  }

  json::object content(size_t first, size_t count) const {
    json::object page = answer_.head.members();
    if (answer_.lists.empty()) return page;
    page["total"] = answer_.lists.front().items.size();
    json::object totals;
    for (const AnswerList& list : answer_.lists) totals[list.name] = list.items.size();
    if (totals.size() > 1) page["totals"] = std::move(totals);
    for (const AnswerList& list : answer_.lists) page[list.name].emplace_array();
    for (const Item& item : std::span(items_).subspan(first, count)) {
      page[item.list->name].get_array().push_back(item.entry->members());
    }
    if (first + count < items_.size()) page["nextCursor"] = cursor_at(first + count);
    return page;
  }

  json::object result(const json::object& page) const {
    json::object text;
    text["type"] = "text";
    text["text"] = answer_.render ? answer_.render(page) : protocol::compact_json(page);
    json::object result;
    result["content"].emplace_array().push_back(std::move(text));
    result["structuredContent"] = page;
    // Where callers of superaugment's analyze_cuda look for it.
    if (page.contains("metadata")) result["metadata"] = page.at("metadata");
    return result;
  }

  const Answer& answer_;
  std::vector<Item> items_;
  std::string digest_;
};

}  // namespace

json::object page_of(const Answer& answer, std::string_view cursor, size_t max_bytes) {
  return Pager(answer).page(cursor, max_bytes);
}

std::string clipped(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0) == 0x80) --max_bytes;
  return fmt::format("{}[cut]", text.substr(0, max_bytes));
}

}  // namespace warpsight::mcp
