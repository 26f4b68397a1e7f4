#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

constexpr size_t kMostOtherWaits = 4;

Words why_not(const KernelFacts& kernel, const Fault& fault) {
  if (fault.cause == Cause::NotInitialized) {
    return {fmt::format("the mbarrier at {}, which nothing initialises",
                        shared_name(kernel, fault.address)),
            "initialise it in one thread, before a barrier"};
  }
  if (fault.cause != Cause::Mbarrier) {
    const std::string barrier = fault.cause == Cause::ClusterBarrier
                                    ? "the cluster's barrier"
                                    : fmt::format("named barrier {}", fault.address);
    return {fmt::format("{}, which has {} of its {} threads, while the rest {}", barrier,
                        fault.value, fault.limit,
                        fault.cause == Cause::Exited ? "have left the kernel" : "never come"),
            "make its count match the threads that reach it, once each"};
  }
  const std::string phase = fmt::format("phase {} of the mbarrier at {}", fault.phase,
                                        shared_name(kernel, fault.address));
  if (fault.bytes != 0 && fault.value >= fault.limit) {
    return {
        fmt::format("{}, which has its arrivals but {} {} than it expects", phase,
                    format_count(std::abs(fault.bytes), "byte"), fault.bytes > 0 ? "less" : "more"),
        "make expect_tx equal the bytes that the copies bring"};
  }
  if (fault.value == 0) {
    return {fmt::format("{}, which needs {} and gets none", phase,
                        format_count(fault.limit, "arrival")),
            "check the wait's parity, and that each wait has arrivals to end it"};
  }
  return {fmt::format("{}, which gets {} of its {}", phase, fault.value,
                      format_count(fault.limit, "arrival")),
          "initialise it with the number of arrivals that each phase gets"};
}

}  // namespace

void check_deadlock(const KernelFacts& kernel, Findings& findings) {
  const auto who = [&](const Fault& fault) {
    return fmt::format("in {}, {}", block_name(kernel, fault.thread),
                       actor_name(kernel, fault.thread, fault.turn));
  };
  for (const Fault& fault : faults_of(kernel, FaultKind::Deadlock)) {
    Words words = why_not(kernel, fault);
    words.problem = fmt::format("{} waits for ever for {}", who(fault), words.problem);
    // The hardware may release a barrier whose missing threads have left.
    Finding finding = story_at(kernel, fault.site,
                               fault.cause == Cause::Exited ? Severity::Warning : Severity::Error,
                               std::move(words));
    for (size_t i = 0; i < std::min(fault.waits.size(), kMostOtherWaits); ++i)
      relate(kernel, fault.waits[i], "other threads wait here", finding);
    if (fault.other_site != kNone)
      relate(kernel, fault.other_site, "the barrier last changed here", finding);
    findings.push_back(std::move(finding));
  }
  for (const Fault& fault : faults_of(kernel, FaultKind::ArrivedTwice)) {
    Finding finding = story_at(
        kernel, fault.site, Severity::Error,
        {fmt::format(
             "{} can come to named barrier {} again before its arrival on {} has been met, so "
             "the count can fill without the threads that wait",
             who(fault), fault.address, line_name(kernel, fault.other_site, fault.site)),
         "give each arrival that may be outstanding a barrier of its own"});
    relate(kernel, fault.other_site, "the earlier arrival", finding);
    findings.push_back(std::move(finding));
  }
  // Where there is a race, this is more likely its effect than a fault of its own.
  if (!faults_of(kernel, FaultKind::Race).empty() ||
      !faults_of(kernel, FaultKind::Deadlock).empty())
    return;
  for (const Fault& fault : faults_of(kernel, FaultKind::UnsettledPhase)) {
    Finding finding = story_at(
        kernel, fault.site, Severity::Hint,
        {fmt::format(
             "{} can reach {} before or after what {} does to it, so timing decides which phase "
             "each counts for",
             who(fault),
             fault.cause == Cause::Mbarrier
                 ? "the mbarrier at " + shared_name(kernel, fault.address)
                 : fmt::format("named barrier {}", fault.address),
             line_name(kernel, fault.other_site, fault.site)),
         "make its count cover all who take part, or give each group a barrier of its own"});
    relate(kernel, fault.other_site, "the other arrival", finding);
    findings.push_back(std::move(finding));
  }
  for (const Fault& fault : faults_of(kernel, FaultKind::Overtaken)) {
    findings.push_back(story_at(
        kernel, fault.site, Severity::Hint,
        {fmt::format(
             "{} waits for a phase of the mbarrier at {} without holding the next one back, so "
             "it hangs if it falls two phases behind",
             who(fault), shared_name(kernel, fault.address)),
         "let only the threads that the next phase depends on wait for it"}));
  }
}

}  // namespace warpsight
