#pragma once

// What every bound call shares: its options, letting go of the GIL, and reporting back.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/compiled.hpp"
#include "topiccomment/options/set_from_json.hpp"

namespace bindings {

namespace nb = nanobind;
namespace tc = topiccomment;
namespace compiled = topiccomment::compiled;
using Path = std::filesystem::path;

/// Python passes its keywords as one JSON object, as a request on the pipe does.
template <tc::Described Options>
Options parsed(std::string_view keywords) {
  Options options;
  if (keywords != "{}") tc::set_from_json(tc::settings_of(options), keywords);
  return options;
}

/// Other Python threads run meanwhile. Even a short call needs this: it may wait for a lock whose
/// holder waits for the GIL.
template <std::invocable Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The message, with each option under its keyword.
std::string with_keywords(const tc::Diagnostic& diagnostic);

/// Bytes that are not UTF-8, which a C++ program may have stored, become U+FFFD.
nb::str python_text(std::string_view text);

/// Passes a long call's progress and warnings to a Python Reporter, and lets Ctrl-C stop it. What
/// Python raises passes through the library as an exception. Its functions need no GIL.
class Watcher {
 public:
  explicit Watcher(nb::handle reporter) : reporter_(reporter) {}

  void progress(const tc::Progress& progress);
  void warn(const tc::Diagnostic& warning) const;
  /// They refer to this object.
  tc::Callbacks callbacks();

  /// `answer` for runs of up to `most` items, with progress between them.
  template <std::copyable Item, std::invocable<std::span<const Item>> Answer>
  auto in_runs(std::string_view stage, const std::vector<Item>& items, std::size_t most,
               const Answer& answer) {
    decltype(answer(std::span(items))) answers;
    for (std::size_t first = 0; first < items.size(); first += most) {
      const auto run = std::span(items).subspan(first, std::min(most, items.size() - first));
      for (auto& one : answer(run)) answers.push_back(std::move(one));
      progress({stage, answers.size(), items.size()});
    }
    return answers;
  }

 private:
  using Clock = std::chrono::steady_clock;

  nb::handle reporter_;
  Clock::time_point last_report_{};
};

/// Calls `work` with a Watcher of `reporter`, and without the GIL.
template <std::invocable<Watcher&> Work>
auto watched(nb::handle reporter, const Work& work) {
  Watcher watcher(reporter);
  return without_gil([&] { return work(watcher); });
}

void bind_records(nb::module_& module);
void bind_models(nb::module_& module);
void bind_commenter(nb::module_& module);
void bind_vectors(nb::module_& module);

}  // namespace bindings
