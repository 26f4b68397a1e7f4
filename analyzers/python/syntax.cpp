#include "analyzers/python/syntax.h"

#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>

extern "C" const TSLanguage* tree_sitter_python();

namespace warpsight::python {

const Node* Node::field(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::role);
  return found == children.end() ? nullptr : *found;
}

Syntax::Syntax(std::string text) : text_(std::move(text)) {
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(),
                                                                      ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(parser.get(), nullptr, text_.data(), text_.size()), ts_tree_delete);
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree.get()));
  std::vector<Node*> ancestors;
  while (true) {
    const TSNode parsed = ts_tree_cursor_current_node(&cursor);
    const char* role = ts_tree_cursor_current_field_name(&cursor);
    const std::string_view type = ts_node_type(parsed);
    if ((role || ts_node_is_named(parsed)) && type != "comment" && type != "line_continuation") {
      const Span span{ts_node_start_byte(parsed), ts_node_end_byte(parsed)};
      Node& node = nodes_.emplace_back(Node{type, role ? role : "", text_of(span), span});
      if (!ancestors.empty()) {
        node.parent = ancestors.back();
        ancestors.back()->children.push_back(&node);
      }
      if (ts_tree_cursor_goto_first_child(&cursor)) {
        ancestors.push_back(&node);
        continue;
      }
    }
    while (!ancestors.empty() && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      ancestors.pop_back();
    }
    if (ancestors.empty()) break;
  }
  ts_tree_cursor_delete(&cursor);
}

std::string_view Syntax::text_of(Span span) const {
  return std::string_view(text_).substr(span.begin, span.end - span.begin);
}

}  // namespace warpsight::python
