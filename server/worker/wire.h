// What crosses the socket between the server and a worker: a header, then packed bytes. Both ends
// are the same build of the program, so nothing here is versioned.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analyzers/model/job.h"
#include "analyzers/model/report.h"
#include "analyzers/model/result.h"
#include "analyzers/model/runnable.h"

namespace warpsight {

struct JobHeader {
  uint64_t body_bytes = 0;
  uint64_t memory_limit_bytes = 0;
};

// Tells a worker to answer its job at once, with an error. An idle worker ignores it.
inline constexpr JobHeader kCancelJob;

struct AnswerHeader {
  uint64_t body_bytes = 0;
  uint64_t resident_bytes = 0;  // the worker's, now that the job is done
  // Another answer follows, with fixes. This one stands if verifying those kills the worker.
  uint64_t is_draft = 0;
};

std::string encode_job(const Job& job);
Job decode_job(std::string_view bytes);

std::string encode_answer(const Result<FileReport>& answer);
Result<FileReport> decode_answer(std::string_view bytes);

std::string encode_runnable(const Runnable& runnable);
Runnable decode_runnable(std::string_view bytes);

// Whether two kernels are the same in all but their places in the source.
bool run_alike(const Runnable& a, const Runnable& b);

}  // namespace warpsight
