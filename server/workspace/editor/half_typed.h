// Keeps findings in view while a line is half typed.
//
// Such a line stops its kernel from compiling, or hides a launch, and the findings would go and
// come back with every key. So the last sound report stands in, moved to fit the present text.
//
// Invariant: it stands in only while the text differs from its own at one place, and compiles
// worse. Any other edit ends that, and so does any change on the disk.
#pragma once

#include <optional>
#include <string>

#include "server/workspace/check/report.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

class LastSoundReport {
 public:
  // The report to show in place of `fresh`, which was made from `texts`; nothing if `fresh` is fit
  // to be shown, and it is then remembered.
  std::optional<Report> report_in_place_of(const Report& fresh, const UnsavedFiles& texts,
                                           int64_t source_bytes);

  void forget() { report_.reset(); }

 private:
  std::optional<Report> moved_to(const UnsavedFiles& texts, int64_t source_bytes);

  std::optional<Report> report_;
  UnsavedFiles texts_;
};

}  // namespace warpsight
