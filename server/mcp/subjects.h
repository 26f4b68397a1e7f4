// The arguments that say what to check, which most tools share.
#pragma once

#include "server/mcp/arguments.h"
#include "server/mcp/workbench.h"
#include "server/workspace/check/queries.h"

namespace warpsight::mcp {

inline constexpr Parameter kPath{"path", Kind::Text,
                                 "A CUDA file or a folder, absolute or relative to the root."};
inline constexpr Parameter kSource{
    "source", Kind::Text,
    "Unsaved CUDA text, in place of path. With path, it stands for that file's text."};
inline constexpr Parameter kComputeCapability{
    "computeCapability", Kind::Text,
    "The target, such as \"8.6\", \"sm_90\" or \"H100\". Default: the workspace's."};
inline constexpr Parameter kLaunches{
    "launches", Kind::Texts,
    "Launches that replace the source's, such as \"k<<<(64,64),(32,8)>>>(n=2048)\"; "
    "\"k(n=2048)\" sets only arguments."};
inline constexpr Parameter kDefines{"defines", Kind::Texts, "Macros, such as \"TILE=32\"."};
inline constexpr Parameter kIncludeDirs{"includeDirs", Kind::Texts, "More include folders."};
inline constexpr Parameter kProfiles{"profiles", Kind::Texts,
                                     "Profiles or ptxas logs to link, besides the imported ones."};

// The path of `source` when there is no other. Its includes start at the root.
inline constexpr std::string_view kUnsavedName = "unsaved.cu";

// From `path`, `source` and the other parameters above.
Subject subject_of(const Arguments& arguments, const Workbench& bench);

// The same where the file and its text are given under other names.
struct Given {
  std::string_view path;
  std::string_view source;
  bool defaults_to_root = false;
};
Subject subject_of(const Arguments& arguments, const Workbench& bench, Given given);

std::vector<StatedLaunch> launches_of(const std::vector<std::string>& texts);

}  // namespace warpsight::mcp
