// Changes to a subject's text, which never reach the disk. Failures are thrown Errors.
#pragma once

#include "server/mcp/entry.h"
#include "server/mcp/workbench.h"

namespace warpsight::mcp {

// `edits` is an argument of Kind::Edits. Line ends need not match the file's.
void apply_edits(const json::array& edits, Subject& subject, const Workbench& bench);

}  // namespace warpsight::mcp
