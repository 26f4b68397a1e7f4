// The changes to a subject's text that a variant needs. They never reach the disk.
#pragma once

#include "server/workspace/check/subject.h"

namespace warpsight {

// Comments out each `#define NAME` in `files`, which would override a -D. False if none of them
// mentions the name.
[[nodiscard]] bool free_macro(const std::string& name, const std::vector<std::string>& files,
                              Subject& subject);

// Makes the launch at `range` launch the instantiation `kernel` instead, so that it keeps its sizes
// and arguments. False if the source does not spell `NAME<...><<<` there.
bool relaunch(const SourceRange& range, const std::string& kernel, Subject& subject);

}  // namespace warpsight
