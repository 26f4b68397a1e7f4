// What the correctness rules share: choosing the faults that hold, and naming their witnesses.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

// The faults of one kind that show under every set of stand-ins.
std::vector<Fault> faults_of(const KernelFacts& kernel, FaultKind kind);

// A race among one warp's lanes within one call of a library, which relies on what it knows of
// them.
bool is_librarys_own(const KernelFacts& kernel, const Fault& fault);

// A finding for a fault. One that depends on the block's shape is a hint where that is a guess.
Finding finding_for(const KernelFacts& kernel, int site, Severity severity, bool depends_on_block,
                    Words words);

std::string thread_name(const KernelFacts& kernel, const Thread& thread);  // "thread (3, 1)"
std::string block_name(const KernelFacts& kernel, const Thread& thread);   // "block 7"

// "thread 35 (warp 1, turn 2)", where the turn is that of its innermost loop.
std::string actor_name(const KernelFacts& kernel, const Thread& thread, int turn);
// "line 7", with its file if that is not the one of the site `from`.
std::string line_name(const KernelFacts& kernel, int site, int from);
std::string_view action_of(AccessKind kind);                           // "reads"
std::string shared_name(const KernelFacts& kernel, uint64_t address);  // of an mbarrier

// Where a story puts a site: in the kernel's own file, though the instruction is a library's.
const SourceRange& home_of(const KernelFacts& kernel, int site);
// As finding_for, at the site's home.
Finding story_at(const KernelFacts& kernel, int site, Severity severity, Words words);

// Puts `site` first among the related locations, unless the finding is there itself.
void relate(const KernelFacts& kernel, int site, std::string message, Finding& finding);

// "`tile[2][5]`" for an address in what the access belongs to, else "byte 40".
std::string element_name(const KernelFacts& kernel, const MemoryAccess& access, uint64_t address);

}  // namespace warpsight
