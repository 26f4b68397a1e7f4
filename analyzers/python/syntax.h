// The syntax tree of a Python file, as tree-sitter parses it. Nothing is ever run.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace warpsight::python {

// Bytes of the Python file.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool holds(const Span& other) const { return begin <= other.begin && other.end <= end; }
  auto operator<=>(const Span&) const = default;
};

// Types and fields are named as in tree-sitter-python's grammar.
struct Node {
  std::string_view type;
  std::string_view role;  // the field of its parent that it fills, if any
  std::string_view text;
  Span span;
  const Node* parent = nullptr;
  std::vector<const Node*> children;  // without comments, and without marks that fill no field

  const Node* field(std::string_view name) const;  // null if it has none
};

class Syntax {
 public:
  explicit Syntax(std::string text);
  Syntax(const Syntax&) = delete;

  const Node& root() const { return nodes_.front(); }
  const std::deque<Node>& nodes() const { return nodes_; }  // in the order of the text
  std::string_view text_of(Span span) const;

 private:
  std::string text_;
  std::deque<Node> nodes_;
};

}  // namespace warpsight::python
