#include "analyzers/python/traced_text.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace warpsight::python {
namespace {

constexpr size_t kNone = std::string::npos;
constexpr std::string_view kWordLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// The length of the escape at the start of `text`, and what it stands for.
std::pair<size_t, std::string> unescape(std::string_view text) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  if (text.starts_with("\\\r\n")) return {3, ""};
  if (text.starts_with("\\\n")) return {2, ""};
  if (const size_t at = text.size() > 1 ? kLetters.find(text[1]) : kNone; at != kNone)
    return {2, {kMeanings[at]}};
  const bool is_hex = text.starts_with("\\x");
  const std::string_view digits = is_hex ? text.substr(2, 2) : text.substr(1, 3);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, is_hex ? 16 : 8);
  if (error != std::errc()) return {1, "\\"};
  return {static_cast<size_t>(end - text.data()), {code <= kHole ? ' ' : static_cast<char>(code)}};
}

// One placeholder. Without a key, it stands for its first character, as `{{` does.
struct Placeholder {
  size_t end;
  std::optional<std::string> key;
  bool is_plain = true;  // false: its format changes the digits
};

// `read` is given the position of each of `marks`.
TracedText fill(const TracedText& pattern, std::string_view marks, const Fields& fields,
                const std::function<Placeholder(size_t at)>& read) {
  TracedText out;
  size_t done = 0;
  int position = 0;
  for (size_t at; (at = pattern.text.find_first_of(marks, done)) != kNone;) {
    out.append(pattern, done, at);
    const auto [end, key, is_plain] = read(at);
    done = std::min(end, pattern.text.size());
    const Span span = pattern.span_of(at, done);
    if (!key) {
      out.append(pattern.text.substr(at, 1), {span, pattern.origins[at].is_literal});
      continue;
    }
    const TracedText value = fields(key->empty() ? std::to_string(position++) : *key);
    out.substitute(is_plain ? value : hole(), span);
  }
  out.append(pattern, done);
  return out;
}

size_t past(const std::string& text, char mark, size_t from) {
  return std::min(text.find(mark, from), text.size()) + 1;
}

}  // namespace

void TracedText::append(std::string_view more, Origin origin) {
  text += more;
  origins.resize(text.size(), origin);
}

void TracedText::append(const TracedText& other, size_t from, size_t to) {
  to = std::min(to, other.text.size());
  text.append(other.text, from, to - from);
  origins.insert(origins.end(), other.origins.begin() + from, other.origins.begin() + to);
}

void TracedText::substitute(const TracedText& value, Span placeholder) {
  if (value.text.find_first_of("\n;") != kNone) return append(value);
  append(value.text, {placeholder});
}

Span TracedText::span_of(size_t from, size_t to) const {
  if (origins.empty()) return {};
  const Span first = origins[std::min(from, origins.size() - 1)].span;
  if (to <= from) return {first.begin, first.begin};
  const Span last = origins[std::min(to, origins.size()) - 1].span;
  return {first.begin, std::max(first.end, last.end)};
}

TracedText hole(Span span) { return {{kHole}, {{span}}}; }

TracedText read_literal(const Node& string, const Syntax& syntax,
                        const std::function<TracedText(const Node&)>& interpolate) {
  if (string.children.size() < 2) return hole(string.span);
  const std::string_view prefix = string.children.front()->text;
  const bool is_raw = prefix.find_first_of("rR") != kNone;
  const bool has_fields = prefix.find_first_of("fF") != kNone;
  TracedText out;
  uint32_t at = string.children.front()->span.end;
  const auto read_up_to = [&](uint32_t end) {
    while (at < end) {
      const std::string_view rest = syntax.text_of({at, end});
      const bool is_doubled = has_fields && (rest.starts_with("{{") || rest.starts_with("}}"));
      const auto [length, meaning] =
          !is_raw && rest[0] == '\\'
              ? unescape(rest)
              : std::pair<size_t, std::string>(is_doubled ? 2 : 1, rest.substr(0, 1));
      const Span span{at, static_cast<uint32_t>(at + length)};
      out.append(meaning, {span, true});
      at = span.end;
    }
  };
  for (const Node* child : string.children) {
    if (child->type != "interpolation") continue;
    read_up_to(child->span.begin);
    out.substitute(interpolate(*child), child->span);
    at = child->span.end;
  }
  // The grammar may count a raw string's last backslashes among its closing quotes.
  read_up_to(string.span.end - (prefix.size() - prefix.find_first_of("'\"")));
  return out;
}

TracedText format_braces(const TracedText& pattern, const Fields& fields) {
  const std::string& text = pattern.text;
  return fill(pattern, "{}", fields, [&](size_t at) -> Placeholder {
    if (text[at + 1] == text[at]) return {at + 2};
    if (text[at] == '}') return {at + 1};
    const size_t end = past(text, '}', at);
    const std::string field = text.substr(at + 1, end - at - 2);
    const size_t format = field.find_first_of(":!");
    return {end, field.substr(0, format),
            format == kNone || field.substr(format).size() == 1 || field.ends_with('d') ||
                field.ends_with('s')};
  });
}

TracedText format_percent(const TracedText& pattern, const Fields& fields) {
  const std::string& text = pattern.text;
  return fill(pattern, "%", fields, [&](size_t at) -> Placeholder {
    if (text[at + 1] == '%') return {at + 2};
    const bool is_named = text[at + 1] == '(';
    const size_t flags = is_named ? past(text, ')', at) : at + 1;
    const size_t letter = std::min(text.find_first_not_of("#-+ .0123456789l", flags), text.size());
    return {letter + 1, is_named ? text.substr(at + 2, flags - at - 3) : "",
            std::string_view("diusfeg").find(text[letter]) != kNone};
  });
}

TracedText format_dollars(const TracedText& pattern, const Fields& fields) {
  const std::string& text = pattern.text;
  return fill(pattern, "$", fields, [&](size_t at) -> Placeholder {
    if (text[at + 1] == '$') return {at + 2};
    if (text[at + 1] == '{') {
      const size_t end = past(text, '}', at);
      return {end, text.substr(at + 2, end - at - 3)};
    }
    const size_t end = std::min(text.find_first_not_of(kWordLetters, at + 1), text.size());
    return end == at + 1 ? Placeholder{end} : Placeholder{end, text.substr(at + 1, end - at - 1)};
  });
}

TracedText replace_all(const TracedText& text, const std::string& old, const TracedText& value) {
  TracedText out;
  size_t done = 0;
  for (size_t at; !old.empty() && (at = text.text.find(old, done)) != kNone;) {
    out.append(text, done, at);
    done = at + old.size();
    out.substitute(value, text.span_of(at, done));
  }
  out.append(text, done);
  return out;
}

}  // namespace warpsight::python
