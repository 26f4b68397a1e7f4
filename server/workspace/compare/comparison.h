// Two reports side by side: what a change did to each kernel's figures.
//
// Invariant: unknown stays unknown. A total of which a part is unknown has no value, and a figure
// is better or worse only if both sides have one, for the same problem size.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/results/results.h"
#include "server/workspace/check/report.h"
#include "server/workspace/compare/speedup.h"

namespace warpsight {

// Of several launches: the lowest occupancy, the most registers and shared memory, and the sum of
// sectors (global), wavefronts (shared) and predicted nanoseconds. An excess is that sum over its
// ideal, so 1 is best.
BOOST_DEFINE_ENUM_CLASS(Metric, Score, Occupancy, Registers, SharedBytes, Sectors, SectorExcess,
                        Wavefronts, WavefrontExcess, Time)

struct Figure {
  std::optional<double> value;
  Evidence evidence = Evidence::Unknown;
  std::optional<double> at_least;  // where a total has no value, the part of it that is known

  bool operator==(const Figure&) const = default;
};
BOOST_DESCRIBE_STRUCT(Figure, (), (value, evidence, at_least))

Figure figure_of(const KernelReport& kernel, Metric metric);

// "1,048,576", "62.5%", "8x", "at least 512" or "unknown"; without the evidence.
std::string describe_figure(const Figure& figure, Metric metric);

// Changed: it differs, but that is neither good nor bad by itself. More shared memory is one such
// change; so are a total over other stand-ins, and wavefronts that take the place of sectors.
BOOST_DEFINE_ENUM_CLASS(Trend, Worse, Better, Changed, Unknown, Same)

struct FigureChange {
  Metric metric = Metric::Score;
  Figure before;
  Figure after;
  Trend trend = Trend::Same;
};
BOOST_DESCRIBE_STRUCT(FigureChange, (), (metric, before, after, trend))

// What the parts of a comparison add up to.
struct Verdict {
  bool better = false;
  bool worse = false;
  bool broken = false;  // a new error or other results, which no gain makes up for
  bool changed = false;
  bool unknown = false;  // a figure is known of one side only
  bool uneven = false;   // a gap is on one side only
  bool blind = false;    // something is known of neither

  void add(Trend trend);

  // "better", "worse", "mixed", "changed", "same" or "unknown".
  std::string_view word() const;
};

// Points into the reports.
struct KernelComparison {
  const KernelReport* before = nullptr;  // null: it was added
  const KernelReport* after = nullptr;   // null: it was removed
  std::vector<FigureChange> figures;     // one for each Metric, in order; a missing side is unknown
  bool same_stand_ins = true;            // false: the totals are for different problem sizes
  // If there is one, it decides the verdict, and the other figures only explain it.
  std::optional<Speedup> speedup;
  bool covers_less = false;        // of the data, so a gain in time is none
  std::optional<Results> results;  // if they were compared

  const KernelReport& kernel() const { return after ? *after : *before; }
  const FigureChange& operator[](Metric metric) const { return figures[static_cast<int>(metric)]; }
  bool has(Trend trend) const;
  bool differs() const;
  bool has_uneven_gaps() const;
  void add_to(Verdict& verdict) const;
};

KernelComparison compare_kernels(const KernelReport* before, const KernelReport* after);

// Whether a finding of `before` may be absent from `after` only because less of it is understood.
bool is_hidden(const Finding& finding, const Report& after,
               const std::vector<KernelComparison>& pairs);

// Every kernel of either report, once: those with a worse figure first, then added, removed,
// otherwise different, and last those for which differs() is false. A kernel is followed across a
// change of its parameters, its template arguments or its file. The folders are where the two trees
// lie, if they lie apart.
std::vector<KernelComparison> compare_reports(const Report& before, const Report& after,
                                              std::string_view before_folder = {},
                                              std::string_view after_folder = {});

}  // namespace warpsight
