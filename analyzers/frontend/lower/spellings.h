// What the source says at each point that line tables name: they give no ranges and no text.
#pragma once

#include "analyzers/frontend/lower/source_facts.h"
#include "analyzers/frontend/reach.h"

namespace warpsight {

class Spellings {
 public:
  Spellings(const Parse& parse, const Reach& reach);

  // `chain` is an instruction's inlining chain, innermost first. The site is the innermost frame
  // that is the user's and specific to it: the call, for a helper that only forwards a pointer.
  Site site_of(std::span<const Point> chain, SiteRole role) const;

 private:
  struct Spelling {
    const clang::Stmt* statement = nullptr;
    bool in_thin_helper = false;
  };

  void add(const clang::Stmt* statement, bool thin);
  void add_at(clang::SourceLocation location, const Spelling& spelling);

  const Parse& parse_;
  std::map<Point, Spelling> spellings_;
  SourceRange kernel_;
  llvm::DenseSet<clang::SourceLocation> seen_;
};

// Names an object after its variable, and notes its shape and where it is declared.
void describe_object(const Parse& parse, const clang::VarDecl* variable, MemoryObject& object);

std::vector<Promotion> find_promotions(const Parse& parse, const Reach& reach);

}  // namespace warpsight
