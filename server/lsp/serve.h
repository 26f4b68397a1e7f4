#pragma once

namespace warpsight {

// Speaks LSP on standard input and output until the client leaves. Returns the exit status.
int serve_lsp(bool use_toolkit, int client_process);

}  // namespace warpsight
