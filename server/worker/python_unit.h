// Analyses each CUDA program in a Python file as if it were that file's whole text, and then moves
// every place in the answer to where it lies in the Python.
//
// Invariant: a fix is kept only if reading the edited Python gives the text that was verified.
#pragma once

#include <functional>

#include "analyzers/model/job.h"
#include "analyzers/model/report.h"

namespace warpsight {

// `text` is that of `job.file`.
FileReport analyze_python(const Job& job, const std::string& text,
                          const std::function<FileReport(const Job&)>& analyze);

}  // namespace warpsight
