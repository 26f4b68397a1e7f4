// Kernels for an editor's tree and panel.
#pragma once

#include <optional>
#include <vector>

#include "server/lsp/document_view.h"
#include "server/lsp/extensions.h"

namespace warpsight {

// If the view has no path, each kernel's document is the file that defines it.
std::vector<KernelEntry> kernel_entries(const DocumentView& view);

// Keeps the first of those that are one kernel, and puts the worst first.
void rank_kernels(std::vector<KernelEntry>& kernels);

// If that instantiation has gone, another of its definition. Nothing if there is none.
std::optional<KernelPage> kernel_page(const DocumentView& view, const KernelPageParams& params,
                                      const std::string& base_folder);

// The same in plain text, for an editor without our panel.
std::optional<std::string> kernel_message(const Report& report, const std::string& name,
                                          const std::string& base_folder);

}  // namespace warpsight
