// nvcc reads only the disk, so to compile unsaved text it needs a copy of the unit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analyzers/compile/nvcc.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

class UnsavedCopy {
 public:
  // If any of the unit's files is unsaved, copies them all and points `request` at the copies,
  // which last as long as this does.
  UnsavedCopy(NvccRequest& request, std::vector<std::string> dependencies,
              const UnsavedFiles& unsaved);
  ~UnsavedCopy();

 private:
  struct Folder;
  std::unique_ptr<Folder> folder_;
};

}  // namespace warpsight
