#include "analyzers/compile/outline.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "analyzers/lexer/tokens.h"

namespace warpsight {
namespace {

using TokenSpan = std::span<const SourceToken>;

// The name is the last word before the parameters; attributes have parentheses of their own.
std::string_view kernel_name(TokenSpan after_keyword) {
  constexpr size_t kLongestHead = 200;  // tokens
  std::string_view name;
  int depth = 0;
  int angles = 0;
  for (const SourceToken& each :
       after_keyword.first(std::min(after_keyword.size(), kLongestHead))) {
    const std::string_view token = each.text;
    if (token == ";" || token == "{" || token == "#") break;
    if (token == "(" && depth == 0 && !name.empty() && name != "void" && !name.starts_with("__")) {
      break;
    }
    depth += (token == "(") - (token == ")");
    if (depth > 0) continue;
    angles += (token == "<") - (token == ">");
    if (angles == 0 && each.is_word()) name = token;
  }
  return name;
}

class OutlineReader {
 public:
  explicit OutlineReader(std::string_view text) : text_(text), tokens_(tokens_of(text)) {}

  Outline read() {
    std::string_view previous;
    int opening_angles = 0;
    while (next_ < tokens_.size()) {
      const SourceToken& token = tokens_[next_++];
      const std::string_view before = std::exchange(previous, token.text);
      if (token.starts_directive()) read_directive();
      if (is_within(Branch::Dead)) continue;
      opening_angles = token.text == "<" && before != "operator" ? opening_angles + 1 : 0;
      if (opening_angles == 3 && peek() != "<") outline_.launches = true;
      if (!token.is_word()) continue;
      outline_.identifiers.push_back(std::hash<std::string_view>()(token.text));
      if (token.text == "__global__" && before != "(") {  // not defined(__global__)
        outline_.kernels.emplace_back(kernel_name(TokenSpan(tokens_).subspan(next_)));
      }
    }
    std::vector<size_t>& identifiers = outline_.identifiers;
    std::ranges::sort(identifiers);
    identifiers.erase(std::unique(identifiers.begin(), identifiers.end()), identifiers.end());
    identifiers.shrink_to_fit();
    return std::move(outline_);
  }

 private:
  enum class Branch { Certain, Conditional, Dead };

  bool is_within(Branch branch) const {
    return std::ranges::find(branches_, branch) != branches_.end();
  }

  std::string_view peek(size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead].text : "";
  }

  bool at_end_of_line() const { return next_ == tokens_.size() || tokens_[next_].starts_line; }
  std::string_view take_from_line() { return at_end_of_line() ? "" : tokens_[next_++].text; }

  // A header's name is no token of C++: it may hold `//`, and its backslashes escape nothing.
  void read_include() {
    const std::string_view first = take_from_line();
    if (!first.starts_with('"') && !first.starts_with('<')) return;
    std::string_view name = text_.substr(first.data() - text_.data() + 1);
    name = name.substr(0, name.find_first_of("\">\n"));
    while (!at_end_of_line()) ++next_;
    if (name.empty() || is_within(Branch::Dead)) return;
    IncludeLine line{std::string(name), first[0] == '"', is_within(Branch::Conditional)};
    std::ranges::replace(line.name, '\\', '/');
    outline_.includes.push_back(std::move(line));
  }

  void read_directive() {
    const std::string_view directive = take_from_line();
    if (directive == "include") {
      read_include();
    } else if (directive == "if") {
      const bool dead = peek() == "0" && take_from_line() == "0" && at_end_of_line();
      branches_.push_back(dead ? Branch::Dead : Branch::Conditional);
    } else if (directive == "ifdef" || directive == "ifndef") {
      const std::string_view macro = take_from_line();
      const bool opens_guard = peek() == "#" && peek(1) == "define" && peek(2) == macro;
      const bool certain = directive == "ifndef" ? opens_guard : macro == "__CUDACC__";
      branches_.push_back(certain ? Branch::Certain : Branch::Conditional);
    } else if (directive == "define" || directive == "undef") {
      take_from_line();  // a file that defines __global__ away holds no kernel for that
    } else if (!branches_.empty() && directive.starts_with("el")) {
      branches_.back() = Branch::Conditional;
    } else if (!branches_.empty() && directive == "endif") {
      branches_.pop_back();
    }
  }

  std::string_view text_;
  std::vector<SourceToken> tokens_;
  size_t next_ = 0;
  std::vector<Branch> branches_;
  Outline outline_;
};

}  // namespace

bool Outline::mentions(std::string_view identifier) const {
  return std::ranges::binary_search(identifiers, std::hash<std::string_view>()(identifier));
}

Outline outline_of(std::string_view text) { return OutlineReader(text).read(); }

}  // namespace warpsight
