// Between LSP's UTF-16 positions and our byte columns.
#pragma once

#include "analyzers/model/basics.h"
#include "protocol/lsp.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

protocol::lsp::Range to_lsp_range(const SourceText& source, const SourceRange& range);

// An empty range at `position`, with no file.
SourceRange from_lsp_position(const SourceText& source, protocol::lsp::Position position);

// Ranges that only touch overlap too, as a cursor does with the word before it.
inline bool overlap(const protocol::lsp::Range& a, const protocol::lsp::Range& b) {
  return a.start <= b.end && b.start <= a.end;
}

// A position past the end of its line, or of the text, means that end. Fails if the range is
// negative, runs backwards, or starts on a line that cannot follow the text.
[[nodiscard]] Result<std::string> apply_change(
    std::string text, const protocol::lsp::TextDocumentContentChangeEvent& change);

}  // namespace warpsight
