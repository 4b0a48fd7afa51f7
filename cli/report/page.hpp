#pragma once

namespace cli {

/// The files of page/ as one HTML text, with {{data}} where the data go. CMake defines it.
extern const char* const report_page;

}  // namespace cli
