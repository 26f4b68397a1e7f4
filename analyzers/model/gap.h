// What an analysis did not understand, or left out.
//
// Invariant: clean must be earned. Whatever skips, caps or guesses makes a gap, and a kernel's
// status, reason and grade follow from its gaps alone. Code decides by a gap's fields, never by
// its words.
#pragma once

#include <boost/system/result.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "analyzers/model/basics.h"

namespace warpsight {

// The questions that a gap can leave open.
BOOST_DEFINE_ENUM_CLASS(Aspect, Races, Bounds, Costs, Time, Results, Launches)

// The gravest first. docs/gaps.md describes each.
BOOST_DEFINE_ENUM_CLASS(GapKind, FileRefused, FileFailed, UnknownText, MissingInclude, CompileError,
                        InactiveKernel, NoInstantiation, InstantiationLimit, NoValidLaunch,
                        UnknownInstruction, UnknownPtx, UnseenCall, StepLimit, InactiveCode, Stub,
                        Synchronization, RaceCheck, UnconfirmedFault, UnreachedCode, HostLimit,
                        LaunchLimit, SearchLimit, UnmodelledAccess, DataDependent)

BOOST_DEFINE_ENUM_CLASS(KernelStatus, Analyzed, Partial, Skipped)

struct Gap {
  GapKind kind = GapKind::UnknownInstruction;
  std::vector<Aspect> affects;
  SourceRange range;
  std::string message;
  std::string remedy;
  std::string setting;  // the one under [limits] that would close it, if any
  std::string target;   // the architecture that the code asks for, if another would close it

  bool touches(Aspect aspect) const;
  bool operator==(const Gap&) const = default;
};
BOOST_DESCRIBE_STRUCT(Gap, (), (kind, affects, range, message, remedy, setting, target))

// A gap at a program's site. It holds no position, so it stays true when the source moves.
struct SiteGap {
  GapKind kind = GapKind::UnknownInstruction;
  int site = 0;
  std::string message;
  std::vector<Aspect> affects;  // empty: all that its kind usually does

  bool operator==(const SiteGap&) const = default;
};

struct GapKindInfo {
  KernelStatus status;  // the best that a kernel with such a gap can have
  std::vector<Aspect> affects;
  std::string_view title;  // completes "3 kernels: ..."
  std::string_view remedy;
  bool has_worst_case = false;  // a score can allow for it, as a range
};

const GapKindInfo& info_of(GapKind kind);

// With its kind's aspects and remedy.
Gap make_gap(GapKind kind, SourceRange range, std::string message);

// The same for a gap that a higher `setting` under [limits] would close.
Gap limit_gap(GapKind kind, SourceRange range, std::string message, std::string setting);

// Whether it could hide a finding or a cost of any size.
bool forbids_grade(const Gap& gap);

// Whether it could hide a finding about correctness.
bool hides_faults(const Gap& gap);

// The message and the remedy.
std::string describe(const Gap& gap);

// Sorts them, the gravest first, and drops repeats.
void tidy_gaps(std::vector<Gap>& gaps);

// A value, or why there is none.
template <class T>
using OrGap = boost::system::result<T, Gap>;

[[noreturn]] inline void throw_exception_from_error(const Gap& gap, const boost::source_location&) {
  throw std::logic_error(gap.message);
}

}  // namespace warpsight
