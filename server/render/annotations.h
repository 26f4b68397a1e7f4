// Findings in the forms that code hosts show beside a diff. Paths start at the review's root.
#pragma once

#include <string>
#include <string_view>

#include "server/workspace/review/review.h"

namespace warpsight {

std::string render_sarif(const Review& review, std::string_view version);  // 2.1.0
std::string render_github(const Review& review);                           // workflow commands
std::string render_gitlab(const Review& review);                           // a code quality report
std::string render_rdjson(const Review& review);                           // for reviewdog

}  // namespace warpsight
