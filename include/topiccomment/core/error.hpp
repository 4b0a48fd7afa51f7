#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace topiccomment {

/// The base of everything that the library throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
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

/// One part of a message, of any type, so that all messages share the code that writes them.
class MessagePart {
 public:
  MessagePart(const char* text)
      : MessagePart(text, [](std::ostream& stream, const void* from) {
          stream << static_cast<const char*>(from);
        }) {}

  using Manipulator = std::ios_base&(std::ios_base&);
  MessagePart(Manipulator& change)
      : MessagePart(reinterpret_cast<const void*>(&change),
                    [](std::ostream& stream, const void* from) {
                      stream << reinterpret_cast<Manipulator*>(const_cast<void*>(from));
                    }) {}

  template <Printable T>
  requires(!std::is_array_v<T> && !std::is_function_v<T>) MessagePart(const T& value)
      : MessagePart(&value, [](std::ostream& stream, const void* from) {
          stream << *static_cast<const T*>(from);
        }) {}

  [[gnu::noinline]] static std::string join(std::initializer_list<MessagePart> parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    for (const MessagePart& part : parts) part.write_(text, part.value_);
    return text.str();
  }

 private:
  using Write = void (*)(std::ostream&, const void*);
  MessagePart(const void* value, Write write) : value_(value), write_(write) {}

  const void* value_;
  Write write_;
};

template <Printable... Parts>
std::string join(const Parts&... parts) {
  return MessagePart::join({parts...});
}

template <std::derived_from<Error> E>
[[noreturn, gnu::noinline, gnu::cold]] void throw_message(
    std::initializer_list<MessagePart> message) {
  throw E(MessagePart::join(message));
}

/// Throws `E` unless `holds`. The message is built only on failure.
template <std::derived_from<Error> E = ArgumentError, Printable... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) throw_message<E>({message...});
}

}  // namespace detail
}  // namespace topiccomment
