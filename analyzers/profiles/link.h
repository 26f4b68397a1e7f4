// Links profiles to the source: what they tell a job, and what they add to its answer.
//
// Invariant: a profiled kernel's time goes to one kernel or is listed as unlinked, never to two and
// never by a guess. Counters overrule a prediction only while the kernel is as it was profiled.
//
// No I/O and no mutable state: safe to call from any thread.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "analyzers/model/job.h"
#include "analyzers/model/report.h"
#include "analyzers/names/names.h"
#include "analyzers/profiles/measured.h"

namespace warpsight {

// A profile with its names parsed, which is most of the work of linking it.
struct NamedProfile : Profile {
  explicit NamedProfile(Profile profile);

  std::vector<KernelName> names;  // one for each kernel
};
using Profiles = std::vector<std::shared_ptr<const NamedProfile>>;  // newest first

// A source file of the workspace. One that cannot be read is empty.
struct SourceFile {
  std::string saved;
  std::optional<std::string> unsaved;
  int64_t modified_ms = 0;  // of the saved text, since 1970
};
using ReadSource = std::function<SourceFile(const std::string& path)>;

// Whether a file of this age can be the one that was profiled.
bool predates(int64_t modified_ms, const Profile& profile);

// Whether both hold the same run, whatever files they came from.
bool same_run(const Profile& a, const Profile& b);

// The supported GPU on which most time was measured, as find_gpu accepts it.
std::optional<std::string> profiled_gpu(const Profiles& profiles);

// Kernels of profiles that have been edited since they ran.
using StaleKernels = std::set<const ProfiledKernel*>;

// Where only a file's date suggests an edit, as after a checkout, a kernel counts if it has a fault
// under the profile's launch, or is among those `known`.
StaleKernels find_stale(const Profiles& profiles, const std::vector<KernelReport>& kernels,
                        const ReadSource& read_source, const StaleKernels& known);

// Appends launches and resources to a job whose other members are set. Of a large profile only the
// longest kernels are sent, and those that `unit_text`, the unit with its headers, mentions. The
// stale ones only name their instantiations.
void add_profiled_launches(const Profiles& profiles, const std::function<std::string()>& unit_text,
                           Job& job, const StaleKernels& stale = {});

// Confirms, removes and adds findings, and puts their kernel's time into their messages.
ProfileLinks link_profiles(const Profiles& profiles, std::vector<KernelReport>& kernels,
                           const ReadSource& read_source);

}  // namespace warpsight
