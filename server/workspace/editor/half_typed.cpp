#include "server/workspace/editor/half_typed.h"

#include <algorithm>

#include "server/workspace/sources/text_change.h"

namespace warpsight {
namespace {

size_t count_errors(const Report& report) {
  size_t count = 0;
  for (const FileSummary& file : report.files) count += file.errors.size();
  return count;
}

// A worker that gave no answer is no matter of typing.
bool compiles_worse(const Report& fresh, const Report& sound) {
  const auto failed = [](const FileSummary& file) { return file.failure.has_value(); };
  return std::ranges::none_of(fresh.files, failed) &&
         (count_errors(fresh) > count_errors(sound) ||
          std::ranges::count_if(fresh.kernels, is_skipped) >
              std::ranges::count_if(sound.kernels, is_skipped));
}

// Moves what an editor shows of a report. What was deleted is dropped.
class ReportMover {
 public:
  ReportMover(const std::string& file, const TextChange& change) : file_(file), change_(change) {}

  void move(Report& report) const {
    move_all(report.findings);
    move_all(report.memory_operations);
    for (size_t i = report.kernels.size(); i-- > 0;) {
      if (move(report.kernels[i])) continue;
      report.kernels.erase(report.kernels.begin() + i);
      if (i < report.links.measured.size()) {
        report.links.measured.erase(report.links.measured.begin() + i);
      }
    }
    for (std::optional<Measured>& measured : report.links.measured) {
      if (!measured) continue;
      for (MeasuredLine& line : measured->lines) {
        if (line.file == file_) line.line = change_.moved_line(line.line);
      }
    }
  }

 private:
  // Each returns whether the item is still there.
  bool move(SourceRange& range) const {
    if (range.file != file_) return true;
    const std::optional<SourceRange> moved = change_.moved(range);
    if (moved) range = *moved;
    return moved.has_value();
  }

  bool move(RelatedLocation& related) const { return move(related.range); }
  bool move(MemoryOperation& operation) const { return move(operation.range); }

  bool move(Finding& finding) const {
    move_all(finding.related);
    return move(finding.range);
  }

  bool move(AccessReport& access) const {
    move_all(access.frames);
    return move(access.range);
  }

  bool move(LaunchReport& launch) const {
    move_all(launch.accesses);
    return move(launch.range);
  }

  bool move(KernelReport& kernel) const {
    move_all(kernel.launches);
    move_all(kernel.findings);
    // A gap outlives the line that it was on, since the kernel is no better understood.
    for (Gap& gap : kernel.gaps) move(gap.range);
    return move(kernel.definition) && move(kernel.range);
  }

  template <class T>
  void move_all(std::vector<T>& items) const {
    std::vector<T> kept;
    for (T& item : items) {
      if (move(item)) kept.push_back(std::move(item));
    }
    items = std::move(kept);
  }

  const std::string& file_;
  const TextChange& change_;
};

}  // namespace

std::optional<Report> LastSoundReport::report_in_place_of(const Report& fresh,
                                                          const UnsavedFiles& texts,
                                                          int64_t source_bytes) {
  if (report_ && compiles_worse(fresh, *report_)) {
    if (std::optional<Report> moved = moved_to(texts, source_bytes)) return moved;
  }
  report_ = fresh;
  texts_ = texts;
  return std::nullopt;
}

std::optional<Report> LastSoundReport::moved_to(const UnsavedFiles& texts, int64_t source_bytes) {
  Sources before(texts_, source_bytes);
  Sources after(texts, source_bytes);
  std::vector<std::string> changed;
  for (const std::string& file : report_->dependencies) {
    if (!texts.contains(file) && !texts_.contains(file)) continue;
    // It was read from the disk then, and may be saved half typed later.
    texts_.try_emplace(file, before[file].text());
    if (before[file].text() != after[file].text()) changed.push_back(file);
  }
  if (changed.size() != 1) return std::nullopt;
  const TextChange change(before[changed.front()], after[changed.front()]);
  if (!change.is_local()) return std::nullopt;
  Report moved = *report_;
  ReportMover(changed.front(), change).move(moved);
  return moved;
}

}  // namespace warpsight
