#pragma once

#include <initializer_list>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "topiccomment/core/diagnostic.hpp"

namespace topiccomment {

/// The base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  explicit Error(const Diagnostic& cause)
      : std::runtime_error(cause), diagnostic_(std::make_shared<const Diagnostic>(cause)) {}

  /// `what()`, with the options that it names.
  Diagnostic diagnostic() const { return diagnostic_ ? *diagnostic_ : Diagnostic(what()); }

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;  ///< Shared, so that a copy cannot throw.
};

/// A wrong call: shapes that do not fit, or a setting out of range.
struct ArgumentError : Error {
  using Error::Error;
};

/// Text or vectors that cannot be used. The message names the place and the cause.
struct InputError : Error {
  using Error::Error;
};

/// A file that cannot be read or written, is damaged, or belongs to something else.
struct FileError : Error {
  using Error::Error;
};

/// Training stopped because the loss or the weights were no longer finite.
struct TrainingError : Error {
  using Error::Error;
};

/// A GPU is missing, has too little memory, or failed.
struct DeviceError : Error {
  using Error::Error;
};

/// A progress callback asked to stop.
struct Cancelled : Error {
  using Error::Error;
};

namespace detail {

template <class T>
concept Printable = requires(std::ostream& stream, const T& value) {
  stream << value;
};

/// A message as it is written.
struct Draft {
  template <Printable T>
  void add(const T& value) {
    text << value;
  }
  void add(const Option& option) {
    const std::size_t first = size();
    text << option;
    mentions.push_back({first, size() - first, option});
  }
  void add(const Diagnostic& inner) {
    for (const Diagnostic::Mention& mention : inner.mentions)
      mentions.push_back({size() + mention.first, mention.count, mention.option});
    text << inner;
  }
  std::size_t size() { return static_cast<std::size_t>(text.tellp()); }

  std::ostringstream text;
  std::vector<Diagnostic::Mention> mentions;
};

/// One part of a message, of any type, so that all messages share the code that writes them.
class MessagePart {
 public:
  MessagePart(const char* text)
      : MessagePart(text, [](Draft& draft, const void* from) {
          draft.text << static_cast<const char*>(from);
        }) {}

  using Manipulator = std::ios_base&(std::ios_base&);
  MessagePart(Manipulator& change)
      : MessagePart(reinterpret_cast<const void*>(&change), [](Draft& draft, const void* from) {
          draft.text << reinterpret_cast<Manipulator*>(const_cast<void*>(from));
        }) {}

  template <Printable T>
  requires(!std::is_array_v<T> && !std::is_function_v<T>) MessagePart(const T& value)
      : MessagePart(&value, [](Draft& draft, const void* from) {
          draft.add(*static_cast<const T*>(from));
        }) {}

  [[gnu::noinline]] static Diagnostic compose(std::initializer_list<MessagePart> parts) {
    Draft draft;
    draft.text.imbue(std::locale::classic());
    for (const MessagePart& part : parts) part.write_(draft, part.value_);
    Diagnostic whole(draft.text.str());
    whole.mentions = std::move(draft.mentions);
    return whole;
  }

 private:
  using Write = void (*)(Draft&, const void*);
  MessagePart(const void* value, Write write) : value_(value), write_(write) {}

  const void* value_;
  Write write_;
};

/// Keeps track of each Option among the parts, and of those in a part that is a Diagnostic.
template <Printable... Parts>
Diagnostic compose(const Parts&... parts) {
  return MessagePart::compose({parts...});
}

template <Printable... Parts>
std::string join(const Parts&... parts) {
  return compose(parts...);
}

template <std::derived_from<Error> E>
[[noreturn, gnu::noinline, gnu::cold]] void throw_message(
    std::initializer_list<MessagePart> message) {
  throw E(MessagePart::compose(message));
}

/// Throws `E` unless `holds`. The message is built only on failure.
template <std::derived_from<Error> E = ArgumentError, Printable... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) throw_message<E>({message...});
}

}  // namespace detail
}  // namespace topiccomment
