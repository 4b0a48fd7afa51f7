#pragma once

// What every bound call shares: its options, and reporting back.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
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

#include "gil.hpp"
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

/// The message, with each option under its keyword.
std::string with_keywords(const tc::Diagnostic& diagnostic);

/// Bytes that are not UTF-8, which a C++ program may have stored, become U+FFFD.
nb::str python_text(std::string_view text);

/// Passes a long call's progress and warnings to a Python Reporter, and lets Ctrl-C stop it. What
/// Python raises passes through the library as an exception. It lets go of the GIL while it lives.
class Watcher {
 public:
  explicit Watcher(nb::handle reporter) : reporter_(reporter) {}

  void progress(const tc::Progress& progress);
  void warn(const tc::Diagnostic& warning) const;
  /// They refer to this object.
  tc::Callbacks callbacks();

  /// `answer` for runs of the items, with progress between them. Long runs are quicker, so they
  /// grow for as long as Ctrl-C is still heard soon.
  template <std::copyable Item, std::invocable<std::span<const Item>> Answer>
  auto in_runs(std::string_view stage, const std::vector<Item>& items, const Answer& answer) {
    constexpr std::size_t longest = 256;
    decltype(answer(std::span(items))) answers;
    for (std::size_t size = 2; answers.size() < items.size();) {
      const auto rest = std::span(items).subspan(answers.size());
      const Clock::time_point start = Clock::now();
      for (auto& one : answer(rest.first(std::min(size, rest.size()))))
        answers.push_back(std::move(one));
      if (Clock::now() - start < std::chrono::milliseconds(250)) size = std::min(2 * size, longest);
      progress({stage, answers.size(), items.size()});
    }
    return answers;
  }

 private:
  using Clock = std::chrono::steady_clock;

  nb::handle reporter_;
  Clock::time_point last_report_{};
  GilReleased released_;
};

/// Calls `work` with a Watcher of `reporter`, and without the GIL.
template <std::invocable<Watcher&> Work>
auto watched(nb::handle reporter, const Work& work) {
  Watcher watcher(reporter);
  return work(watcher);
}

void bind_records(nb::module_& module);
void bind_models(nb::module_& module);
void bind_commenter(nb::module_& module);
void bind_vectors(nb::module_& module);

}  // namespace bindings
