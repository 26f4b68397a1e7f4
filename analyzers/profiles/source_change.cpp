#include "analyzers/profiles/source_change.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_set>
#include <utility>

#include "analyzers/lexer/tokens.h"

namespace warpsight {
namespace {

using Tokens = std::vector<std::string_view>;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_word_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_any(std::string_view token, std::initializer_list<std::string_view> tokens) {
  return std::ranges::find(tokens, token) != tokens.end();
}

// The names that a declaration may introduce. Too many do little harm.
Tokens declared_names(const Tokens& tokens) {
  if (tokens.front() == "#") {
    return tokens.size() > 2 && tokens[1] == "define" ? Tokens{tokens[2]} : Tokens{};
  }
  const bool is_enum =
      std::ranges::count(std::span(tokens).first(std::min<size_t>(tokens.size(), 2)), "enum") > 0;
  Tokens names;
  int depth = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = tokens[i + 1];
    depth += is_any(token, {"(", "{", "["}) - is_any(token, {")", "}", "]"});
    if (token == "template" && next == "<") {
      for (int angles = 0; ++i < tokens.size();) {
        angles += (tokens[i] == "<") - (tokens[i] == ">");
        if (angles == 0) break;
      }
    } else if ((depth == 0 || is_enum) && is_word_char(token.front()) &&
               !(token.starts_with("__") && token.ends_with("__")) &&
               !is_any(token, {"const", "sizeof", "alignas", "noexcept", "decltype", "int"}) &&
               is_any(next, {"(", "=", "{", "}", "[", ";", ",", ":"})) {
      names.push_back(token);
    }
  }
  return names;
}

std::vector<std::string_view> trimmed_lines(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    line = line.substr(0, line.find("//"));
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    const size_t start = line.find_first_not_of(" \t");
    lines.push_back(start == kNowhere ? "" : line.substr(start));
  }
  return lines;
}

}  // namespace

Declarations::Declarations(std::span<const std::string_view> files) {
  for (const std::string_view text : files) add_file(text);
}

void Declarations::add_file(std::string_view text) {
  Tokens open;
  int depth = 0;
  const std::vector<SourceToken> all = tokens_of(text);
  for (size_t next = 0; next < all.size();) {
    const std::string_view token = all[next].text;
    if (all[next++].starts_directive()) {
      Tokens directive{token};
      while (next < all.size() && !all[next].starts_line) directive.push_back(all[next++].text);
      if (depth > 0) open.insert(open.end(), directive.begin(), directive.end());
      add(std::move(directive));
      continue;
    }
    // A namespace or a linkage block only holds declarations.
    const bool is_holder =
        !open.empty() &&
        (std::ranges::count(std::span(open).first(std::min<size_t>(open.size(), 2)), "namespace") >
             0 ||
         (open.size() == 2 && open.front() == "extern"));
    if (depth == 0 && ((token == "{" && is_holder) || token == "}")) {
      open.clear();
      continue;
    }
    open.push_back(token);
    depth += (token == "{") - (token == "}");
    // The names of `typedef struct {...} a;` and `struct {...} b;` follow the braces.
    const bool goes_on = is_any(open.front(), {"typedef", "struct", "class", "union", "enum"});
    if (depth == 0 && (token == ";" || (token == "}" && !goes_on))) add(std::exchange(open, {}));
  }
  if (!open.empty()) add(std::move(open));
}

void Declarations::add(Tokens tokens) {
  for (const std::string_view name : declared_names(tokens))
    by_name_[name].push_back(tokens_.size());
  tokens_.push_back(std::move(tokens));
}

Tokens Declarations::reached_from(std::string_view identifier) const {
  Tokens reached = {identifier};
  std::vector<bool> seen(tokens_.size());
  std::unordered_set<std::string_view> followed;
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto declared = by_name_.find(reached[next]);
    if (declared == by_name_.end() || !followed.insert(reached[next]).second) continue;
    for (const size_t index : declared->second) {
      if (seen[index]) continue;
      seen[index] = true;
      reached.insert(reached.end(), tokens_[index].begin(), tokens_[index].end());
    }
  }
  return reached;
}

LineMap::LineMap(std::string_view before, std::string_view now)
    : before_(trimmed_lines(before)), now_(trimmed_lines(now)), same_(before_ == now_) {}

// Of the lines with the same text, the one whose neighbours agree best; of those, the nearest.
std::optional<int> LineMap::operator()(int line_before) const {
  constexpr int kContext = 40;
  if (same_) return line_before;
  if (line_before < 1 || line_before > std::ssize(before_)) return std::nullopt;
  const int from = line_before - 1;
  const auto agreeing = [&](int to, int step) {
    int count = 0;
    for (int a = from + step, b = to + step; count < kContext; a += step, b += step, ++count) {
      if (a < 0 || b < 0 || a >= std::ssize(before_) || b >= std::ssize(now_)) break;
      if (before_[a] != now_[b]) break;
    }
    return count;
  };
  std::optional<int> best;
  std::pair<int, int> best_rank;
  for (int to = 0; to < std::ssize(now_); ++to) {
    if (now_[to] != before_[from]) continue;
    const std::pair rank(agreeing(to, -1) + agreeing(to, 1), -std::abs(to - from));
    if (best && rank <= best_rank) continue;
    best = to + 1;
    best_rank = rank;
  }
  return best;
}

}  // namespace warpsight
