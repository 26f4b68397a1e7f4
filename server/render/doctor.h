#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// What a check found to work with, what it could not analyse, and the change that would help most.
std::string render_doctor(const Report& report, const TextStyle& style);

}  // namespace warpsight
