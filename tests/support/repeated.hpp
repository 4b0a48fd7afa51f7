#pragma once

#include <cstddef>
#include <string>

inline std::string repeated(const std::string& piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}
