#pragma once

#include <span>
#include <string>

#include "topiccomment/eval/results.hpp"

namespace cli {

/// One table for each protocol, on standard output. `models` names the rows' models.
void print_evaluation_tables(std::span<const topiccomment::EvaluationRow> rows,
                             std::span<const std::string> models);

}  // namespace cli
