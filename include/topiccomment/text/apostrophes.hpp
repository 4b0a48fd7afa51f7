#pragma once

// What an apostrophe in a folded word sets off. No rule here needs to know the text's language.

#include <cstddef>
#include <string_view>

#include "topiccomment/text/ascii.hpp"

namespace topiccomment::detail {

/// "l'économie" is "économie", and "dell'arte" is "arte". "o'brien" and "c'mon" stay.
inline std::string_view without_elision(std::string_view word) {
  const std::size_t apostrophe = word.find('\'');
  if (apostrophe == std::string_view::npos) return word;
  const std::string_view head = word.substr(0, apostrophe);
  const std::string_view rest = word.substr(apostrophe + 1);
  const char next = ascii::at(rest, 0);
  // An abbreviation may sound as if it began with a vowel: "l'fbi".
  const bool elides = ascii::is_in(next, "aeiouyh") || !ascii::is_ascii(next) ||
                      (head.ends_with('l') && rest.size() > 2);
  const bool is_small_word =
      head.ends_with("qu") ||
      ascii::is_one_of(head, {"c",    "d",    "j",    "l",    "m",    "n",     "s",     "t",
                              "v",    "un",   "gl",   "ch",   "all",  "coll",  "dall",  "dell",
                              "nell", "sull", "bell", "sant", "senz", "quell", "quest", "nessun",
                              "tutt", "anch", "cos",  "com",  "dov",  "mezz"});
  return elides && is_small_word ? rest : word;
}

/// "istanbul'da" is "istanbul", and "anna'll" is "anna". "don't" and "ma'am" stay, as do words of
/// other alphabets, where an apostrophe is a letter.
inline std::string_view without_suffix(std::string_view word) {
  constexpr unsigned char last_latin_lead = 0xc9;
  const std::size_t apostrophe = word.find('\'', 2);
  if (apostrophe == std::string_view::npos || word.substr(apostrophe + 1) == "t" ||
      ascii::lead_at(word, apostrophe - 1) > last_latin_lead ||
      (apostrophe == 2 && ascii::is_in(word[1], "aeiou")))
    return word;
  return word.substr(0, apostrophe);
}

/// The first word of an English possessive or contraction: "shouldn't've" is "should".
inline std::string_view uncontracted(std::string_view word) {
  for (std::size_t last = word.rfind('\''); last != std::string_view::npos;
       last = word.rfind('\'')) {
    if (word == "ain't") return "is";
    if (word == "can't") return "can";
    if (word == "shan't") return "shall";
    if (word == "won't") return "will";
    if (word == "y'all") return "you";
    if (word.ends_with("n't")) {
      word.remove_suffix(3);
    } else if (ascii::is_one_of(word.substr(last + 1), {"s", "d", "m", "ll", "re", "ve"})) {
      word = word.substr(0, last);
    } else {
      break;
    }
  }
  return word;
}

}  // namespace topiccomment::detail
