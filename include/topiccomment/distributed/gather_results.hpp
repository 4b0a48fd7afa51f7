#pragma once

// A step that every rank takes, and that fails on all if it fails on one. No rank is then left
// waiting, and rank 0 can name the cause.

#include <concepts>
#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment::detail {

enum class Outcome : char { done, wrong_argument, bad_input, bad_file, bad_device, other_error };

/// What `work` wrote on each rank. If it throws on any, every rank throws the error of the lowest.
/// One that is of none of the kinds above reaches the others as a plain Error.
template <std::invocable<MessageWriter&> Work>
std::vector<std::string> gather_results(const Team& team, const Work& work) {
  MessageWriter mine;
  std::exception_ptr own_error;
  const auto fail = [&](Outcome outcome, const std::exception& error) {
    own_error = std::current_exception();
    mine.bytes = error.what();
    mine.value(outcome);
  };
  try {
    work(mine);
    mine.value(Outcome::done);
  } catch (const ArgumentError& error) {
    fail(Outcome::wrong_argument, error);
  } catch (const InputError& error) {
    fail(Outcome::bad_input, error);
  } catch (const FileError& error) {
    fail(Outcome::bad_file, error);
  } catch (const DeviceError& error) {
    fail(Outcome::bad_device, error);
  } catch (const std::exception& error) {
    fail(Outcome::other_error, error);
  }
  std::vector<std::string> results = gather_messages(team, mine.bytes);
  for (std::size_t rank = 0; rank < results.size(); ++rank) {
    if (rank == team.rank() && own_error) std::rethrow_exception(own_error);
    std::string& result = results[rank];
    const auto outcome = static_cast<Outcome>(result.back());
    result.pop_back();
    require<ArgumentError>(outcome != Outcome::wrong_argument, result);
    require<InputError>(outcome != Outcome::bad_input, result);
    require<FileError>(outcome != Outcome::bad_file, result);
    require<DeviceError>(outcome != Outcome::bad_device, result);
    require<Error>(outcome != Outcome::other_error, "rank ", rank, ": ", result);
  }
  return results;
}

/// The same for work that has nothing to tell.
template <std::invocable Work>
void together(const Team& team, const Work& work) {
  gather_results(team, [&](MessageWriter& /*nothing*/) { work(); });
}

}  // namespace topiccomment::detail
