#pragma once

// The "options" of a request, which count for it alone.

#include <functional>
#include <span>
#include <string>

#include "arguments.hpp"
#include "terminal.hpp"
#include "topiccomment/io/readers/record.hpp"

namespace cli {

/// The call as it would be with a request's `options`, which are JSON or empty. Each takes the
/// place of its flag, but a request can only add to the words that the call blocks. Throws
/// ArgumentError.
Arguments with_options(Arguments call, const std::string& options);

/// Answers the records that have come so far, so that a program at the other end of a pipe never
/// waits for a batch to fill. `answer` gets neighbours that have the same options, and
/// the call with those. `check` throws ArgumentError for options that the model cannot serve; a
/// request with such options gets an error in place of its answer.
void answer_requests(
    const Arguments& arguments, Terminal& terminal,
    const std::function<void(const Arguments&)>& check,
    const std::function<void(std::span<const topiccomment::Record>, const Arguments&)>& answer);

}  // namespace cli
