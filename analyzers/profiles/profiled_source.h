// Relates the source that a profile ran to the source in the workspace, which may be on another
// machine, in another folder, and edited since.
#pragma once

#include <map>
#include <set>

#include "analyzers/profiles/link.h"
#include "analyzers/profiles/source_change.h"

namespace warpsight {

// Keeps what it has read and compared, so use one for all kernels of a report.
class ProfiledSource {
 public:
  explicit ProfiledSource(const ReadSource& read) : read_(read) {}

  bool is_stale(const Profile& profile, const KernelReport& kernel);
  bool has_earlier_text(const Profile& profile, const KernelReport& kernel);  // of its own file

  // The kernel's lines with their frames in the workspace. Frames in other files, such as the
  // toolkit's, and lines that have gone are left out.
  std::vector<LineCounters> local_lines(const Profile& profile, const ProfiledKernel& profiled,
                                        const KernelReport& kernel);

 private:
  struct Versions {
    const std::string* before = nullptr;  // null: not known
    const std::string* now = nullptr;
    std::optional<LineMap> lines;
  };
  struct Comparison {
    Declarations before;
    Declarations now;
  };

  Versions& versions(const Profile& profile, const std::string& path, const KernelReport& kernel);

  const ReadSource& read_;
  std::map<std::string, SourceFile> files_;
  std::map<std::pair<const Profile*, std::string>, Versions> versions_;
  std::map<std::pair<const Profile*, std::set<std::string>>, Comparison> comparisons_;
};

}  // namespace warpsight
