// Solution to lesson 11.
//
// Each call is one change, so a search between two calls sees one comment alone. How often a reader
// lands there depends on the machine; here we search between them on purpose.
//
// A Commenter from open() writes each change to its folder, and looks at the folder's manifest
// before each search. So the other one sees a comment as soon as add() has returned.

#include <cstdio>
#include <topiccomment/topiccomment.hpp>

#include "../claims.hpp"
#include "../picture.hpp"

namespace tc = topiccomment;

int main(int argc, char** argv) try {
  const std::string folder = argc > 1 ? argv[1] : "examples/sample";
  const auto comments = tc::read_corpus(folder + "/comments.jsonl").comments;
  const auto trained = tc::Commenter::train({}, comments, {.hidden = 32, .epochs = 2});
  const std::string index = course::output_path("11_index");
  trained.save(index);
  tc::Commenter moderator = tc::Commenter::open(trained.model(), index);
  const tc::Commenter reader = tc::Commenter::open(trained.model(), index);
  const auto late_hits = [&] {
    return reader.suggest({.title = "Focaccia"}, {.filter = {.tags = {"late"}}}).hits.size();
  };

  course::Claims claims;
  claims.check(late_hits() == 0, "at first the reader finds no late comment");
  moderator.add({.id = "late-1", .text = "My first focaccia stuck to the tin.", .tags = {"late"}});
  claims.check(late_hits() == 1, "between two calls it finds one alone");
  moderator.add(
      {.id = "late-2", .text = "Focaccia wants more oil than you think.", .tags = {"late"}});
  claims.check(late_hits() == 2, "and then both, without opening the folder again");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
