// Messages are written for the command line. An editor has no flags, so it gets other words.
#pragma once

#include "server/workspace/check/report.h"

namespace warpsight {

std::string in_editor_words(std::string message);
void put_in_editor_words(Report& report);

}  // namespace warpsight
