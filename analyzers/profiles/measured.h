// What profiles add to a report, once linked to the kernels in the source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/report.h"
#include "analyzers/profiles/profile.h"

namespace warpsight {

struct Timing {
  int64_t launches = 0;
  int64_t total_ns = 0;
  std::optional<double> percent;  // of the time of all profiled kernels; empty without times
};
BOOST_DESCRIBE_STRUCT(Timing, (), (launches, total_ns, percent))

struct MeasuredLine : Counters {
  std::string file;  // here, and as the file is now
  int line = 0;
};
BOOST_DESCRIBE_STRUCT(MeasuredLine, (Counters), (file, line))

struct Bandwidth {
  double percent = 0;  // of the DRAM's peak
  Evidence evidence = Evidence::Measured;
};
BOOST_DESCRIBE_STRUCT(Bandwidth, (), (percent, evidence))

// One launch's measured time beside our prediction for the same shape, on the same GPU.
struct AgainstPrediction {
  std::string gpu;
  double measured_ns = 0;
  double predicted_ns = 0;
  double low_ns = 0;
  double high_ns = 0;
};
BOOST_DESCRIBE_STRUCT(AgainstPrediction, (), (gpu, measured_ns, predicted_ns, low_ns, high_ns))

struct Measured : Timing {
  bool stale = false;  // the kernel has changed since
  std::vector<std::string> raw_names;
  std::optional<Bandwidth> bandwidth;
  InstructionMix mix;
  std::vector<MeasuredLine> lines;
  std::optional<AgainstPrediction> against;
};
BOOST_DESCRIBE_STRUCT(Measured, (Timing), (stale, raw_names, bandwidth, mix, lines, against))

struct Candidate {
  std::string name;
  SourceRange range;
};
BOOST_DESCRIBE_STRUCT(Candidate, (), (name, range))

// A profiled kernel that no kernel in the source is known to be.
struct UnlinkedKernel : Timing {
  std::string name;                   // canonical
  std::vector<Candidate> candidates;  // if not empty, it may be any of these
};
BOOST_DESCRIBE_STRUCT(UnlinkedKernel, (Timing), (name, candidates))

struct ProfileLinks {
  std::vector<std::optional<Measured>> measured;  // one for each kernel given, in their order
  std::vector<UnlinkedKernel> unlinked;           // longest first
};

// Launches without times count only where none has one, so that the mean stays right. A time
// sets `percent`, to 0 until the whole is known.
void add_launches(Timing& timing, const ProfiledKernel& kernel);

// What Measured::mix is to be compared with: the sum over all lines and launches.
InstructionMix predicted_mix(const KernelReport& kernel);

double percent_of(double part, double whole);  // to four decimals

// "1.42 ms, 59% of GPU time"; without times, "3 launches".
std::string describe_timing(const Timing& timing);
std::string describe_percent(double percent);

}  // namespace warpsight
