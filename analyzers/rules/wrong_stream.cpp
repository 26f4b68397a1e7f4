#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"

namespace warpsight {

void check_wrong_stream(const KernelFacts& kernel, Findings& findings) {
  if (!kernel.site.stream_fault) return;
  const StreamFault& fault = *kernel.site.stream_fault;
  constexpr std::string_view kStream =
      "goes to the default stream, so it is not ordered with work on PyTorch's current stream";
  constexpr std::string_view kDevice =
      "has no device guard, so unless a caller sets one it goes to the current GPU, which may not "
      "hold its tensors";
  const bool on_default = !fault.on_default_stream.empty();
  Finding finding = finding_at_launch(
      kernel, Severity::Warning,
      {!fault.unguarded ? fmt::format("this launch {}", kStream)
       : on_default     ? fmt::format("this launch {}, and {}", kStream, kDevice)
                        : fmt::format("this launch {}", kDevice),
       !fault.unguarded ? "launch on at::cuda::getCurrentCUDAStream()"
       : on_default     ? "add an OptionalCUDAGuard, and launch on at::cuda::getCurrentCUDAStream()"
                        : "add an OptionalCUDAGuard for a tensor's device"});
  for (const SourceRange& launch : fault.on_default_stream) {
    if (launch != finding.range)
      finding.related.push_back({launch, "this one goes to the default stream too"});
  }

  // Unsafe: other code may rely on the default stream's order.
  Fix fix{"Follow the caller's stream and device", false, fault.stream_edits};
  if (fault.guard_edit) fix.edits.push_back(*fault.guard_edit);
  const std::string& file = kernel.site.range.file;
  std::string includes;
  for (const std::string_view header : {"ATen/cuda/CUDAContext.h", "c10/cuda/CUDAGuard.h"}) {
    const bool wanted = header.starts_with("ATen") ? on_default : fault.unguarded;
    if (wanted && kernel.text_of(file).text().find(header) == std::string::npos)
      includes += fmt::format("#include <{}>\n", header);
  }
  if (!fix.edits.empty()) {
    if (!includes.empty()) fix.edits.push_back(insert_before({file, 1, 1}, includes));
    finding.fixes.push_back(std::move(fix));
  }
  findings.push_back(std::move(finding));
}

}  // namespace warpsight
