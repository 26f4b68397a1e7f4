#include "server/workspace/editor/editor_words.h"

#include <boost/algorithm/string/replace.hpp>

namespace warpsight {

std::string in_editor_words(std::string message) {
  boost::replace_all(message, "; try --launch '", ", as in the launch '");
  for (const char* flag : {"with --launch", "in --launch"})
    boost::replace_all(message, flag, "in a [[kernel]] table of the settings");
  return message;
}

void put_in_editor_words(Report& report) {
  for (Finding& finding : report.findings) finding.message = in_editor_words(finding.message);
  for (KernelReport& kernel : report.kernels) {
    for (Finding& finding : kernel.findings) finding.message = in_editor_words(finding.message);
  }
}

}  // namespace warpsight
