#pragma once

#include <optional>
#include <vector>

#include "server/lsp/document_view.h"

namespace warpsight {

// Compiler errors are left to the editor's C++ server, except as the reason why a kernel was not
// analysed.
std::vector<protocol::lsp::Diagnostic> diagnostics_for(const DocumentView& view);

// Nothing if the document has no place to show it.
std::optional<protocol::lsp::Diagnostic> diagnostic_of(const GroupedFinding& finding,
                                                       const DocumentView& view);

// For a line of the settings file itself.
protocol::lsp::Diagnostic settings_diagnostic(const std::string& file, const SourceText& text,
                                              int line, const std::string& message);

}  // namespace warpsight
