#include "server/worker/analyze.h"

#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "analyzers/compile/outline.h"
#include "analyzers/compile/scan.h"
#include "analyzers/frontend/system_folders.h"
#include "server/worker/forked.h"
#include "server/worker/python_unit.h"
#include "server/worker/verify_fixes.h"
#include "server/worker/wire.h"
#include "server/worker/worker.h"

namespace warpsight {
namespace {

// How often one analysis may start again for want of a preamble.
constexpr int kMostRestarts = 5;
constexpr int kMostRetargets = 2;

struct ChildAnswer {
  std::optional<ParseSettings> missing_preamble;
  std::optional<std::string> failure;
  FileReport report;
  Stamps stamps;
  Memo::Entries learnt;
};

// The program's ELF notes, among which is the linker's hash of all of it.
std::string build_id() {
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info* program, size_t, void* out) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != PT_NOTE) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          const auto* start = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
          static_cast<std::string*>(out)->append(start, segment.p_memsz);
        }
        return 1;  // the first object is the program
      },
      &notes);
  return notes;
}

// Unsaved text is left out: like a file, it counts by its stamp, and only if it was looked at.
std::string cache_key(Job job) {
  job.unsaved.clear();
  job.cache_folder.clear();
  return packed(build_id(), system_folders(job.toolkit), job);
}

FileReport without_fixes(FileReport report) {
  for (KernelReport& kernel : report.kernels) {
    for (Finding& finding : kernel.findings) finding.fixes.clear();
  }
  return report;
}

bool is_hip_header(const std::string& name) { return name.starts_with("hip/hip_runtime"); }

bool is_hip(const std::string& text) {
  return text.find("hip/") != std::string::npos &&
         std::ranges::any_of(outline_of(text).includes, [](const IncludeLine& line) {
           return !line.conditional && is_hip_header(line.name);
         });
}

// Whether the file will be neither refused nor analysed again for another target.
bool stands(const Job& job, const FileReport& report) {
  return std::ranges::none_of(report.missing_includes, is_hip_header) &&
         (report.needed_arch.empty() || report.needed_arch == job.gpu);
}

// Read as CUDA, these would get false errors: a wavefront of HIP's may have 64 lanes.
FileReport unsupported(const std::string& file, std::string_view language) {
  Gap gap = make_gap(GapKind::FileRefused, {file, 1, 1, 1, 1},
                     fmt::format("it is {}, which is not supported", language));
  gap.remedy = "check the CUDA C++ that it comes from, or exclude it";
  return {.file = file, .errors = {{gap.range, describe(gap)}}, .gaps = {gap}};
}

}  // namespace

std::string Analyzer::answer(const Job& job, std::function<void(const std::string&)> on_draft) try {
  const Cache cache{job.cache_folder, job.limits.cache_bytes};
  const std::string key = cache_key(job);
  JobFiles files(job);
  const auto stamp_of = [&](const std::string& path) { return files.look(path).stamp; };
  if (std::optional<std::string> cached = cache.load(key, stamp_of)) return std::move(*cached);

  Stamps stamps;
  FileReport report;
  const std::optional<std::string>& text = files.look(job.file).text;

  if (kind_of(job.file) == FileKind::Python && text) {
    report = analyze_python(job, *text,
                            [&](const Job& part) { return analyze_fully(part, stamps, {}); });
    stamps[job.file] = stamp_of(job.file);
  } else {
    report = analyze_fully(job, stamps, std::move(on_draft));
  }

  std::string answer = encode_answer(std::move(report));

  // Each keystroke would otherwise push out the report of the saved file.
  const auto is_unsaved = [&](const auto& seen) { return job.unsaved.contains(seen.first); };
  const auto is_current = [&](const auto& seen) { return stamp_of(seen.first) == seen.second; };
  if (!cache.folder.empty() && !stamps.empty() && std::ranges::none_of(stamps, is_unsaved) &&
      std::ranges::all_of(stamps, is_current)) {
    cache.store(key, stamps, answer);
  }
  return answer;
} catch (const std::bad_alloc&) {
  _exit(kOutOfMemoryStatus);
} catch (const std::exception& error) {
  return encode_answer(Error{fmt::format("the analysis failed: {}", error.what())});
}

FileReport Analyzer::analyze_fully(const Job& job, Stamps& stamps,
                                   std::function<void(const std::string&)> on_draft) {
  JobFiles files(job);
  if (const auto language = foreign_language(job.file)) return unsupported(job.file, *language);
  if (is_hip(files.text_of(job.file))) return unsupported(job.file, "HIP");
  preambles_.start_job(job);
  // With a draft sent, the report survives whatever becomes of verifying its fixes.
  const auto send_draft = [&](const FileReport& report) {
    if (on_draft) std::exchange(on_draft, nullptr)(encode_answer(without_fixes(report)));
  };
  const Wanted with_originals{.runnables = [&](const FileReport& found) {
    return stands(job, found) ? kernels_to_compare(job, found) : std::vector<std::string>();
  }};
  FileReport report = analyze(job, with_originals, stamps, send_draft);
  if (std::ranges::any_of(report.missing_includes, is_hip_header))
    return unsupported(job.file, "HIP");
  // A newer target may enable code that needs a newer one still.
  Job targeted = job;
  for (int round = 0;
       round < kMostRetargets && !report.needed_arch.empty() && report.needed_arch != targeted.gpu;
       ++round) {
    targeted.gpu = report.needed_arch;
    targeted.gpu_is_default = round + 1 < kMostRetargets;
    FileReport again = analyze(targeted, {}, stamps);
    if (again.needed_arch.empty()) {
      again.needed_arch = report.needed_arch;
      again.needed_for = report.needed_for;
    }
    report = std::move(again);
  }
  verify_fixes(targeted, files, report, [&](const Job& changed, const Wanted& wanted) {
    send_draft(report);
    Stamps of_changed_text;
    return analyze(changed, wanted, of_changed_text);
  });
  return report;
}

FileReport Analyzer::analyze(const Job& job, const Wanted& wanted, Stamps& stamps,
                             const std::function<void(const FileReport&)>& on_report) {
  JobFiles files(job);
  static_cast<void>(find_gpu(job.gpu));  // reads the table of GPUs, which each child would repeat
  for (int restarts = 0;; ++restarts) {
    const auto work = [&](const Reply& reply) {
      if (restarts < kMostRestarts) {
        preambles_.on_missing = [&](const ParseSettings& settings) {
          reply.finish(packed(ChildAnswer{.missing_preamble = settings}));
        };
      }
      Wanted announcing = wanted;
      if (on_report) {
        announcing.runnables = [&](const FileReport& report) {
          std::vector<std::string> symbols = wanted.runnables(report);
          if (!symbols.empty()) reply.send_early(packed(report));
          return symbols;
        };
      }
      try {
        analyze_unit({job, files, preambles_}, announcing, memo_, [&](FileReport report) {
          reply.finish(packed(ChildAnswer{.report = std::move(report),
                                          .stamps = files.stamps(),
                                          .learnt = memo_.take_learnt()}));
        });
      } catch (const std::bad_alloc&) {
        _exit(kOutOfMemoryStatus);
      } catch (const std::exception& error) {
        reply.finish(packed(ChildAnswer{.failure = error.what()}));
      }
    };
    const std::optional<std::string> bytes =
        run_forked(work, interrupt_,
                   [&](const std::string& early) { on_report(unpacked<FileReport>(early)); });
    if (!bytes) throw std::runtime_error("it was cancelled");
    auto answer = unpacked<ChildAnswer>(*bytes);
    if (answer.failure) throw std::runtime_error(*answer.failure);
    if (answer.missing_preamble) {
      preambles_.prepare(job, files, std::move(*answer.missing_preamble));
      continue;
    }
    memo_.keep(std::move(answer.learnt));
    stamps.merge(answer.stamps);
    return std::move(answer.report);
  }
}

}  // namespace warpsight
