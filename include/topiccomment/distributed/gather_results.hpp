#pragma once

// A step that every rank takes, and that fails on all if it fails on one. No rank is then left
// waiting, and rank 0 can name the cause.

#include <concepts>
#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment {
namespace detail {

enum class Outcome : char { done, wrong_argument, bad_input, bad_file, bad_device, other_error };

inline void write_diagnostic(const Diagnostic& diagnostic, MessageWriter& message) {
  message.text(diagnostic);
  for (const auto& [first, count, option] : diagnostic.mentions) {
    message.value(first);
    message.value(count);
    for (const std::string* part : {&option.name, &option.value, &option.key}) message.text(*part);
  }
}

inline Diagnostic read_diagnostic(MessageReader message) {
  const auto text = [&] { return std::string(message.text()); };
  Diagnostic diagnostic(text());
  while (!message.done()) {
    diagnostic.mentions.push_back(
        {message.value<std::size_t>(), message.value<std::size_t>(), {text(), text(), text()}});
  }
  return diagnostic;
}

/// What `work` wrote on each rank. If it throws on any, every rank throws the error of the lowest.
/// One that is of none of the kinds above reaches the others as a plain Error.
template <std::invocable<MessageWriter&> Work>
std::vector<std::string> gather_results(const Team& team, const Work& work) {
  MessageWriter mine;
  std::exception_ptr own_error;
  const auto fail = [&](Outcome outcome, const Diagnostic& cause) {
    own_error = std::current_exception();
    mine.bytes.clear();
    write_diagnostic(cause, mine);
    mine.value(outcome);
  };
  try {
    work(mine);
    mine.value(Outcome::done);
  } catch (const ArgumentError& error) {
    fail(Outcome::wrong_argument, error.diagnostic());
  } catch (const InputError& error) {
    fail(Outcome::bad_input, error.diagnostic());
  } catch (const FileError& error) {
    fail(Outcome::bad_file, error.diagnostic());
  } catch (const DeviceError& error) {
    fail(Outcome::bad_device, error.diagnostic());
  } catch (const std::exception& error) {
    fail(Outcome::other_error, error.what());
  }
  std::vector<std::string> results = gather_messages(team, mine.bytes);
  for (std::size_t rank = 0; rank < results.size(); ++rank) {
    if (rank == team.rank() && own_error) std::rethrow_exception(own_error);
    std::string& result = results[rank];
    const auto outcome = static_cast<Outcome>(result.back());
    result.pop_back();
    if (outcome == Outcome::done) continue;
    const Diagnostic cause = read_diagnostic(MessageReader(result));
    require<ArgumentError>(outcome != Outcome::wrong_argument, cause);
    require<InputError>(outcome != Outcome::bad_input, cause);
    require<FileError>(outcome != Outcome::bad_file, cause);
    require<DeviceError>(outcome != Outcome::bad_device, cause);
    require<Error>(outcome != Outcome::other_error, "rank ", rank, ": ", cause);
  }
  return results;
}

/// The same for work that has nothing to tell.
template <std::invocable Work>
void together(const Team& team, const Work& work) {
  gather_results(team, [&](MessageWriter& /*nothing*/) { work(); });
}

}  // namespace detail

/// Runs `work` on this rank, as the others run theirs. If it throws on any, every rank throws the
/// error of the lowest, so that none is left waiting.
template <std::invocable Work>
void all_or_none(const Team& team, const Work& work) {
  detail::together(team, work);
}

}  // namespace topiccomment
