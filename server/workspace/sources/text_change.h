// Where two versions of a text differ, taken as one stretch, and where places in the first went.
#pragma once

#include <optional>

#include "analyzers/model/basics.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// Refers to both texts, which must outlive it.
class TextChange {
 public:
  TextChange(const SourceText& before, const SourceText& after);

  // Whether this is typing at one place: a few lines, with no unchanged one among them.
  bool is_local() const { return is_local_; }

  // A range that was edited within grows or shrinks. Nothing if all of it was replaced.
  std::optional<SourceRange> moved(SourceRange range) const;
  int moved_line(int line) const;

 private:
  const SourceText& before_;
  const SourceText& after_;
  int first_line_ = 1;  // that differs
  size_t start_ = 0;
  size_t old_end_ = 0;
  size_t new_end_ = 0;
  bool is_local_ = true;
};

}  // namespace warpsight
