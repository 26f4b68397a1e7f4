#pragma once

#include <functional>
#include <optional>
#include <string>

namespace warpsight {

struct McpOptions {
  std::optional<int> http_port;  // 0: any that is free; none: standard input and output
  std::string root = ".";
  bool needs_token = true;
  int jobs = 0;  // 0: one for each core
  bool use_toolkit = true;
};

// The other views, which the command line starts but may not include. Each returns an exit status.
struct Servers {
  std::function<int(bool use_toolkit, int client_process)> lsp;
  std::function<int(const McpOptions&)> mcp;
};

// Returns the exit status.
int run_command_line(int argc, char** argv, const Servers& servers);

}  // namespace warpsight
