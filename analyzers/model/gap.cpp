#include "analyzers/model/gap.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace warpsight {

bool Gap::touches(Aspect aspect) const { return std::ranges::count(affects, aspect) > 0; }

const GapKindInfo& info_of(GapKind kind) {
  using enum Aspect;
  using enum KernelStatus;
  static const std::vector<Aspect> kCode{Races, Bounds, Costs, Time, Results};
  static const std::vector<Aspect> kAll{Races, Bounds, Costs, Time, Results, Launches};
  constexpr std::string_view kOnGpu = "check it on a GPU, with compute-sanitizer and a profile";
  constexpr std::string_view kRacecheck = "run `compute-sanitizer --tool racecheck`";
  constexpr std::string_view kProfile = "import a profile, which has the measured cost";
  constexpr std::string_view kSelect = "choose the target, or define the macro, that enables it";
  constexpr std::string_view kRaise = "raise the limit under [limits]";
  static const std::map<GapKind, GapKindInfo> kKinds{
      {GapKind::FileRefused,
       {Skipped, kAll, "the file was not read", "save it as UTF-8 text that can be read"}},
      {GapKind::FileFailed,
       {Skipped, kAll, "the analysis of the file did not finish", "simplify or split the file"}},
      {GapKind::UnknownText,
       {Partial, kAll, "Python makes part of the source as it runs",
        "make that part a constant of the same file"}},
      {GapKind::MissingInclude,
       {Skipped, kAll, "a header is missing", "add its folder to the include folders"}},
      {GapKind::CompileError,
       {Skipped, kAll, "code does not compile", "mend the error, or give the build's flags"}},
      {GapKind::InactiveKernel, {Skipped, kAll, "the kernel is under an inactive #if", kSelect}},
      {GapKind::NoInstantiation,
       {Skipped, kAll, "nothing instantiates the template",
        "state a launch with its template arguments"}},
      {GapKind::InstantiationLimit,
       {Skipped, kAll, "the template has more instantiations than are analysed", kRaise}},
      {GapKind::NoValidLaunch,
       {Partial, kAll, "no valid launch was found", "state a launch with its block size"}},
      {GapKind::UnknownInstruction, {Partial, kCode, "an instruction is not modelled", kOnGpu}},
      {GapKind::UnknownPtx, {Partial, kCode, "inline PTX is not modelled", kOnGpu}},
      {GapKind::UnseenCall,
       {Partial, kCode, "a call was not followed", "put its definition where this file sees it"}},
      {GapKind::StepLimit, {Partial, kCode, "evaluation ran out of steps", kRaise}},
      {GapKind::InactiveCode, {Analyzed, kCode, "work is under an inactive #if", kSelect}},
      {GapKind::Stub,
       {Analyzed, kCode, "a library's code was replaced by a stub",
        "install the CUDA toolkit, or set CUDA_HOME, so that the real headers are read"}},
      {GapKind::Synchronization,
       {Analyzed, {Races, Results}, "synchronisation is not modelled", kRacecheck}},
      {GapKind::RaceCheck, {Analyzed, {Races}, "the search for races is incomplete", kRacecheck}},
      {GapKind::UnconfirmedFault,
       {Analyzed,
        {Races, Bounds},
        "a fault shows for some sizes or data",
        "state a launch with the real sizes, or run compute-sanitizer"}},
      {GapKind::UnreachedCode,
       {Analyzed, kCode, "code was never run", "state a launch that reaches it"}},
      {GapKind::HostLimit, {Analyzed, {Launches}, "host code was not followed to its end", kRaise}},
      {GapKind::LaunchLimit,
       {Analyzed, kCode, "some launches were not run", "state the launches that matter"}},
      {GapKind::SearchLimit,
       {Analyzed,
        {Bounds, Launches},
        "the search for sizes that break it is incomplete",
        "state a launch with the real sizes"}},
      {GapKind::UnmodelledAccess,
       {Analyzed, {Costs, Time}, "the cost of an access is not modelled", kProfile, true}},
      {GapKind::DataDependent,
       {Analyzed, {Costs, Time}, "a cost depends on loaded data", kProfile, true}},
  };
  return kKinds.at(kind);
}

Gap make_gap(GapKind kind, SourceRange range, std::string message) {
  const GapKindInfo& info = info_of(kind);
  return {kind, info.affects, std::move(range), std::move(message), std::string(info.remedy)};
}

Gap limit_gap(GapKind kind, SourceRange range, std::string message, std::string setting) {
  Gap gap = make_gap(kind, std::move(range), std::move(message));
  gap.remedy = "raise " + setting + " under [limits]";
  gap.setting = std::move(setting);
  return gap;
}

bool hides_faults(const Gap& gap) {
  return gap.touches(Aspect::Races) || gap.touches(Aspect::Bounds) || gap.touches(Aspect::Launches);
}

bool forbids_grade(const Gap& gap) {
  return hides_faults(gap) || (gap.touches(Aspect::Costs) && !info_of(gap.kind).has_worst_case);
}

std::string describe(const Gap& gap) { return gap.message + "; " + gap.remedy; }

void tidy_gaps(std::vector<Gap>& gaps) {
  const auto key = [](const Gap& gap) {
    return std::tie(gap.kind, gap.range, gap.message, gap.affects);
  };
  std::ranges::stable_sort(gaps, {}, key);
  gaps.erase(std::ranges::unique(gaps, {}, key).begin(), gaps.end());
}

}  // namespace warpsight
