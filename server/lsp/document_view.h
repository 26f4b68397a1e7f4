// What each feature is given of an open document whose report is current.
#pragma once

#include <functional>
#include <string>

#include "protocol/lsp.h"
#include "server/lsp/positions.h"
#include "server/workspace/editor/document_checker.h"

namespace warpsight {

// The commands that lenses and actions name.
inline constexpr const char* kShowKernel = "warpsight.showKernel";
inline constexpr const char* kShowSettings = "warpsight.showSettings";

struct DocumentView {
  const std::string& path;
  const DocumentReport& result;
  Sources& sources;
  std::function<std::string(const std::string& path)> uri_of;
  // The address of a rule's page; empty if it has none.
  std::function<std::string(const std::string& rule)> page_of;
  const UnsavedFiles* open_texts = nullptr;

  protocol::lsp::Location locate(const SourceRange& range) const;
};

}  // namespace warpsight
